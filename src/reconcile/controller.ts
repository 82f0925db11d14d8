/** The loop: a change puts a HelmChart's key in the queue, and a worker observes, decides and acts. */
import type { Logger } from 'pino';
import { healthOf, type HelmChart } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import type { Defaults } from '../job/defaults.js';
import type { Cluster } from '../kube/cluster.js';
import { hasCode } from '../kube/transport.js';
import { KeyedQueue } from '../runtime/queue.js';
import type { Metrics, Snapshot } from '../telemetry/metrics.js';
import { act, type Done } from './act.js';
import { Cache } from './cache.js';
import { needsConfirming, whyUnconfirmed } from './confirm.js';
import { decide } from './decide.js';
import { observe } from './observe.js';
import type { Observed, Setbacks } from './observed.js';
import type { Decision } from './step.js';
import { Turns } from './turns.js';
import { Watches, type Scope } from './watches.js';

interface ControllerOptions {
  cluster: Cluster;
  config: Defaults & Scope & { maxConcurrentJobs: number };
  log: Logger;
  metrics: Metrics;
  signal: AbortSignal;
}

const WORKERS = 8;
/** Every request has a timeout, so not even an API outage makes one reconcile take this long. */
const STALLED_MS = 300_000;
/** A live edit overtakes the charts that were listed at start. */
const PRIORITY = { listed: 0, live: 1 };

export class Controller {
  readonly #options: ControllerOptions;
  readonly #queue: KeyedQueue;
  readonly #cache: Cache;
  readonly #turns: Turns;
  readonly #watches: Watches;
  /** When each chart that waits for a slot began to. */
  readonly #queuedAt = new Map<string, number>();
  #isSynced = false;

  constructor(options: ControllerOptions) {
    this.#options = options;
    this.#queue = new KeyedQueue({
      concurrency: WORKERS,
      worker: (key) => this.#work(key),
      onWaited: (seconds) => options.metrics.queueWaitSeconds.observe(seconds),
      onError: (key, error) => {
        // A conflict, or a chart that has gone, only means that the cache was behind.
        const isFault = !hasCode(error, 404, 409) && !options.signal.aborted;
        if (isFault) options.metrics.reconcileErrors.inc();
        const job = this.#cache.charts.get(key)?.status?.jobName;
        options.log[isFault ? 'error' : 'debug']({ chart: key, job, error: String(error) }, 'will retry');
      },
    });
    const touch = (key: string): void => this.#queue.add(key, this.#isSynced ? PRIORITY.live : PRIORITY.listed);
    this.#cache = new Cache(touch);
    this.#watches = new Watches(this.#cache, options);
    this.#turns = new Turns(this.#cache, options.config.maxConcurrentJobs, touch);
  }

  get isSynced(): boolean {
    return this.#isSynced;
  }

  get isStalled(): boolean {
    return this.#queue.hasRunFor(STALLED_MS);
  }

  snapshot(): Snapshot {
    return {
      charts: this.#cache.charts.all().map(healthOf),
      watches: [...this.#watches.health].map(([source, isUp]) => ({ source, isUp })),
      queueDepth: this.#queue.depth,
      ...this.#turns.load,
    };
  }

  async start(): Promise<void> {
    const { config, log } = this.#options;
    await this.#watches.start(config, (namespace) => {
      const charts = this.#cache.charts.all().filter(({ metadata }) => !namespace || metadata.namespace === namespace);
      this.#turns.resume(charts);
      for (const { metadata } of charts) this.#queue.add(keyOf(metadata), PRIORITY.listed);
    });
    this.#isSynced = true;
    this.#queue.start();
    log.info({ charts: this.#cache.charts.all().length }, 'ready');
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #work(key: string): Promise<number | undefined> {
    const chart = this.#cache.charts.get(key);
    if (chart) return this.#watches.covers(chart.metadata.namespace) ? this.#reconcile(key, chart) : undefined;
    this.#queuedAt.delete(key);
    this.#turns.set(key, undefined);
    return undefined;
  }

  async #reconcile(key: string, chart: HelmChart, setbacks: Setbacks = {}): Promise<number | undefined> {
    const { cluster, config } = this.#options;
    const now = Date.now();
    const facts = await observe(chart, this.#cache, cluster, now);

    // Nothing is awaited between asking for a turn and taking it.
    const decision = decide({
      ...facts,
      ...setbacks,
      now,
      defaults: config,
      turnFor: (release) => this.#turns.of(key, release),
    });
    if (decision.claim?.kind === 'Hold') this.#turns.set(key, decision.claim);

    const done = await this.#carryOut(facts, decision).catch((error: unknown) => {
      // After a conflict it is tried again at once, and should keep its place.
      if (!hasCode(error, 409)) this.#turns.setAfterFailure(key, decision);
      throw error;
    });
    // An obstacle comes before the first write, so nothing of the decision has happened.
    if (done.setback?.obstacle) this.#turns.setAfterFailure(key, decision);
    else this.#measure(key, decision, now);
    if (done.setback) return this.#reconcile(key, done.chart, { ...setbacks, ...done.setback });

    // Only now, with its result in status, may another chart judge whose the release is.
    this.#turns.set(key, decision.claim);
    // No watch need report an obstacle's end. As an error, it is logged, counted and tried again.
    if (setbacks.obstacle) throw new Error(setbacks.obstacle);
    return decision.wakeAt;
  }

  async #carryOut(facts: Pick<Observed, 'chart' | 'related'>, decision: Decision): Promise<Done> {
    const { cluster, config, log } = this.#options;
    const { chart } = facts;
    const obstacle =
      needsConfirming(chart, decision) && (await whyUnconfirmed(facts, cluster, config.clusterVariables));
    if (obstacle) return { chart, setback: { obstacle } };
    return act(chart, decision.steps, {
      cluster,
      cache: this.#cache,
      log: log.child({ chart: keyOf(chart.metadata) }),
    });
  }

  #measure(key: string, { claim, ended }: Decision, now: number): void {
    const { metrics } = this.#options;
    const queuedAt = this.#queuedAt.get(key);
    if (claim?.kind === 'WaitForSlot') this.#queuedAt.set(key, queuedAt ?? now);
    else this.#queuedAt.delete(key);
    if (queuedAt && claim?.kind === 'Hold') metrics.slotWaitSeconds.observe((now - queuedAt) / 1000);

    if (!ended?.outcome) return;
    const { action, outcome, startedAt } = ended;
    metrics.jobs.inc({ action, result: outcome.reason ?? outcome.result });
    metrics.jobSeconds.observe({ action }, (now - Date.parse(startedAt)) / 1000);
  }
}
