/** What is wrong with a pod, and whose it is. All of this is pure. */
import type { V1ContainerStatus, V1Pod } from '../kube/types.js';

/** Reasons for which a container waits when nothing is wrong. */
export const STARTING = ['ContainerCreating', 'PodInitializing'];

interface Owner {
  kind: string;
  metadata: { name: string; uid: string };
}

export function problemOfPod(pod: V1Pod): string | undefined {
  const unscheduled = whyUnscheduled(pod);
  if (unscheduled) return `pod ${pod.metadata?.name} cannot be scheduled: ${unscheduled}`;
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

export function failingContainer(pod: V1Pod): V1ContainerStatus | undefined {
  const unready = pod.status?.phase === 'Succeeded' ? [] : containersOf(pod).filter(({ ready }) => !ready);
  return unready.find(isFailing) ?? unready[0];
}

/** Whether it is not ready for another reason than that it is starting. */
export function isInTrouble(pod: V1Pod): boolean {
  const container = failingContainer(pod);
  return !!whyUnscheduled(pod) || (!!container && isFailing(container));
}

export function isPodReady({ status }: V1Pod): boolean {
  return !!status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True');
}

export function containersOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** A selector is not enough, since a chart often gives its Jobs the labels of its Deployment. */
export function isPodOf({ metadata = {} }: V1Pod, { kind, metadata: { name, uid } }: Owner): boolean {
  const replicaSet = kind === 'Deployment' && `${name}-${metadata.labels?.['pod-template-hash']}`;
  return (
    metadata.uid === uid || !!metadata.ownerReferences?.some((each) => each.uid === uid || each.name === replicaSet)
  );
}

function isFailing({ state = {}, restartCount }: V1ContainerStatus): boolean {
  const isBlocked = !!state.waiting && !STARTING.includes(state.waiting.reason ?? '');
  return isBlocked || !!state.terminated?.exitCode || restartCount > 0;
}

function whyUnscheduled({ status }: V1Pod): string | undefined {
  const condition = status?.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  return condition && (condition.message ?? condition.reason);
}
