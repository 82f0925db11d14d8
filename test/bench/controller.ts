/** The controller of deploy/, seen from outside. */
import { createReadStream, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import { kubectl } from '../support/command.js';
import { fromPod, samplesIn, total } from '../support/metrics.js';
import { cpuOfOtherPodsDuring, pidIn, usageOf } from './processes.js';
import { NAMESPACE, type Stage } from './stage.js';
import { until } from './until.js';

const QUIET_MS = 100;
const ACCOUNT = `system:serviceaccount:${NAMESPACE}:helm-controller`;

export class Controller {
  private pod: V1Pod;
  private pid: string;

  private constructor(private readonly stage: Stage) {}

  static async find(stage: Stage) {
    const controller = new Controller(stage);
    await controller.takenOver();
    return controller;
  }

  /** After a scrape, as it would be where Prometheus runs. The times are totals since the process started. */
  async usage() {
    const samples = samplesIn(await this.metrics());
    const ms = (metric: string) =>
      samples
        .filter(({ name, labels }) => name === metric && labels.method !== 'GET')
        .reduce((sum, { value }) => sum + 1000 * value, 0);
    return {
      ...usageOf(this.pid),
      collectingMs: ms('nodejs_gc_duration_seconds_sum'),
      writingMs: ms('helm_controller_api_request_duration_seconds_sum'),
    };
  }

  /** The times that `work` costs the controller. */
  async costOf(work: () => Promise<unknown>) {
    const before = await this.usage();
    await work();
    // Before the next scrape, whose own cost grows with the number of charts.
    const cpuMs = usageOf(this.pid).cpuMs - before.cpuMs;
    const after = await this.usage();
    return {
      cpuMs,
      collectingMs: after.collectingMs - before.collectingMs,
      writingMs: after.writingMs - before.writingMs,
    };
  }

  /** The CPU time of the Jobs that run during `work`, if no other pod does. */
  cpuOfJobsDuring(work: () => Promise<unknown>) {
    return cpuOfOtherPodsDuring(this.pid, work);
  }

  async setEnv(name: string, value: string) {
    await kubectl(['set', 'env', '--namespace=helm-system', 'deployment/helm-controller', `${name}=${value}`]);
    await this.takenOver();
  }

  /** Deletes the pod, and returns the milliseconds until its successor leads and has looked at every chart. */
  async restart() {
    const start = performance.now();
    await this.stage.transport.json({
      method: 'DELETE',
      path: `/api/v1/namespaces/${NAMESPACE}/pods/${this.pod.metadata.name}`,
    });
    return (await this.takenOver()) - start;
  }

  /** What the API server's audit log says that the controller wrote during `work`, other than its Lease. */
  async writesDuring(work: () => Promise<unknown>) {
    const path = process.env.CLUSTER_AUDIT_LOG;
    const start = statSync(path).size;
    await work();
    const writes: string[] = [];
    for await (const line of createInterface({ input: createReadStream(path, { start }) })) {
      if (!line.includes(`"username":"${ACCOUNT}"`) || /"verb":"(get|list|watch)"/.test(line)) continue;
      const { resource, subresource } = JSON.parse(line).objectRef;
      if (resource !== 'leases') writes.push(subresource ?? resource);
    }
    return writes;
  }

  /** Returns when the queue was found empty. */
  private async takenOver() {
    const before = this.pod?.metadata.name;
    const lease = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/helm-controller`;
    const name = await until(async () => {
      const { spec } = await this.stage.transport.json<{ spec: { holderIdentity?: string } }>({ path: lease });
      const holder = spec.holderIdentity?.split('_')[0];
      return holder !== before && holder;
    });
    this.pod = await until(async () => {
      const pod = await this.stage.cluster.pods.get({ namespace: NAMESPACE, name });
      return pod.status.containerStatuses?.[0]?.containerID && pod;
    });
    await until(async () => (await this.get('/readyz')).ok);
    this.pid = pidIn(this.pod.status.containerStatuses[0].containerID.split('//')[1]);
    // Scraping it over and over while it is busy would slow it down.
    await until(async () => {
      const { cpuMs } = usageOf(this.pid);
      await sleep(QUIET_MS);
      return usageOf(this.pid).cpuMs - cpuMs < QUIET_MS / 4;
    }, 0);
    return until(async () => {
      // A scrape reads the queue first, and then takes a while to print every chart's metrics.
      const askedAt = performance.now();
      return total(await this.metrics(), 'queue_depth') === 0 && askedAt;
    });
  }

  private async metrics() {
    return (await this.get('/metrics')).text();
  }

  private get(path: string) {
    return fromPod({ status: { podIP: this.pod.status.podIP } }, path);
  }
}
