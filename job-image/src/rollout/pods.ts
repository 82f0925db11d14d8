/** The pods of a release, and Kubernetes' warnings about them. They tell why a workload is not healthy. */
import type { CoreV1Event, V1ContainerStatus, V1Pod } from '../../../src/kube/types.js';
import { containersOf, isInTrouble, isPodOf, problemOfPod } from '../../../src/workloads/pods.js';
import type { Metadata } from '../io/api.js';
import { LOG_TIMEOUT_MS, type Container } from '../io/container-log.js';
import { withTimeout } from '../io/timeout.js';
import { Watch } from '../io/watch.js';
import type { Served } from '../objects/live.js';
import { isBuiltIn, isCrd } from '../objects/manifest.js';
import type { ReleaseContext } from '../release/context.js';
import type { Tracker } from './tracker.js';

/** Of each workload, so many crashes are shown, each with so many lines. */
const CRASHES = { count: 3, lines: 20 };
/** An event's time has whole seconds, and is from another clock. */
const EVENT_LEEWAY_MS = 5000;

export type Pod = V1Pod & { metadata: Metadata };
type Event = CoreV1Event & { metadata: Metadata };

/** An account that may not read pods, events or logs simply learns less from this. */
export class Pods {
  readonly #context: ReleaseContext;
  readonly #tracker: Tracker;
  readonly #objects: Served[];
  /** Events from before this are about an earlier rollout. */
  readonly #since: number;
  /** These two are by namespace. */
  readonly #pods = new Map<string, Watch<Pod>>();
  readonly #events = new Map<string, Watch<Event>>();
  /** By a workload's id, the crashes that have been shown. */
  readonly #crashes = new Map<string, Map<string, Promise<void>>>();
  readonly #shownEvents = new Set<string>();
  #started: Promise<void> | undefined;

  constructor(context: ReleaseContext, tracker: Tracker, objects: Served[]) {
    this.#context = context;
    this.#tracker = tracker;
    this.#objects = objects.filter((each) => each.namespace && !isCrd(each));
    this.#since = Date.now() - EVENT_LEEWAY_MS;
  }

  /** Begins to watch, if it has not yet. */
  start(): Promise<void> {
    const namespaces = new Set(this.#objects.map(({ namespace }) => namespace));
    return (this.#started ??= this.#context.log.pods.prepare().then(async () => {
      await Promise.all([...namespaces].map((namespace) => this.#watch(namespace)));
    }));
  }

  /** Brings all up to date, and prints the last crashes. */
  async catchUp(): Promise<void> {
    const wasStarted = !!this.#started;
    await this.start();
    const watches = wasStarted ? [...this.#pods.values(), ...this.#events.values()] : [];
    await Promise.allSettled(watches.filter(({ error }) => !error).map((watch) => watch.catchUp()));
    await Promise.all([...this.#crashes.values()].flatMap((shown) => [...shown.values()]));
  }

  /** Newest first, without those that are being deleted. */
  of(object: Served): Pod[] {
    const live = this.#tracker.lastSeen(object);
    return (this.#pods.get(object.namespace)?.all() ?? [])
      .filter((pod) => live && isPodOf(pod, live) && !pod.metadata.deletionTimestamp)
      .sort((a, b) => String(b.metadata.creationTimestamp).localeCompare(String(a.metadata.creationTimestamp)));
  }

  /** What is behind an object's lack of health, as far as that shows. It is not redacted. */
  causeOf(object: Served): string | undefined {
    const unready = this.of(object).filter(problemOfPod);
    const troubled = unready.find(isInTrouble);
    if (troubled) return problemOfPod(troubled);
    const [pod] = unready;
    const warning = this.#events
      .get(object.namespace)
      ?.all()
      .filter((event) => (pod ? event.involvedObject.uid === pod.metadata.uid : this.#isAbout(event, object)))
      .sort((a, b) => timeOf(b) - timeOf(a))[0];
    return [pod && problemOfPod(pod), warning?.message].filter(Boolean).join(': ') || undefined;
  }

  async #watch(namespace: string): Promise<void> {
    const { api } = this.#context;
    const { signal } = this.#tracker;
    const objects = this.#objects.filter((each) => each.namespace === namespace);
    const workloads = objects.filter((each) => isBuiltIn(each) && each.kind !== 'PersistentVolumeClaim');
    const ownerOf = (pod: Pod): Served | undefined =>
      workloads.find((each) => {
        const live = this.#tracker.lastSeen(each);
        return live && isPodOf(pod, live);
      });
    const root = `/api/v1/namespaces/${namespace}`;
    if (workloads.length > 0) {
      const keep = (pod: Pod): Pod | undefined =>
        ownerOf(pod) && { metadata: { ...pod.metadata, managedFields: undefined }, status: pod.status };
      const onChange = (pod: Pod): void => this.#showCrashes(pod, ownerOf(pod));
      this.#pods.set(namespace, new Watch(api, { path: `${root}/pods`, keep, onChange }, signal));
      await this.#pods.get(namespace)?.started;
    }

    const isOurs = (event: Event): boolean =>
      this.#pods.get(namespace)?.lastSeen(event.involvedObject.name ?? '')?.metadata.uid === event.involvedObject.uid ||
      objects.some((each) => this.#isAbout(event, each));
    const keep = (event: Event): Event | undefined =>
      timeOf(event) >= this.#since && isOurs(event) ? event : undefined;
    const selectors = { fieldSelector: 'type=Warning' };
    const onChange = (event: Event): void => this.#showEvent(event);
    this.#events.set(namespace, new Watch(api, { path: `${root}/events`, selectors, keep, onChange }, signal));
    await this.#events.get(namespace)?.started;
  }

  /** A Deployment's pods are created by a ReplicaSet, which is named after it. */
  #isAbout({ involvedObject: { kind, name = '' } }: Event, { kind: own, metadata }: Served): boolean {
    const isReplicaSet = kind === 'ReplicaSet' && own === 'Deployment';
    return isReplicaSet ? name.replace(/-[^-]*$/, '') === metadata.name : kind === own && name === metadata.name;
  }

  #showEvent({ involvedObject: { kind, name }, reason, message = '' }: Event): void {
    const prefix = `Warning ${reason} on ${kind} ${name}: `;
    if (!this.#shownEvents.has(prefix + message)) this.#context.log.pods.print(prefix, message);
    this.#shownEvents.add(prefix + message);
  }

  #showCrashes(pod: Pod, owner: Served | undefined): void {
    if (!owner) return;
    const { log } = this.#context;
    const shown = this.#crashes.get(owner.id) ?? new Map<string, Promise<void>>();
    this.#crashes.set(owner.id, shown);
    for (const status of containersOf(pod)) {
      const { name, state, lastState } = status;
      const { exitCode, containerID = '', finishedAt = 0 } = state?.terminated ?? lastState?.terminated ?? {};
      const isNews = new Date(finishedAt).getTime() >= this.#since || !state?.running;
      if (
        !exitCode ||
        !isNews ||
        pod.metadata.deletionTimestamp ||
        shown.has(containerID) ||
        shown.size >= CRASHES.count
      )
        continue;
      log.pods.print(`Container ${name} of pod ${pod.metadata.name} has exited with code `, String(exitCode));
      const container = { namespace: owner.namespace, pod: pod.metadata.name, name };
      shown.set(containerID, this.#showLastLines(container, status));
    }
  }

  /**
   * The kubelet serves only a container's current log and its previous one. A restart turns the one into the other, and
   * the first restart comes at once. The previous log is deleted when the next run ends, whose log then stands in.
   */
  async #showLastLines(container: Container, { state, restartCount }: V1ContainerStatus): Promise<void> {
    const { api, helm, log } = this.#context;
    const signal = withTimeout(helm.stopping, LOG_TIMEOUT_MS);
    const copy = (run: 'current' | 'previous'): Promise<number | undefined> =>
      log.pods.copyLog(api, container, `tailLines=${CRASHES.lines}&previous=${run === 'previous'}`, signal);
    const mayHaveRestarted = !state?.terminated || restartCount === 0;
    if (mayHaveRestarted && (await copy('previous')) !== undefined) return;
    const lines = await copy('current');
    // After a restart just now, the current log is the new run's, which is still empty.
    if (lines === undefined || (lines === 0 && mayHaveRestarted)) await copy('previous');
  }
}

function timeOf({ series, lastTimestamp, eventTime }: Event): number {
  return new Date(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? 0).getTime();
}
