/** Objects for the `verbatim` fixture, which holds whatever it is given. */
import { IMAGES } from './environment.js';
import type { startGate } from './gate.js';
import type { Namespace } from './namespace.js';

/** The fields of a spec whose release holds these objects. */
export const holding = (...objects: object[]) => ({ chart: 'verbatim', valuesContent: JSON.stringify({ objects }) });

export const configMap = (name: string, data: object = {}, more: object = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data,
  ...more,
});

/** Helm renders this, and the API server refuses it: the cheapest way to a failed revision that is retried. */
export const refused = (name: string) => configMap(`${name}-refused`, { 'not a key': '' });

/** It is never bound, so its chart needs `wait: false`. */
export const claim = (name: string) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name },
  spec: { accessModes: ['ReadWriteOnce'], storageClassName: '', resources: { requests: { storage: '1Mi' } } },
});

const podRunning = (script: string) => ({
  terminationGracePeriodSeconds: 1,
  automountServiceAccountToken: false,
  containers: [{ name: 'main', image: IMAGES.job, command: ['node', '--eval', script] }],
});

/** With no script it has no pods. A pod is never ready, so that not even one that crashes is for a moment. */
export function deployment(name: string, { app = name, script = '' } = {}) {
  const pod = podRunning(script);
  const containers = pod.containers.map((each) => ({ ...each, readinessProbe: { tcpSocket: { port: 1 } } }));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: {
      replicas: script ? 1 : 0,
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: { ...pod, containers } },
    },
  };
}

/** The same, with these fields in its container. */
export function deploymentWith(name: string, fields: object) {
  const object = deployment(name);
  Object.assign(object.spec.template.spec.containers[0], fields);
  return object;
}

/** A workload with one pod, which is ready and does nothing. Another `text` rolls it out again. */
export function idling(kind: string, name: string, text: string) {
  const containers = [{ name: 'main', image: IMAGES.pause, imagePullPolicy: 'Never' }];
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: {
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name, text } }, spec: { containers } },
    },
  };
}

export const service = (name: string, port = 80) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { ports: [{ name: 'http', port }] },
});

export const hook = (name: string, event: string, script: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: `${name}-hook`, annotations: { 'helm.sh/hook': event } },
  spec: { ...podRunning(script), restartPolicy: 'Never' },
});

export function gatedHook(name: string, event: string, gate: Awaited<ReturnType<typeof startGate>>) {
  const { url } = JSON.parse(gate.spec.valuesContent).gate;
  return hook(name, event, `http.get('${url}', () => process.exit())`);
}

export const uidOf = async (namespace: Namespace, kind: string, name: string) =>
  (await namespace.get(kind, name)).metadata.uid;
