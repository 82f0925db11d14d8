import { expect, test } from '@jest/globals';
import { startGate } from '../support/gate.js';
import { useSandbox } from '../support/sandbox.js';
import { eventually } from '../support/wait.js';

const { namespace } = useSandbox('settings', {
  job: {
    labels: { team: 'platform', tier: 'default' },
    tolerations: [{ key: 'example.test/admin', operator: 'Exists' }],
    env: [{ name: 'FROM_ADMIN', value: 'admin' }],
    podSecurityContext: { fsGroup: 3000 },
    volumes: [{ name: 'extra', downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } }],
    volumeMounts: [{ name: 'extra', mountPath: '/extra' }],
  },
});

const onLinux = { matchExpressions: [{ key: 'kubernetes.io/os', operator: 'In', values: ['linux'] }] };

test.concurrent("the admin's defaults and a chart's own settings reach the running container", async () => {
  const gate = await startGate();
  await namespace.applyOwned({
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: namespace.name },
    value: 7,
    preemptionPolicy: 'Never',
  });
  const scheduling = {
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onLinux] } } },
    priorityClassName: namespace.name,
    imagePullSecrets: [{ name: 'registry' }],
  };
  const toleration = { key: 'example.test/chart', operator: 'Exists' };
  const chart = await namespace.applyChart('shaped', {
    ...gate.spec,
    podSecurityContext: { runAsGroup: 2000 },
    securityContext: { runAsUser: 1000 },
    job: {
      ...scheduling,
      labels: { tier: 'own' },
      annotations: { 'example.test/note': 'hello' },
      tolerations: [toleration],
      resources: { requests: { memory: '64Mi' }, limits: { memory: '512Mi' } },
      imagePullPolicy: 'Never',
      env: [
        { name: 'TEXT', value: '$(FROM_ADMIN) $$(FROM_ADMIN) $$' },
        { name: 'HERE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      ],
    },
  });
  await gate.reached();

  const [pod] = await chart.labelled('pods');
  expect(pod.metadata).toMatchObject({
    labels: { team: 'platform', tier: 'own', 'sidecar.istio.io/inject': 'false' },
    annotations: { 'example.test/note': 'hello' },
  });
  expect(pod.spec).toMatchObject({
    ...scheduling,
    priority: 7,
    tolerations: expect.arrayContaining([{ key: 'example.test/admin', operator: 'Exists' }, toleration]),
    containers: [
      {
        imagePullPolicy: 'Never',
        resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { cpu: '1', memory: '512Mi' } },
      },
    ],
  });
  const script = `JSON.stringify({
    env: process.env, user: process.getuid(), group: process.getgid(), groups: process.getgroups(),
    file: fs.readFileSync('/extra/name', 'utf8') })`;
  // The kubelet may report the container as running a moment after Helm has reached the gate.
  const inside = await eventually(() => namespace.kubectl('exec', pod.metadata.name, '--', 'node', '--print', script));
  expect(JSON.parse(inside)).toMatchObject({
    env: { FROM_ADMIN: 'admin', TEXT: '$(FROM_ADMIN) $$(FROM_ADMIN) $$', HERE: namespace.name },
    user: 1000,
    group: 2000,
    groups: expect.arrayContaining([3000]),
    file: pod.metadata.name,
  });

  gate.open();
  await chart.ready();

  await chart.apply({
    job: { labels: { tier: 'other' } },
    podSecurityContext: undefined,
    securityContext: { runAsUser: 1001 },
    helmVersion: 'v3',
    driver: 'secret',
    bootstrap: false,
  });
  await chart.settled();
  expect(await chart.jobs()).toHaveLength(1);
});
