/** Helm says that a hook failed, or that an object was refused. This finds the pod or the method behind that. */
import { classify } from '../../../src/api/runner/helm-errors.js';
import type { V1Pod } from '../../../src/kube/types.js';
import { failingContainer, problemOfPod } from '../../../src/workloads/pods.js';
import { retrying } from '../io/api-error.js';
import { LOG_TIMEOUT_MS, readLog, type Container } from '../io/container-log.js';
import { Failure, inStep } from '../io/failure.js';
import { nameOf, type KubeObject } from '../objects/manifest.js';
import { firstRefusal } from '../objects/trial.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './record/history.js';
import type { Hook } from './record/record.js';

const HOOK_FAILED = /failed (pre|post)-|hooks? failed|Hook .* failed/;
const LOG_LINES = 10;

interface Workload extends KubeObject {
  spec?: { selector?: { matchLabels?: Record<string, string> } };
}

/** The failure with its reason, and with its root cause added if one can be found. */
export async function diagnose(context: ReleaseContext, failure: Failure, revision: Revision): Promise<Failure> {
  if (failure.reason && failure.reason !== 'TestFailed') return failure;
  return (
    (await context.log.tryTo('look for the cause', findCause(context, failure, revision))) ?? inStep('apply', failure)
  );
}

async function findCause(context: ReleaseContext, failure: Failure, revision: Revision): Promise<Failure | undefined> {
  const { manifest = '', hooks = [], apply_method } = await context.history.readAgain(revision);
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
  const isUnexplained = !failure.reason && classify(failure.message, 'apply') === 'HelmFailed';
  return isUnexplained && apply_method === 'ssa' ? onlyServerSide(context, manifest) : undefined;
}

async function onlyServerSide(context: ReleaseContext, manifest: string): Promise<Failure | undefined> {
  const objects = await context.cluster.objectsIn(manifest);
  return firstRefusal(context, objects, true, ({ reason }) => reason === 'ServerSideApplyRefused');
}

const isUnfinished = ({ last_run }: Hook): boolean => last_run?.phase === 'Failed' || last_run?.phase === 'Running';
const startOf = ({ last_run }: Hook): number => Date.parse(last_run?.started_at ?? '');

async function hookFindings(context: ReleaseContext, hook: Hook): Promise<string[]> {
  const [{ object: workload } = {}] = await context.cluster.read<Workload>(hook.manifest, ({ kind }) =>
    ['Job', 'Pod'].includes(kind),
  );
  if (!workload) return [];
  const output = context.log.pods;
  await output.prepare();
  const pods = await podsOf(context, workload);
  const findings = [
    `Hook ${nameOf(workload)}: ${output.quote(pods.map(problemOfPod).find(Boolean) ?? 'it did not finish')}`,
  ];
  const [pod] = pods;
  const container = pod && (failingContainer(pod) ?? pod.status?.containerStatuses?.[0]);
  if (!pod || !container || (container.state?.waiting && container.restartCount === 0)) return findings;
  const { namespace = '', name = '' } = pod.metadata ?? {};
  const reading = retrying(() => lastLinesOf(context, { namespace, pod: name, name: container.name }));
  const lines = (await context.log.tryTo("read the hook's log", reading)) ?? [];
  return lines.length > 0 ? [...findings, 'Its last lines:', ...lines] : findings;
}

async function lastLinesOf({ api, log }: ReleaseContext, container: Container): Promise<string[]> {
  const lines: string[] = [];
  for await (const line of readLog(api, container, `tailLines=${LOG_LINES}`, AbortSignal.timeout(LOG_TIMEOUT_MS)))
    if (line.trim()) lines.push(log.pods.quoteLogLine(line));
  return lines;
}

/** Newest first. */
async function podsOf({ api }: ReleaseContext, workload: Workload): Promise<V1Pod[]> {
  if (workload.kind === 'Pod') return [workload as unknown as V1Pod];
  const labels = Object.entries(workload.spec?.selector?.matchLabels ?? {});
  if (labels.length === 0) return [];
  const selector = encodeURIComponent(labels.map((label) => label.join('=')).join(','));
  const { items } = await api.get<{ items: V1Pod[] }>(
    `/api/v1/namespaces/${workload.metadata.namespace}/pods?labelSelector=${selector}`,
  );
  const createdAt = (pod: V1Pod): string => String(pod.metadata?.creationTimestamp);
  return items
    .filter((pod) => !pod.metadata?.deletionTimestamp)
    .sort((a, b) => createdAt(b).localeCompare(createdAt(a)));
}
