import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

const CHART_GAUGES = {
  ready: '1 if the HelmChart is Ready at its current generation.',
  stalled: '1, for each HelmChart that is Stalled.',
  ignored: '1, for each HelmChart that is ignored.',
  healthy: "1 if the release's workloads are available, and 0 if not. Absent if that is unknown.",
  drifted: '1 if the release has drifted, and 0 if not. Absent if that is unknown.',
  check_failed: '1, for each HelmChart whose last check has failed.',
  check_overdue: '1, for each HelmChart whose check is more than five minutes late.',
  awaiting_window: '1, for each HelmChart whose upgrade waits for a window.',
  plan_age_seconds: 'How long the plan has waited, for each HelmChart that waits for approval.',
};

export interface ChartGauges {
  namespace: string;
  name: string;
  values: Record<keyof typeof CHART_GAUGES, number | undefined>;
}

/** What the leader knows at the moment of a scrape. */
export interface Snapshot {
  charts: ChartGauges[];
  watches: { source: string; isUp: boolean }[];
  queueDepth: number;
  jobsRunning: number;
  jobsQueued: number;
}

const PREFIX = 'helm_controller_';
/** Not `namespace`, which Prometheus sets to that of the controller's pod. */
const CHART_LABELS = ['chart_namespace', 'chart'] as const;

export class Metrics {
  readonly #registry = new Registry();
  readonly jobs = this.#counter('jobs_total', 'Finished Jobs.', ['action', 'result']);
  readonly jobSeconds = this.#histogram(
    'job_duration_seconds',
    'From the start of an attempt to its result.',
    ['action'],
    [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800],
  );
  readonly slotWaitSeconds = this.#histogram(
    'job_queue_wait_seconds',
    'How long a chart waited for a slot, if it had to.',
    [],
    [0.1, 1, 5, 15, 60, 300, 900, 3600],
  );
  readonly queueWaitSeconds = this.#histogram(
    'queue_wait_seconds',
    'From a change to the start of its reconcile.',
    [],
    [0.001, 0.01, 0.05, 0.25, 1, 5, 30],
  );
  readonly reconcileErrors = this.#counter('reconcile_errors_total', 'Reconciles that failed and will be retried.', []);
  readonly requests = this.#counter('api_requests_total', 'Requests to the API server. Code 0: no answer.', [
    'method',
    'resource',
    'code',
  ]);
  readonly requestSeconds = this.#histogram(
    'api_request_duration_seconds',
    'Until the API server began to answer.',
    ['method'],
    [0.005, 0.025, 0.1, 0.5, 2, 10],
  );
  readonly watchErrors = this.#counter('watch_errors_total', 'Lists and watches that failed.', ['source']);
  readonly notifications = this.#counter('notifications_total', 'Notifications: sent, failed or dropped.', [
    'receiver',
    'result',
  ]);

  readonly #leader = this.#gauge('leader', '1 on the replica that leads.', []);
  readonly #ofCharts = Object.entries(CHART_GAUGES).map(
    ([name, help]) => [name as keyof typeof CHART_GAUGES, this.#gauge(`chart_${name}`, help, CHART_LABELS)] as const,
  );
  readonly #watchUp = this.#gauge('watch_up', '1 if the last list or watch worked.', ['source']);
  readonly #queueDepth = this.#gauge('queue_depth', 'HelmCharts waiting for a reconcile.', []);
  readonly #jobsRunning = this.#gauge('jobs_running', 'Slots in use.', []);
  readonly #jobsQueued = this.#gauge('jobs_queued', 'HelmCharts waiting for a slot.', []);

  constructor() {
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
  }

  /** A standby has no snapshot. */
  render(snapshot: Snapshot | undefined): Promise<string> {
    const { charts = [], watches = [], queueDepth = 0, jobsRunning = 0, jobsQueued = 0 } = snapshot ?? {};
    for (const [metric, gauge] of this.#ofCharts) {
      gauge.reset();
      for (const { namespace, name, values } of charts)
        if (values[metric] !== undefined) gauge.set({ chart_namespace: namespace, chart: name }, values[metric]);
    }
    this.#watchUp.reset();
    for (const { source, isUp } of watches) this.#watchUp.set({ source }, Number(isUp));
    this.#leader.set(Number(!!snapshot));
    this.#queueDepth.set(queueDepth);
    this.#jobsRunning.set(jobsRunning);
    this.#jobsQueued.set(jobsQueued);
    return this.#registry.metrics();
  }

  #counter<L extends string>(name: string, help: string, labelNames: L[]): Counter<L> {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }

  #gauge<L extends string>(name: string, help: string, labelNames: readonly L[]): Gauge<L> {
    return new Gauge({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }

  #histogram<L extends string>(name: string, help: string, labelNames: L[], buckets: number[]): Histogram<L> {
    return new Histogram({ name: PREFIX + name, help, labelNames, buckets, registers: [this.#registry] });
  }
}
