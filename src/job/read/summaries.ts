/** The little that the controller needs to know of its Jobs, pods, ConfigMaps and Secrets. Only this is kept in memory. */
import * as z from 'zod';
import { ANNOTATION, HELM_CONTAINER, LABEL, SECRETS_VOLUME } from '../../api/names.js';
import { REQUEST_VARIABLE } from '../../api/runner/request.js';
import { attemptSchema, type Attempt } from '../../api/status/memory.js';
import { migrateAttempt } from '../../api/status/migration.js';
import type { CoreV1Event, V1ContainerStatus, V1Job, V1ObjectMeta, V1Pod } from '../../kube/types.js';
import { STARTING } from '../../workloads/pods.js';
import { parseJson } from '../json.js';

export interface OwnedSummary {
  metadata: { namespace: string; name: string; uid: string; resourceVersion: string };
  chart: { namespace: string; name: string; uid: string };
  deletedAt?: number;
  /** The garbage collector has cut it loose from its owner, as `kubectl delete --cascade=orphan` asks. */
  isOrphaned?: boolean;
}

export interface JobSummary extends OwnedSummary {
  attempt?: Attempt;
  image?: string;
  /** The names of the ConfigMap and Secret that it mounts. */
  mounts: string[];
  suspended: boolean;
  ended?: { succeeded: boolean; message: string };
}

export type HelmProcess =
  | { kind: 'NotStarted'; blockedBy?: string }
  | { kind: 'Running' }
  /** A pod `predatesProtocol` if it was made before requests had a protocol number. */
  | { kind: 'Exited'; code: number; oomKilled: boolean; message: string; predatesProtocol?: boolean }
  /** The pod is over, but Helm was not seen to exit: it was refused by its node, or the node was lost. */
  | { kind: 'Unaccounted' };

export interface PodSummary extends OwnedSummary {
  attempt?: Attempt;
  helm: HelmProcess;
  /** What ended the pod from outside, such as an eviction. */
  disruption?: string;
  hasRunningSidecar: boolean;
  /** Whether it has been told that a newer change waits. */
  isSuperseded?: boolean;
  /** The Secret that the controller made for it. */
  secret?: string;
}

const storedAttempt = z.preprocess(migrateAttempt, attemptSchema);

/** The events that tell why a Job has no pod, or why a pod has no container. No status says that. */
const BLOCKING_EVENTS = /^(Failed(Create|Mount|AttachVolume|MapVolume|CreatePodSandBox)|NetworkNotReady)$/;
/** Once the kubelet turns to a container, the pod has its volumes and its network. */
const CONTAINER_EVENTS = /^(Pulling|Pulled|Created|Started)$/;

/** What keeps a Job or a pod from starting, by its events. */
export function blockingEventIn(events: CoreV1Event[]): string | undefined {
  if (events.some(({ reason = '' }) => CONTAINER_EVENTS.test(reason))) return undefined;
  return events
    .filter(({ reason = '' }) => BLOCKING_EVENTS.test(reason))
    .sort((a, b) => String(b.lastTimestamp).localeCompare(String(a.lastTimestamp)))[0]?.message;
}

export function summarizeOwned({ metadata = {} }: { metadata?: V1ObjectMeta }): OwnedSummary {
  const { namespace = '', name = '', uid = '', resourceVersion = '', labels = {}, annotations = {} } = metadata;
  return {
    metadata: { namespace, name, uid, resourceVersion },
    chart: { namespace, name: annotations[ANNOTATION.chart] ?? '', uid: labels[LABEL.chartUid] ?? '' },
    deletedAt: metadata.deletionTimestamp && new Date(metadata.deletionTimestamp).getTime(),
    isOrphaned: !metadata.ownerReferences?.length || undefined,
  };
}

export function summarizeJob(job: V1Job): JobSummary {
  const pod = job.spec?.template.spec;
  const end = job.status?.conditions?.find(
    ({ type, status }) => status === 'True' && ['Complete', 'Failed', 'FailureTarget'].includes(type),
  );
  return {
    ...summarizeOwned(job),
    attempt: attemptOn(job.metadata),
    image: pod?.containers.find(({ name }) => name === HELM_CONTAINER)?.image,
    mounts: (pod?.volumes ?? []).flatMap(({ configMap, secret }) => configMap?.name ?? secret?.secretName ?? []),
    suspended: job.spec?.suspend === true,
    ended: end && {
      succeeded: end.type === 'Complete',
      message: end.reason === 'DeadlineExceeded' ? 'it passed its deadline' : 'its pod was deleted',
    },
  };
}

export function summarizePod(pod: V1Pod): PodSummary {
  const { containerStatuses = [], conditions = [], message } = pod.status ?? {};
  const disruption = conditions.find(({ type, status }) => type === 'DisruptionTarget' && status === 'True');
  return {
    ...summarizeOwned(pod),
    attempt: attemptOn(pod.metadata),
    helm: helmProcess(pod),
    isSuperseded: !!pod.metadata?.annotations?.[ANNOTATION.superseded] || undefined,
    secret: pod.spec?.volumes?.find(({ name }) => name === SECRETS_VOLUME)?.secret?.secretName,
    disruption: message ?? disruption?.message ?? (pod.metadata?.deletionTimestamp && 'its pod was deleted'),
    hasRunningSidecar: containerStatuses.some(({ name, state }) => name !== HELM_CONTAINER && !state?.terminated),
  };
}

function attemptOn(metadata?: V1ObjectMeta): Attempt | undefined {
  return parseJson(storedAttempt, metadata?.annotations?.[ANNOTATION.attempt] ?? '');
}

function helmProcess(pod: V1Pod): HelmProcess {
  const { phase, containerStatuses = [] } = pod.status ?? {};
  const { terminated, running } = containerStatuses.find(({ name }) => name === HELM_CONTAINER)?.state ?? {};
  if (terminated && terminated.reason !== 'ContainerStatusUnknown') {
    const { exitCode, reason, message = '' } = terminated;
    const variables = pod.spec?.containers.find(({ name }) => name === HELM_CONTAINER)?.env;
    const predatesProtocol = variables?.find(({ name }) => name === REQUEST_VARIABLE)?.value?.startsWith('{"action"');
    return { kind: 'Exited', code: exitCode, oomKilled: reason === 'OOMKilled', message, predatesProtocol };
  }
  if (terminated || phase === 'Failed' || phase === 'Succeeded') return { kind: 'Unaccounted' };
  return running ? { kind: 'Running' } : { kind: 'NotStarted', blockedBy: whyNotStarted(pod) };
}

function whyNotStarted({ status = {} }: V1Pod): string | undefined {
  const unscheduled = status.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  const waits = ({ state }: V1ContainerStatus): { reason?: string; message?: string }[] =>
    state?.waiting && !STARTING.includes(state.waiting.reason ?? '') ? [state.waiting] : [];
  // Helm starts whether a sidecar beside it does or not.
  const helm = (status.containerStatuses ?? []).filter(({ name }) => name === HELM_CONTAINER);
  const containers = [...(status.initContainerStatuses ?? []), ...helm];
  const blockedBy = unscheduled ?? containers.flatMap(waits)[0];
  return blockedBy && [blockedBy.reason, blockedBy.message].filter(Boolean).join(': ');
}
