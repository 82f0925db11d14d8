/** One life of the real controller. Each of its requests, watch events and timers waits until the model lets it happen. */
import type { Logger } from 'pino';
import { progressLine, type Phase } from '../../src/api/runner/progress.js';
import { connect } from '../../src/kube/cluster.js';
import type { Request, Transport } from '../../src/kube/transport.js';
import { Controller, type Policy } from '../../src/reconcile/controller.js';
import { Metrics } from '../../src/telemetry/metrics.js';
import { defaults } from '../unit/builders.js';
import { serve, targetOf } from './api-server.js';
import { idle } from './clock.js';
import { despiteFaults } from './faults.js';
import { Witness } from './witness.js';
import { KINDS, NAMESPACE, note, type Kind, type Move, type World } from './world.js';

const CONFIG = {
  ...defaults,
  jobImage: 'runner',
  helmTimeout: 60,
  watchNamespace: [NAMESPACE],
  watchWorkloads: false,
  workloadNamespaces: [],
  leaseNamespace: NAMESPACE,
  chartSelector: '',
  clusterVariables: '',
};
const metrics = new Metrics();
/** After this many, a leader whose term has ended gets no answer at all, so that the test ends. */
const MAX_REFUSALS = 500;

export class Leader {
  readonly #world: World;
  readonly #witness: Witness;
  readonly #controller: Controller;
  readonly #requests = new Set<Move>();
  readonly #term = new AbortController();
  #refusals = 0;
  /** By kind, what hands the watch its next event. */
  readonly #watchers = new Map<Kind, (event: object) => void>();
  /** The logs that are being followed, each with the phase that it has shown last, and what hands it the next. */
  readonly #logs = new Set<{ pod: string; shown: Phase; show: (phase?: Phase) => void }>();

  constructor(world: World, policy: Policy) {
    this.#world = world;
    this.#witness = new Witness(world, policy);
    world.timers.clear();
    for (const kind of KINDS) world.watches[kind].length = 0;

    const { signal } = this.#term;
    const transport = { json: this.#request.bind(this), stream: this.#watch.bind(this) } as unknown as Transport;
    this.#controller = new Controller({
      cluster: connect(transport, { signal }),
      config: { ...CONFIG, maxConcurrentJobs: world.maxJobs },
      log: this.#logger(),
      metrics,
      signal,
      policy: this.#witness.policy,
    });
    void this.#controller.start();
  }

  get isMidDecision(): boolean {
    return this.#requests.size > 0;
  }

  get slotsHeld(): number {
    return this.#controller.snapshot().jobsRunning;
  }

  /** From now on each request fails at once, as the transport's do. Resolves to whether the controller comes to rest. */
  async loseLease(): Promise<boolean> {
    this.#term.abort();
    for (const move of this.#requests) move();
    await idle();
    return this.#refusals < MAX_REFUSALS;
  }

  moves(): Move[] {
    const { now, watches, lagging, timers } = this.#world;
    const deliver = (kind: Kind): void => {
      const { object, isGone } = watches[kind].shift()!;
      this.#watchers.get(kind)?.({ type: isGone ? 'DELETED' : 'MODIFIED', object });
    };
    return [
      ...KINDS.filter((kind) => watches[kind].length > 0 && !lagging.has(kind)).map((kind) => () => deliver(kind)),
      ...this.#requests,
      ...[...this.#logs].flatMap((log) => {
        const phase = this.#world.helms.find(({ pod }) => pod.metadata.name === log.pod)?.phase;
        return phase === log.shown ? [] : () => this.#logs.delete(log) && log.show(phase);
      }),
      ...[...timers].filter(({ at }) => at <= now).map((timer) => () => timers.delete(timer) && timer.fire()),
    ];
  }

  #request(request: Request): Promise<unknown> {
    const world = this.#world;
    const { signal } = this.#term;
    if (signal.aborted) return ++this.#refusals < MAX_REFUSALS ? Promise.reject(signal.reason) : new Promise(() => {});
    // The lists that fill the cache at the start.
    if (request.query?.limit) return Promise.resolve(serve(world, request));
    const served = this.#witness.of(request, () => serve(world, request));
    return new Promise((resolve, reject) => {
      const move = (): void => {
        this.#requests.delete(move);
        try {
          signal.throwIfAborted();
          resolve(despiteFaults(world, request, served));
        } catch (error) {
          if (error instanceof TypeError) throw error;
          reject(error);
        }
      };
      this.#requests.add(move);
    });
  }

  async *#watch(request: Request): AsyncGenerator<object | string> {
    const { kind, name = '' } = targetOf(request);
    if (name.endsWith('/log')) return yield* this.#log(name.replace('/log', ''));
    for (;;) yield await new Promise<object>((resolve) => kind && this.#watchers.set(kind, resolve));
  }

  async *#log(pod: string): AsyncGenerator<string> {
    for (let phase: Phase | undefined = 'Working'; phase;) {
      yield progressLine('0123abcd', { phase, message: 'the rollout' });
      const shown = phase;
      phase = await new Promise<Phase | undefined>((show) => this.#logs.add({ pod, shown, show }));
    }
  }

  #logger(): Logger {
    const world = this.#world;
    const ignore = (): void => undefined;
    const error = ({ chart, error }: { chart: string; error: string }): void => {
      note(world, `${chart} fails: ${error}`);
      world.failing.add(chart);
      world.happenings.push({ kind: 'PassFailed', key: chart, error });
    };
    const log = { debug: ignore, info: ignore, warn: ignore, error, child: () => log };
    return log as unknown as Logger;
  }
}
