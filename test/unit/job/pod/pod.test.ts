import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { JobDefaults } from '../../../../src/api/spec/job.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { digestsOf } from '../../../../src/job/inputs.js';
import { manifestsFor } from '../../../../src/job/manifests.js';
import { aChart, aCommand, anAttempt, defaults, SEEDED, unrelated } from '../../builders.js';

function made(spec: Partial<Spec>, jobDefaults: JobDefaults = {}, bootstrapApiServer = '') {
  const chart = aChart(spec);
  // The limits on what a chart may ask are not under test, so the command is that of a plain chart.
  const { job } = manifestsFor(chart, anAttempt(chart), aCommand(aChart()), {
    ...defaults,
    jobDefaults,
    bootstrapApiServer,
  });
  const { metadata, spec: pod } = job.spec!.template;
  const helm = pod!.containers[0]!;
  const valuesOf = (variable: string) => helm.env!.filter(({ name }) => name === variable).map(({ value }) => value);
  return { metadata: metadata!, pod: pod!, helm, valuesOf };
}

test.each(['labels', 'annotations', 'nodeSelector'] as const)("%s are merged by key, and the chart's win", (field) => {
  const { metadata, pod } = made({ job: { [field]: { a: 'chart' } } }, { [field]: { a: 'admin', b: 'admin' } });
  expect({ ...metadata, ...pod }[field]).toMatchObject({ a: 'chart', b: 'admin' });
});

test('tolerations and pull secrets are joined', () => {
  const of = (name: string) => ({ tolerations: [{ key: name }], imagePullSecrets: [{ name }] });
  expect(made({ job: of('chart') }, of('admin')).pod).toMatchObject({
    tolerations: [{ key: 'admin' }, { key: 'chart' }],
    imagePullSecrets: [{ name: 'admin' }, { name: 'chart' }],
  });
});

test('affinity is replaced as a whole, and what the chart leaves out is inherited', () => {
  const { pod } = made(
    { job: { affinity: { podAffinity: {} } } },
    { affinity: { nodeAffinity: {} }, priorityClassName: 'low' },
  );
  expect([pod.affinity, pod.priorityClassName]).toEqual([{ podAffinity: {} }, 'low']);
});

test('sidecar injection is off until somebody turns it on', () => {
  const inject = 'sidecar.istio.io/inject';
  expect(made({}).metadata.labels?.[inject]).toBe('false');
  expect(made({}, { labels: { [inject]: 'true' } }).metadata.labels?.[inject]).toBe('true');
});

test('a chart cannot change the labels by which the controller finds its pod', () => {
  const own = made({}).metadata.labels!;
  const labels = Object.fromEntries(
    Object.keys(own).flatMap((key) => (key.startsWith('helm.') ? [[key, 'other']] : [])),
  );
  expect(labels).not.toEqual({});
  expect(made({ job: { labels } }).metadata.labels).toEqual(own);
});

test.each([
  ['by default', undefined, { cpu: '50m', memory: '128Mi' }, { cpu: '1', memory: '1Gi' }],
  ['a limit drops the default request', { limits: { memory: '64Mi' } }, { cpu: '50m' }, { cpu: '1', memory: '64Mi' }],
  ['a request drops the default limit', { requests: { cpu: 2 } }, { cpu: 2, memory: '128Mi' }, { memory: '1Gi' }],
])('resources: %s', (_, resources, requests, limits) => {
  expect(made({ job: { resources } }).helm.resources).toEqual({ requests, limits });
  expect(made({}, { resources }).helm.resources).toEqual({ requests, limits });
});

test('a security context changes only the fields that it names', () => {
  const { pod, helm } = made(
    { podSecurityContext: { runAsUser: 1000 }, securityContext: { readOnlyRootFilesystem: false } },
    { podSecurityContext: { runAsUser: 2000, fsGroup: 3000 } },
  );
  expect(pod.securityContext).toEqual({ ...made({}).pod.securityContext, runAsUser: 1000, fsGroup: 3000 });
  expect(helm.securityContext).toEqual({ ...made({}).helm.securityContext, readOnlyRootFilesystem: false });
});

test.each([
  [{ runAsUser: 0 }, { runAsNonRoot: false }],
  [{ runAsUser: 0, runAsNonRoot: true }, { runAsNonRoot: true }],
  [{ privileged: true }, { allowPrivilegeEscalation: true }],
])('securityContext %j comes with %j', (securityContext, implied) =>
  expect(made({ securityContext }).helm.securityContext).toMatchObject(implied),
);

test("each variable appears once: the chart's beats the admin's, and the controller's beats both", () => {
  const env = (value: string) => ['A', 'HELM_DRIVER'].map((name) => ({ name, value }));
  const { valuesOf } = made({ job: { env: env('chart') } }, { env: env('admin') });
  expect([valuesOf('A'), valuesOf('HELM_DRIVER')]).toEqual([['chart'], ['secret']]);
});

test("any value in job.env survives the kubelet's expansion", () => {
  const expand = (text = '') => text.replace(/\$\$|\$\(A\)/g, (match) => (match === '$$' ? '$' : 'expanded'));
  const property = fc.property(fc.string({ unit: fc.constantFrom('$', '(A)', '&', 'a') }), (value) => {
    expect(
      made({ job: { env: [{ name: 'B', value }] } })
        .valuesOf('B')
        .map(expand),
    ).toEqual([value]);
  });
  fc.assert(property, SEEDED);
});

test("the admin's volumes are added to the controller's", () => {
  const { pod, helm } = made({}, { volumes: [{ name: 'ca' }], volumeMounts: [{ name: 'ca', mountPath: '/ca' }] });
  expect(pod.volumes).toMatchObject([{ name: 'tmp' }, { name: 'pod' }, { name: 'ca' }]);
  expect(helm.volumeMounts).toMatchObject([{ mountPath: '/tmp' }, { mountPath: '/pod' }, { mountPath: '/ca' }]);
});

test.each([
  ['', [], []],
  ['api.example.test:6443', ['api.example.test'], ['6443']],
  ['[fd00::1]:443', ['fd00::1'], ['443']],
])('bootstrap with the API server at "%s" runs on the network of a node that is not ready', (address, host, port) => {
  const { pod, valuesOf } = made({ bootstrap: true }, {}, address);
  expect(pod).toMatchObject({ hostNetwork: true, dnsPolicy: 'Default' });
  expect(pod.tolerations).toContainEqual({ key: 'node.kubernetes.io/not-ready', operator: 'Exists' });
  expect([valuesOf('KUBERNETES_SERVICE_HOST'), valuesOf('KUBERNETES_SERVICE_PORT')]).toEqual([host, port]);
});

test('a pod without bootstrap gets none of that', () => {
  const { pod, valuesOf } = made({}, {}, 'api.example.test:6443');
  expect([pod.hostNetwork, pod.tolerations, valuesOf('KUBERNETES_SERVICE_HOST')]).toEqual([undefined, [], []]);
});

test.each<Partial<Spec>>([
  { job: { env: [{ name: 'A', value: 'a' }] } },
  { podSecurityContext: { fsGroup: 1 } },
  { securityContext: { runAsUser: 1 } },
  { serviceAccountName: 'other' },
  { bootstrap: true },
  { driver: 'secret' },
  { helmVersion: 'v3' },
])('%j is no cause for an upgrade', (spec) => {
  const digestOf = (each: Partial<Spec>) => digestsOf(aChart(each), unrelated, undefined).digest;
  expect(digestOf(spec)).toBe(digestOf({}));
});
