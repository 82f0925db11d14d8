/** The loop: a change puts a HelmChart's key in the queue, and a worker observes, decides and acts. */
import type { Logger } from 'pino';
import type { HelmChart } from '../api/chart.js';
import type { Defaults } from '../job/command.js';
import type { Cluster } from '../kube/cluster.js';
import { hasCode } from '../kube/transport.js';
import { KeyedQueue } from '../runtime/queue.js';

import { act } from './act.js';
import { Cache, type Scope } from './cache.js';
import { decide } from './decide.js';
import { observe } from './observe.js';
import { Turns } from './turns.js';

export interface ControllerOptions {
  cluster: Cluster;
  config: Defaults & Scope & { maxConcurrentJobs: number };
  log: Logger;
  signal: AbortSignal;
}

const WORKERS = 8;
/** A live edit overtakes the charts that were listed at start. */
const PRIORITY = { listed: 0, live: 1 };

export class Controller {
  readonly #options: ControllerOptions;
  readonly #queue: KeyedQueue;
  readonly #cache: Cache;
  readonly #turns: Turns;
  #isSynced = false;

  constructor(options: ControllerOptions) {
    this.#options = options;
    this.#queue = new KeyedQueue({
      concurrency: WORKERS,
      worker: (key) => this.#work(key),
      // A conflict, or a chart that has gone, only means that the cache was behind.
      onError: (key, error) =>
        options.log[hasCode(error, 404, 409) ? 'debug' : 'error']({ chart: key, error: String(error) }, 'will retry'),
    });
    const touch = (key: string): void => this.#queue.add(key, this.#isSynced ? PRIORITY.live : PRIORITY.listed);
    this.#cache = new Cache(touch);
    this.#turns = new Turns(this.#cache, options.config.maxConcurrentJobs, touch);
  }

  get isSynced(): boolean {
    return this.#isSynced;
  }

  async start(): Promise<void> {
    const { cluster, config, log, signal } = this.#options;
    await this.#cache.fill(cluster, config, log, signal);
    this.#turns.resume();
    this.#isSynced = true;
    this.#queue.start();
    log.info({ charts: this.#cache.charts.all().length }, 'ready');
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #work(key: string): Promise<number | undefined> {
    const chart = this.#cache.charts.get(key);
    if (chart) return this.#reconcile(key, chart);
    this.#turns.set(key, undefined);
    return undefined;
  }

  async #reconcile(key: string, chart: HelmChart, refusal?: string): Promise<number | undefined> {
    const { cluster, config, log } = this.#options;
    const now = Date.now();
    const facts = await observe(chart, this.#cache, cluster, now);

    // Nothing is awaited between asking for a turn and taking it.
    const plan = decide({
      ...facts,
      now,
      refusal,
      defaults: config,
      turnFor: (release) => this.#turns.of(key, release),
    });
    if (plan.claim?.kind === 'Hold') this.#turns.set(key, plan.claim);

    const context = { cluster, cache: this.#cache, log: log.child({ chart: key }) };
    const done = await act(chart, plan.steps, context);
    if (done.refusal) return this.#reconcile(key, done.chart, done.refusal);

    // Only now, with its result in status, may another chart judge whose the release is.
    this.#turns.set(key, plan.claim);
    return plan.wakeAt;
  }
}
