/** How each object of a rollout stands, by the one rule of health and by what only its history can tell. */
import type { Health } from '../../../src/workloads/health.js';
import { unless } from '../io/api-error.js';
import type { Api } from '../io/api.js';
import type { Live, Served } from '../objects/live.js';
import { isClaim, isKind } from '../objects/manifest.js';
import { isJob, type Judge } from './subjects.js';
import type { Tracked, Tracker } from './tracker.js';

type Claim = Tracked & { spec?: { storageClassName?: string; volumeName?: string } };

export class Assessment {
  readonly #api: Api;
  readonly #judge: Judge;
  readonly #before: Live;
  readonly #healths = new WeakMap<Tracked, Health>();
  /** The ids of the objects that have been seen without a failure. */
  readonly #seenSound = new Set<string>();
  /** By name, whether a StorageClass binds a claim only once a pod uses it. Undefined if it may not be read. */
  readonly #bindsLate = new Map<string, Promise<boolean | undefined>>();
  /** By UID, when the events of a claim were last read, and what they said. */
  readonly #claimEvents = new Map<string, { at: number; bindsLate: boolean }>();

  /** `before` has the objects as they were before the revision was applied. */
  constructor(api: Api, judge: Judge, before: Live) {
    this.#api = api;
    this.#judge = judge;
    this.#before = before;
  }

  /** For each version that is seen. */
  see({ id }: Served, live: Tracked): void {
    if (!this.#healthOf(live).hasFailed) this.#seenSound.add(id);
  }

  async of(object: Served, tracker: Tracker): Promise<Health> {
    const [live, last] = [tracker.get(object), tracker.lastSeen(object)];
    if (isJob(object) && last) return this.#ofJob(last, !live);
    if (!live) return { lack: 'it does not exist' };
    const health = this.#healthOf(live);
    if (isClaim(object) && health.lack && (await this.#awaitsPod(live))) return {};
    return health.hasFailed && this.#mayBeInherited(object, live) ? { lack: health.lack } : health;
  }

  /** A Job may delete itself as soon as it has finished. */
  #ofJob(job: Tracked, isGone: boolean): Health {
    const health = this.#healthOf(
      job.metadata.deletionTimestamp ? { ...job, metadata: { ...job.metadata, deletionTimestamp: undefined } } : job,
    );
    return isGone && health.lack && !health.hasFailed
      ? { lack: 'it has gone before it was seen to complete', hasFailed: true }
      : health;
  }

  /** Whether the failure may be older than this revision, whose fix may be in another object and need time to work. */
  #mayBeInherited(object: Served, { metadata, status }: Tracked): boolean {
    const before = this.#before.get(object.id);
    if (before?.uid !== metadata.uid || this.#seenSound.has(object.id)) return false;
    // A Deployment keeps its failure until it makes progress, whatever its spec.
    const saysWhichSpec = status?.observedGeneration !== undefined && !isKind(object, 'apps', 'Deployment');
    return !saysWhichSpec || before.generation === metadata.generation;
  }

  /** If a pod of the release uses the claim, the wait for that pod covers it. */
  async #awaitsPod({ metadata, spec = {}, status }: Claim): Promise<boolean> {
    const { storageClassName: name, volumeName } = spec;
    if (!name || volumeName || metadata.deletionTimestamp || status?.phase === 'Lost') return false;
    const bindsLate = this.#bindsLate.get(name) ?? this.#readClass(name);
    this.#bindsLate.set(name, bindsLate);
    return (await bindsLate) ?? this.#saysItBindsLate(metadata);
  }

  #readClass(name: string): Promise<boolean | undefined> {
    return this.#api.get<{ volumeBindingMode: string }>(`/apis/storage.k8s.io/v1/storageclasses/${name}`).then(
      ({ volumeBindingMode }) => volumeBindingMode === 'WaitForFirstConsumer',
      () => undefined,
    );
  }

  /** An account that is confined to a namespace may read no StorageClass, but it may read the claim's events. */
  async #saysItBindsLate({ namespace, uid }: Tracked['metadata']): Promise<boolean> {
    const known = this.#claimEvents.get(uid);
    if (known && (known.bindsLate || Date.now() < known.at + EVENTS_EVERY_MS)) return known.bindsLate;
    const selector = encodeURIComponent(`involvedObject.uid=${uid},reason=WaitForFirstConsumer`);
    const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=${selector}`;
    const bindsLate = !!(await this.#api.listMetadata(path).catch(unless(403)))?.length;
    this.#claimEvents.set(uid, { at: Date.now(), bindsLate });
    return bindsLate;
  }

  #healthOf(live: Tracked): Health {
    const health = this.#healths.get(live) ?? this.#judge(live);
    this.#healths.set(live, health);
    return health;
  }
}

const EVENTS_EVERY_MS = 3000;
