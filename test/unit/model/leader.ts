/** One life of the controller: the real cache, turns and `decide`, in a loop that can pause between any two writes. */
import type { HelmChart } from '../../../src/api/chart.js';
import { keyOf } from '../../../src/api/key.js';
import type { Defaults } from '../../../src/job/defaults.js';
import { viewJob, viewOwned, viewPod } from '../../../src/job/views.js';
import { Cache, viewChart } from '../../../src/reconcile/cache.js';
import { awaitedJob, isDoubtful, withJob, type Runs } from '../../../src/reconcile/doubt.js';
import type { Observed } from '../../../src/reconcile/observed.js';
import type { Decision } from '../../../src/reconcile/step.js';
import { Turns } from '../../../src/reconcile/turns.js';
import type { Store, Versioned } from '../../../src/runtime/store.js';
import { defaults, unrelated } from '../builders.js';
import { perform } from './api-server.js';
import { attemptBegunBy } from './facts.js';
import { all, KINDS, type Kind, type Move, type Objects, type World } from './world.js';

export type Decide = (observed: Observed) => Decision;

const DEFAULTS: Defaults = { ...defaults, jobImage: 'runner', helmTimeout: 60 };
const RETRY_MS = 100;
/** How long after its HelmCharts a CRD's deletion shows in discovery. */
const DISCOVERY_LAG_MS = 400;

/** Objects never change, and reading the attempt off one is the costliest part of a run. */
function once<T extends object, View>(view: (object: T) => View): (object: T) => View {
  const views = new WeakMap<T, View>();
  return (object) => views.get(object) ?? views.set(object, view(object)).get(object)!;
}

const VIEWS = { charts: viewChart, jobs: once(viewJob), pods: once(viewPod), configMaps: viewOwned };

/** Yields before each write, and returns when to wake. */
type Work = Generator<void, number | undefined>;

export class Leader {
  readonly timers = new Map<string, number>();
  readonly #world: World;
  readonly #decide: Decide;
  readonly #queue = new Set<string>();
  readonly #working = new Map<string, Work>();
  readonly #inLine = new Set<string>();
  readonly #cache = new Cache((key) => this.#queue.add(key));
  readonly #turns: Turns;

  constructor(world: World, decide: Decide, maxJobs: number) {
    this.#world = world;
    this.#decide = decide;
    this.#turns = new Turns(this.#cache, maxJobs, (key) => this.#queue.add(key));
    for (const kind of KINDS) {
      world.watches[kind].length = 0;
      for (const object of all(world, kind)) this.#receive(kind, object, false);
    }
    this.#turns.resume();
  }

  get isMidDecision(): boolean {
    return this.#working.size > 0;
  }

  moves(): Move[] {
    const { now, watches, lagging } = this.#world;
    const due = [...this.timers].filter(([, at]) => at <= now).map(([key]) => key);
    const keys = new Set([...this.#working.keys(), ...this.#queue, ...due]);
    return [
      ...KINDS.filter((kind) => watches[kind].length > 0 && !lagging.has(kind)).map((kind) => () => {
        const event = watches[kind].shift();
        if (event) this.#receive(kind, event.object, event.isGone);
      }),
      ...[...keys].map((key) => () => this.#advance(key)),
    ];
  }

  #receive(kind: Kind, object: Objects[Kind], isGone: boolean): void {
    const store = this.#cache[kind] as unknown as Store<Versioned>;
    store[isGone ? 'delete' : 'put'](VIEWS[kind](object as never));
  }

  #advance(key: string): void {
    const work = this.#working.get(key) ?? this.#begin(key);
    const { done, value } = work.next();
    if (!done) return;
    this.#working.delete(key);
    if (value !== undefined) this.timers.set(key, Math.max(value, this.#world.now + 1));
  }

  #begin(key: string): Work {
    this.#queue.delete(key);
    this.timers.delete(key);
    const work = this.#reconcile(key, this.#cache.charts.get(key));
    this.#working.set(key, work);
    return work;
  }

  /** Follows `Controller` and `act`. */
  *#reconcile(key: string, chart: HelmChart | undefined, refusal?: string): Work {
    if (!chart) return void this.#claim(key, undefined);
    const decision = this.#decide({
      ...this.#observe(chart),
      refusal,
      turnFor: (release) => this.#turns.of(key, release),
    });
    if (decision.claim?.kind === 'Hold') this.#claim(key, decision.claim);
    this.#announce(chart, decision);
    if (decision.claim) this.#world.reached.add(`the claim ${decision.claim.kind}`);

    for (const step of decision.steps) {
      yield;
      const answer = perform(this.#world, chart, step, decision);
      if (answer.kind === 'Conflict') return this.#world.now + RETRY_MS;
      if (answer.kind === 'Refused') return yield* this.#reconcile(key, chart, 'exceeded quota');
      if (!answer.chart) continue;
      const written = viewChart(answer.chart);
      this.#cache.charts.wrote(chart, written);
      chart = written;
    }
    this.#claim(key, decision.claim);
    return decision.wakeAt;
  }

  #claim(key: string, claim: Decision['claim']): void {
    this.#turns.set(key, claim);
    this.#inLine[claim?.kind === 'WaitForSlot' ? 'add' : 'delete'](key);
  }

  #announce(chart: HelmChart, decision: Decision): void {
    const attempt = attemptBegunBy(decision);
    if (!attempt) return;
    const inLine = [...this.#inLine];
    this.#world.happenings.push({ kind: 'Decided', chart, attempt, cached: this.#cache.charts.all(), inLine });
  }

  /** Follows `observe`. */
  #observe(chart: HelmChart): Omit<Observed, 'turnFor'> {
    const { now, crdDeletedAt = Infinity } = this.#world;
    const cached = this.#withAwaitedJob(this.#cache.factsAbout(chart));
    const crdIsGoing = !!chart.metadata.deletionTimestamp && now >= crdDeletedAt + DISCOVERY_LAG_MS;
    return {
      ...cached,
      ...(isDoubtful(cached, now) && this.#readLive(chart)),
      goneWith: crdIsGoing ? 'CRD' : undefined,
      now,
      defaults: DEFAULTS,
      related: unrelated,
    };
  }

  #withAwaitedJob<T extends Runs>(cached: T): T {
    const name = awaitedJob(cached, this.#world.now);
    const job = all(this.#world, 'jobs')
      .map(VIEWS.jobs)
      .find(({ metadata }) => metadata.name === name);
    return withJob(cached, job);
  }

  #readLive({ metadata }: HelmChart): Pick<Observed, 'jobs' | 'pods'> {
    if (this.#world.watches.jobs.length > 0) this.#world.reached.add('a live read overtakes the cache');
    const jobs = all(this.#world, 'jobs').map(VIEWS.jobs);
    const pods = all(this.#world, 'pods').map(VIEWS.pods);
    return {
      jobs: jobs.filter(({ chart }) => chart.uid === metadata.uid),
      pods: pods.filter(({ chart }) => keyOf(chart) === keyOf(metadata)),
    };
  }
}
