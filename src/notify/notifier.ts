/** Sends notices. Each receiver has its own queue, so a slow one delays neither reconciling nor other receivers. */
import PQueue from 'p-queue';
import pRetry, { type Options } from 'p-retry';
import type { Logger } from 'pino';
import type { HelmChart } from '../api/chart.js';
import type { Notice, Receiver } from '../api/notifications.js';
import type { Cluster } from '../kube/cluster.js';
import type { Metrics } from '../telemetry/metrics.js';
import { bodyFor } from './formats.js';
import { DeliveryError, post } from './post.js';
import { signatureHeaders } from './signature.js';

const MAX_WAITING = 1000;
/** A delivery is retried after 1, 5 and 15 seconds. */
const RETRY: Options = {
  retries: 3,
  minTimeout: 1000,
  factor: 5,
  maxTimeout: 15_000,
  shouldRetry: ({ error }) => !(error instanceof DeliveryError) || error.isRetryable,
};

interface Context {
  cluster: Cluster;
  log: Logger;
  metrics: Metrics;
  /** `leaseNamespace` is where the receivers' Secrets are. */
  config: { notifications: Receiver[]; leaseNamespace: string; proxy: object };
}

export class Notifier {
  readonly #context: Context;
  readonly #queues: Map<Receiver, PQueue>;

  constructor(context: Context) {
    this.#context = context;
    this.#queues = new Map(context.config.notifications.map((receiver) => [receiver, new PQueue({ concurrency: 1 })]));
    for (const { name } of this.#queues.keys())
      for (const result of ['sent', 'failed', 'dropped'])
        context.metrics.notifications.inc({ receiver: name, result }, 0);
  }

  announce(chart: HelmChart, notice: Notice): void {
    for (const receiver of this.#queues.keys()) {
      const body = bodyFor(receiver, chart, notice, Date.now());
      if (body) this.#enqueue(receiver, notice.id, body);
    }
  }

  /** Resends the active alerts, which Alertmanager would otherwise expire. A repeat notifies nobody again. */
  repeat(active: { chart: HelmChart; notice: Notice }[]): void {
    for (const [receiver, queue] of this.#queues) {
      if (receiver.format !== 'alertmanager' || queue.size > 0) continue;
      const alerts = active.flatMap(({ chart, notice }) => bodyFor(receiver, chart, notice, Date.now()) ?? []);
      if (alerts.length > 0) this.#enqueue(receiver, '', alerts);
    }
  }

  /** Resolves once nothing is left to send. */
  async drained(): Promise<void> {
    await Promise.all([...this.#queues.values()].map((queue) => queue.onIdle()));
  }

  #enqueue(receiver: Receiver, id: string, body: object): void {
    const { log, metrics } = this.#context;
    const count = (result: string): void => metrics.notifications.inc({ receiver: receiver.name, result });
    const queue = this.#queues.get(receiver);
    if (!queue || queue.size >= MAX_WAITING) return count('dropped');
    queue
      .add(() => pRetry(() => this.#send(receiver, id, JSON.stringify(body)), RETRY))
      .then(
        () => count('sent'),
        (error: Error) => {
          count('failed');
          log.warn({ receiver: receiver.name, error: error.message }, 'a notification was not delivered');
        },
      );
  }

  /** The Secret is read each time, so that a new URL needs no restart. */
  async #send({ secretName: name, format }: Receiver, id: string, body: string): Promise<void> {
    const { cluster, config } = this.#context;
    const secret = await cluster.secrets.get({ namespace: config.leaseNamespace, name });
    const entry = (key: string): string => {
      const text = Buffer.from(secret?.data?.[key] ?? '', 'base64')
        .toString()
        .trim();
      if (text) return text;
      throw new DeliveryError(
        `Secret ${config.leaseNamespace}/${name} ${secret ? `has no entry ${key}` : 'does not exist'}`,
        false,
      );
    };
    await post(
      entry('url'),
      format === 'json' ? signatureHeaders(body, id, entry('signingKey'), Date.now()) : {},
      body,
      config.proxy,
    );
  }
}
