/** Workloads whose real pods start, crash or never start. */
import { api } from './api.js';
import { IMAGES } from './environment.js';
import { condition } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { eventually } from './wait.js';

const OPEN = 'example.test/open';

const IDLE = { name: 'main', image: IMAGES.pause, imagePullPolicy: 'Never' };
export const NO_IMAGE = { image: IMAGES.missing };
/** It is never ready, so that not even one that crashes is for a moment. */
export const running = (script: string) => ({
  image: IMAGES.job,
  command: ['node', '--eval', script],
  readinessProbe: { tcpSocket: { port: 1 } },
});

const podWith = (container: object, more: object = {}) => ({
  terminationGracePeriodSeconds: 0,
  automountServiceAccountToken: false,
  containers: [{ ...IDLE, ...container }],
  ...more,
});

/** One pod, which is ready and does nothing unless `container` says otherwise. */
export const workload = (kind: string, name: string, { container = {}, pod = {}, spec = {}, text = 'first' } = {}) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name },
  spec: {
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name, text } }, spec: podWith(container, pod) },
    ...spec,
  },
});

/** Its pod is ready only once `openPod` has been called. */
export const closed = (name: string, text = 'first') =>
  workload('Deployment', name, { text, pod: { readinessGates: [{ conditionType: OPEN }] } });

export async function openPod(namespace: Namespace, name: string, status = 'True') {
  const { metadata } = await podOf(namespace, name);
  await api(`/api/v1/namespaces/${namespace.name}/pods/${metadata.name}/status`, {
    method: 'PATCH',
    contentType: 'application/strategic-merge-patch+json',
    body: { status: { conditions: [{ type: OPEN, status }] } },
  });
}

export const job = (name: string, script: string, spec: object = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name },
  spec: {
    backoffLimit: 0,
    template: { spec: podWith({ ...running(script), readinessProbe: undefined }, { restartPolicy: 'Never' }) },
    ...spec,
  },
});

/** Waits for the workload to have exactly one pod. */
export const podOf = (namespace: Namespace, name: string) =>
  eventually(async () => {
    const pods = (await namespace.list('pods', `--selector=app=${name}`)).filter(
      ({ metadata }) => !metadata.deletionTimestamp,
    );
    if (pods.length !== 1) throw new Error(`${name} has ${pods.length} pods`);
    return pods[0];
  });

/** Waits until status says this of a Job that is still running. */
export async function saysMeanwhile(chart, pattern: RegExp) {
  const status = await chart.until(`say ${pattern}`, (each) => pattern.test(condition(each, 'Ready').message));
  if (status.status !== 'Running') throw new Error(`It is ${status.status}: ${condition(status, 'Ready').message}`);
  return status;
}
