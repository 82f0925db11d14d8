/** The loop: a change puts a HelmChart's key in the queue, and a worker observes, decides and acts. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { HelmChart } from '../api/chart.js';
import { keyOf } from '../api/key.js';
import type { Attempt } from '../api/status/memory.js';
import type { Place } from '../api/status/status.js';
import type { Defaults } from '../job/defaults.js';
import type { Cluster } from '../kube/cluster.js';
import { Notifier } from '../notify/notifier.js';
import { KeyedQueue } from '../runtime/queue.js';
import type { Metrics, Snapshot } from '../telemetry/metrics.js';
import { act } from './act.js';
import { asBlocked, Blocked } from './blocked-error.js';
import { whenBlocked } from './decide/blocked.js';
import { spareJob } from './decide/cleanup.js';
import { decide } from './decide/decide.js';
import type { Turn } from './decide/observed.js';
import type { Runs } from './decide/stale-cache.js';
import { standingNotices } from './decide/status/incidents.js';
import type { Decision } from './decide/step.js';
import { gaugesOf } from './gauges.js';
import { Cache } from './observe/cache.js';
import { confirmInputs, mayBePruned, needsLiveRead, readWhole } from './observe/live-reads.js';
import { observe } from './observe/observe.js';
import { Reports } from './observe/reports.js';
import { Watches, type Scope } from './observe/watches.js';
import { Scheduler } from './scheduler.js';

interface ControllerOptions {
  cluster: Cluster;
  config: Defaults & Scope & { maxConcurrentJobs: number; leaseNamespace: string };
  log: Logger;
  metrics: Metrics;
  signal: AbortSignal;
  /** The model test plants its bugs here. */
  policy?: Policy;
}

const POLICY = { decide, whenBlocked };
export type Policy = typeof POLICY;

/** How far a pass has come. */
interface Pass {
  facts?: Runs;
  decision?: Decision;
}

const WORKERS = 8;
/** Every request has a timeout, so not even an API outage makes one reconcile take this long. */
const STALLED_MS = 300_000;
const REPEAT_ALERTS_MS = 60_000;
/** How long a leader that stops goes on sending notifications. */
const DRAIN_MS = 2000;
/** A live edit overtakes the charts that were listed at start. */
const PRIORITY = { listed: 0, live: 1 };

export class Controller {
  readonly #options: ControllerOptions;
  readonly #queue: KeyedQueue;
  readonly #cache: Cache;
  readonly #scheduler: Scheduler;
  readonly #watches: Watches;
  readonly #reports: Reports;
  readonly #notifier: Notifier;
  #repeating: NodeJS.Timeout | undefined;
  /** When each chart that waits for a slot began to. */
  readonly #queuedAt = new Map<string, number>();
  #isSynced = false;

  constructor(options: ControllerOptions) {
    this.#options = options;
    this.#queue = new KeyedQueue({
      concurrency: WORKERS,
      worker: (key, failures) => this.#work(key, failures),
      onWaited: (seconds) => options.metrics.queueWaitSeconds.observe(seconds),
      onError: (key, error) => {
        const isFault = !(error instanceof Blocked && error.isStale) && !options.signal.aborted;
        if (isFault) options.metrics.reconcileErrors.inc();
        const job = this.#cache.charts.get(key)?.status?.jobName;
        options.log[isFault ? 'error' : 'debug']({ chart: key, job, error: String(error) }, 'will retry');
        return error instanceof Blocked ? error.wakeAt : undefined;
      },
    });
    const touch = (key: string): void => this.#queue.add(key, this.#isSynced ? PRIORITY.live : PRIORITY.listed);
    this.#cache = new Cache(touch);
    this.#watches = new Watches(this.#cache, options);
    this.#reports = new Reports(this.#cache.pods, options, touch);
    this.#notifier = new Notifier(options);
    this.#scheduler = new Scheduler(this.#cache, options.config.maxConcurrentJobs, touch);
  }

  get isSynced(): boolean {
    return this.#isSynced;
  }

  get isStalled(): boolean {
    return this.#queue.hasRunFor(STALLED_MS);
  }

  snapshot(): Snapshot {
    return {
      charts: this.#cache.charts
        .all()
        .map((chart) =>
          gaugesOf({ chart, live: this.#cache.liveOf(chart), defaults: this.#options.config, now: Date.now() }),
        ),
      watches: [...this.#watches.health].map(([source, isUp]) => ({ source, isUp })),
      queueDepth: this.#queue.depth,
      ...this.#scheduler.load,
    };
  }

  async start(): Promise<void> {
    const { config, log } = this.#options;
    await this.#watches.start(config, (namespace) => {
      const charts = this.#cache.charts.all().filter(({ metadata }) => !namespace || metadata.namespace === namespace);
      this.#scheduler.resume(charts);
      for (const { metadata } of charts) this.#queue.add(keyOf(metadata), PRIORITY.listed);
    });
    this.#isSynced = true;
    this.#queue.start();
    if (config.notifications.length > 0) {
      const repeat = (): void => this.#notifier.repeat(this.#cache.charts.all().flatMap(standingNotices));
      this.#repeating = setInterval(repeat, REPEAT_ALERTS_MS);
      this.#options.signal.addEventListener('abort', () => clearInterval(this.#repeating));
      repeat();
    }
    log.info({ charts: this.#cache.charts.all().length }, 'ready');
  }

  async stop(): Promise<void> {
    clearInterval(this.#repeating);
    await this.#queue.stop();
    await Promise.race([this.#notifier.drained(), sleep(DRAIN_MS, undefined, { ref: false })]);
  }

  async #work(key: string, failures: number): Promise<number | undefined> {
    const cached = this.#cache.charts.get(key);
    if (!cached) return void this.#claim(key, {});
    if (!this.#watches.covers(cached.metadata.namespace)) return undefined;
    // An error here is not reported, since that would write the pruned status back.
    const chart = mayBePruned(cached) ? await readWhole(cached, this.#cache, this.#options.cluster) : cached;
    if (!chart) return undefined;

    const pass: Pass = {};
    try {
      return await this.#reconcile(key, chart, pass);
    } catch (cause) {
      const error = asBlocked(cause, 'Observe', 'The controller cannot look at the HelmChart');
      // After a conflict it is tried again at once, and should keep its place.
      if (!error.isStale) await this.#block(key, chart, { ...pass, error, failures });
      throw error;
    }
  }

  async #reconcile(key: string, chart: HelmChart, pass: Pass): Promise<number | undefined> {
    const { cluster, config, policy = POLICY } = this.#options;
    const now = Date.now();
    const facts = await observe(chart, { cache: this.#cache, cluster, reports: this.#reports, config }, now);

    // Nothing is awaited between asking for a turn and taking it.
    const turnFor = (release: Place): Turn => this.#scheduler.of(key, release);
    const decision = policy.decide({ ...facts, now, defaults: config, turnFor });
    Object.assign(pass, { facts, decision });
    if (decision.claim?.kind === 'Hold' || decision.claim?.kind === 'Park') this.#claim(key, decision);

    if (needsLiveRead(chart, decision)) await confirmInputs(facts, cluster, config.clusterVariables);
    await this.#act(chart, decision);
    // Only now, with its result in status, may another chart judge whose the release is.
    this.#claim(key, decision);
    return decision.wakeAt;
  }

  async #block(key: string, seen: HelmChart, failed: Pass & { error: Blocked; failures: number }): Promise<void> {
    const { config, log, policy = POLICY } = this.#options;
    // Both come after the write of status.
    if (failed.error.stage === 'Job' || failed.error.stage === 'Cleanup') this.#count(failed.decision?.ended);
    const cached = this.#cache.charts.get(key);
    const chart = cached?.metadata.uid === seen.metadata.uid && !mayBePruned(cached) ? cached : seen;
    const react = (setback?: Blocked): Promise<void> => {
      const decision = policy.whenBlocked({
        ...(failed.facts ?? this.#cache.factsAbout(chart)),
        ...failed,
        setback,
        chart,
        now: Date.now(),
        defaults: config,
        claim: this.#scheduler.claimOf(key),
        spareJob: () => spareJob(chart.metadata.namespace, this.#cache.jobs.all(), this.#cache.charts),
      });
      this.#claim(key, decision);
      failed.error.wakeAt = decision.wakeAt;
      return this.#act(chart, decision);
    };
    const note = (error: unknown): void =>
      log.debug({ chart: key, error: String(error) }, 'the error could not be reported');
    await react().catch(async (error: unknown) => {
      note(error);
      if (error instanceof Blocked && !error.isStale) await react(error).catch(note);
    });
  }

  async #act(chart: HelmChart, { steps, ended }: Decision): Promise<void> {
    const { cluster, log } = this.#options;
    await act(chart, steps, {
      cluster,
      cache: this.#cache,
      log: log.child({ chart: keyOf(chart.metadata) }),
      notify: (written, notice) => this.#notifier.announce(written, notice),
    });
    this.#count(ended);
  }

  #claim(key: string, { claim }: Pick<Decision, 'claim'>): void {
    const now = Date.now();
    const queuedAt = this.#queuedAt.get(key);
    if (claim?.kind === 'WaitForSlot') this.#queuedAt.set(key, queuedAt ?? now);
    else this.#queuedAt.delete(key);
    if (queuedAt && claim?.kind === 'Hold') this.#options.metrics.slotWaitSeconds.observe((now - queuedAt) / 1000);
    this.#scheduler.set(key, claim);
  }

  #count(ended: Attempt | undefined): void {
    if (!ended?.outcome) return;
    const { metrics } = this.#options;
    const { action, outcome, startedAt } = ended;
    metrics.jobs.inc({ action, result: outcome.reason ?? outcome.result });
    metrics.jobSeconds.observe({ action }, (Date.parse(outcome.at) - Date.parse(startedAt)) / 1000);
  }
}
