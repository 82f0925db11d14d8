/** A StatefulSet waits for ever for a pod that cannot become ready, even once its template has been put right. */
import { failingContainer, isInTrouble, isPodOf, isPodReady } from '../../../src/workloads/pods.js';
import { Guard } from '../gate/guard.js';
import type { Step } from '../gate/rules.js';
import { unless } from '../io/api-error.js';
import type { Metadata } from '../io/api.js';
import { addressOf } from '../objects/live.js';
import type { ReleaseContext } from '../release/context.js';
import type { Pod } from './pods.js';

const PODS = { apiVersion: 'v1', root: '/api/v1', name: 'pods', kind: 'Pod', namespaced: true };

export interface RollingSet {
  kind: string;
  metadata: Metadata;
  spec?: {
    replicas?: number;
    ordinals?: { start?: number };
    selector?: { matchLabels?: Record<string, string> };
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status?: Partial<Record<'observedGeneration' | 'replicas' | 'readyReplicas' | 'updatedReplicas', number>> &
    Partial<Record<'currentRevision' | 'updateRevision', string>>;
}

/** The unready pods of a template that has been given up. One of a `proven` template may only be starting. It is pure. */
export function stuckPods({ spec = {}, status = {}, ...set }: RollingSet, pods: Pod[], isProven: boolean): Pod[] {
  const { replicas = 1, ordinals: { start = 0 } = {}, updateStrategy: { type, rollingUpdate } = {} } = spec;
  return pods.filter((pod) => {
    const { name, labels = {}, deletionTimestamp } = pod.metadata;
    const place = Number(/\d+$/.exec(name)?.[0]) - start;
    const isToBeUpdated = type !== 'OnDelete' && place >= (rollingUpdate?.partition ?? 0) && place < replicas;
    const revision = labels['controller-revision-hash'];
    const isAbandoned = revision !== status.currentRevision || !isProven || isHopeless(pod);
    const isStuck = revision !== status.updateRevision && isAbandoned && !isPodReady(pod);
    return isPodOf(pod, set) && !deletionTimestamp && isToBeUpdated && isStuck;
  });
}

/** One that runs again after a crash or two may be a database in recovery. */
function isHopeless(pod: Pod): boolean {
  const { state, restartCount = 0 } = failingContainer(pod) ?? {};
  return isInTrouble(pod) && (!state?.running || restartCount > 2);
}

export class StuckPods {
  readonly #context: ReleaseContext;
  readonly #step: Step;
  readonly #isProven: boolean;
  /** The versions of the StatefulSets that have been looked at, and the pods that have been replaced. */
  readonly #done = new Set<string>();

  /** `isProven` says whether the release has ever been deployed. */
  constructor(context: ReleaseContext, step: Step, isProven: boolean) {
    this.#context = context;
    this.#step = step;
    this.#isProven = isProven;
  }

  /** Replaces each pod at most once. */
  async replace(set: RollingSet): Promise<void> {
    const { api, log } = this.#context;
    const { namespace, name, generation, resourceVersion } = set.metadata;
    const { observedGeneration, replicas = 0, readyReplicas = 0, updatedReplicas = 0 } = set.status ?? {};
    const mayBeStuck = observedGeneration === generation && readyReplicas < replicas && updatedReplicas < replicas;
    if (!mayBeStuck || !this.#isFirst(resourceVersion)) return;

    const labels = Object.entries(set.spec?.selector?.matchLabels ?? {}).map((label) => label.join('='));
    const path = `/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(labels.join())}`;
    const { items = [] } = (await api.get<{ items: Pod[] }>(path).catch(unless(403))) ?? {};
    for (const { metadata } of stuckPods(set, items, this.#isProven)) {
      if (!this.#isFirst(`${namespace}/${metadata.name}`)) continue;
      if (await new Guard(this.#context, this.#step).remove(addressOf(PODS, metadata)))
        log.info(`Deleted pod ${metadata.name}, which was not ready, so that StatefulSet ${name} makes it anew.`);
    }
  }

  #isFirst(key: string): boolean {
    return !this.#done.has(key) && !!this.#done.add(key);
  }
}
