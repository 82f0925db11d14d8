/** Helm says that it timed out or that a hook failed. This finds the pod behind that, and what is wrong with it. */
import { classify } from '../../../src/api/helm-errors.js';
import type { V1ContainerStatus, V1Pod } from '../../../src/kube/types.js';
import { Failure, inStep } from '../io/failure.js';
import { nameOf, type KubeObject } from '../objects/manifest.js';
import { firstRefusal } from '../objects/trial.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './history.js';
import type { Hook } from './record.js';

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'Pod', 'PersistentVolumeClaim'];
const APPLY_FAILED = /server-side apply failed|failed to create typed patch object/;
const HOOK_FAILED = /failed (pre|post)-|hooks? failed|Hook .* failed/;
const MAX_FINDINGS = 3;
const LOG_LINES = 10;

interface Workload extends KubeObject {
  spec?: { selector?: { matchLabels?: Record<string, string> } };
  status?: { phase?: string; conditions?: { type: string; status: string; message?: string }[] };
}

/** The failure with its reason, and with its root cause added if one can be found. */
export async function diagnose(context: ReleaseContext, failure: Failure, revision: Revision): Promise<Failure> {
  if (failure.reason && failure.reason !== 'TestFailed') return failure;
  return (
    (await context.log.tryTo('look for the cause', findCause(context, failure, revision))) ?? inStep('apply', failure)
  );
}

async function findCause(context: ReleaseContext, failure: Failure, revision: Revision): Promise<Failure | undefined> {
  const { manifest = '', hooks = [] } = await context.history.readAgain(revision);
  const hook = hooks.filter(isUnfinished).sort((a, b) => startOf(b) - startOf(a))[0];
  if (
    hook &&
    (failure.reason === 'TestFailed' || HOOK_FAILED.test(failure.message) || context.request.action === 'Uninstall')
  ) {
    return new Failure(
      [failure.message, ...(await hookFindings(context, hook))].join('\n'),
      failure.reason ?? 'HookFailed',
    );
  }
  if (failure.reason) return undefined;
  const reason = classify(failure.message, 'apply');
  if (reason === 'HelmFailed' && APPLY_FAILED.test(failure.message)) return onlyServerSide(context, manifest);
  if (reason !== 'WorkloadNotReady') return undefined;
  const findings: string[] = [];
  for (const workload of await workloadsIn(context, manifest)) {
    const problem = findings.length < MAX_FINDINGS && problemOfWorkload(workload, await podsOf(context, workload));
    if (problem) findings.push(`${nameOf(workload)}: ${problem}`);
  }
  // Named here, or the controller would take a pod's last words for Helm's.
  return findings.length > 0 ? new Failure([...findings, failure.message].join('\n'), 'WorkloadNotReady') : undefined;
}

async function onlyServerSide(context: ReleaseContext, manifest: string): Promise<Failure | undefined> {
  const objects = await context.cluster.objectsIn(manifest);
  return firstRefusal(context, objects, true, ({ reason }) => reason === 'ServerSideApplyRefused');
}

const isUnfinished = ({ last_run }: Hook): boolean => last_run?.phase === 'Failed' || last_run?.phase === 'Running';
const startOf = ({ last_run }: Hook): number => Date.parse(last_run?.started_at ?? '');

async function hookFindings(context: ReleaseContext, hook: Hook): Promise<string[]> {
  const [workload] = await workloadsIn(context, hook.manifest);
  if (!workload) return [];
  const pods = await podsOf(context, workload);
  const findings = [`Hook ${nameOf(workload)}: ${problemOfWorkload(workload, pods) ?? 'it did not finish'}`];
  const [pod] = pods;
  const container = pod && (failingContainer(pod) ?? pod.status?.containerStatuses?.[0]);
  if (!pod || !container || (container.state?.waiting && container.restartCount === 0)) return findings;
  const query = `container=${container.name}&tailLines=${LOG_LINES}&limitBytes=100000`;
  const path = `/api/v1/namespaces/${workload.metadata.namespace}/pods/${pod.metadata?.name}/log?${query}`;
  const log = (await context.log.tryTo("read the hook's log", context.api.getText(path)))?.trim();
  return log ? [...findings, 'Its last lines:', log] : findings;
}

async function workloadsIn({ cluster }: ReleaseContext, manifest: string): Promise<Workload[]> {
  const found = await cluster.read<Workload>(manifest, ({ kind }) => WORKLOADS.includes(kind));
  return found.map(({ object }) => object);
}

/** Newest first. */
async function podsOf({ api }: ReleaseContext, workload: Workload): Promise<V1Pod[]> {
  if (workload.kind === 'Pod') return [workload as unknown as V1Pod];
  const labels = Object.entries(workload.spec?.selector?.matchLabels ?? {});
  if (labels.length === 0 || workload.kind === 'PersistentVolumeClaim') return [];
  const selector = encodeURIComponent(labels.map((label) => label.join('=')).join(','));
  const { items } = await api.get<{ items: V1Pod[] }>(
    `/api/v1/namespaces/${workload.metadata.namespace}/pods?labelSelector=${selector}`,
  );
  const createdAt = (pod: V1Pod): string => String(pod.metadata?.creationTimestamp);
  return items
    .filter((pod) => !pod.metadata?.deletionTimestamp)
    .sort((a, b) => createdAt(b).localeCompare(createdAt(a)));
}

function problemOfWorkload({ kind, status }: Workload, pods: V1Pod[]): string | undefined {
  if (kind === 'PersistentVolumeClaim') return status?.phase === 'Bound' ? undefined : `it is ${status?.phase}`;
  const refusal = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  return refusal?.message ?? pods.map(problemOfPod).find(Boolean);
}

export function problemOfPod(pod: V1Pod): string | undefined {
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unscheduled) return `pod ${pod.metadata?.name} cannot be scheduled: ${unscheduled.message}`;
  const container = failingContainer(pod);
  if (!container) return undefined;
  const { waiting, terminated = container.lastState?.terminated } = container.state ?? {};
  const facts = [
    waiting && `is in ${waiting.reason}${terminated || !waiting.message ? '' : ` (${waiting.message})`}`,
    terminated &&
      `exited with code ${terminated.exitCode} (${[terminated.reason, terminated.message].filter(Boolean).join(': ')})`,
    container.restartCount > 0 &&
      `has restarted ${container.restartCount > 1 ? `${container.restartCount} times` : 'once'}`,
  ].filter(Boolean);
  return `pod ${pod.metadata?.name}, container ${container.name} ${facts.join(', ') || 'is running but not ready'}`;
}

function failingContainer({ status }: V1Pod): V1ContainerStatus | undefined {
  if (status?.phase === 'Succeeded') return undefined;
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].find(({ ready }) => !ready);
}
