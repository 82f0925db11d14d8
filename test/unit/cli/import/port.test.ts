import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { specSchema } from '../../../../src/api/spec/spec.js';
import { readYaml } from '../../../../src/api/syntax/yaml.js';
import { port, TOOLS } from '../../../../src/cli/import/port.js';
import { documentsIn } from '../../../../src/cli/input/files.js';
import { isMap } from '../../../../src/cli/input/objects.js';
import { toYaml } from '../../../../src/cli/output/yaml.js';
import { REPO, SEEDED } from '../../builders.js';

/** Each file is a list of objects, or text. */
function imported(files: Record<string, object[] | string>) {
  const documents = Object.entries(files).flatMap(([name, content]) =>
    documentsIn(name, typeof content === 'string' ? content : content.map(toYaml).join('---\n')),
  );
  const results = port(documents, TOOLS);
  const texts = results.flatMap(({ draft }) => (draft ? String(draft) : []));
  const said = (kind: string) =>
    results.flatMap(({ remarks }) => remarks.filter((each) => each.kind === kind).map(({ text }) => text));
  const specs = texts.map((text) => (readYaml(text) as { spec: Record<string, unknown> }).spec);
  return { text: texts[0], specs, spec: specs[0], losses: said('Loss'), warnings: said('Warning') };
}

const source = (kind: string, spec: object, namespace = 'apps') => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name: 'charts', namespace },
  spec,
});
const repository = source('HelmRepository', { url: REPO, interval: '1h' });
const chartIn = (kind: string, more = {}) => ({
  chart: { spec: { chart: 'nginx', sourceRef: { kind, name: 'charts' }, ...more } },
});
const release = (spec: object = {}, name = 'web') => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name, namespace: 'apps' },
  spec: { interval: '10m', ...('chartRef' in spec ? {} : chartIn('HelmRepository')), ...spec },
});
const flux = (spec: object, from: object = repository) => imported({ 'a.yaml': [release(spec), from] });
const pick = (spec: object, wanted: object) => Object.fromEntries(Object.keys(wanted).map((key) => [key, spec[key]]));

test("a HelmRelease that sets nothing gets Flux's defaults", () => {
  expect(flux({})).toMatchObject({ losses: [], warnings: [] });
  expect(flux({}).spec).toEqual({
    chart: 'nginx',
    repo: REPO,
    interval: '10m',
    failurePolicy: 'abort',
    maxHistory: 5,
    takeOwnership: true,
    overrideManagers: ['helm-controller'],
  });
});

const remediation = (settings: object) => ({ upgrade: { remediation: settings } });
const both = (settings: object) => ({ install: settings, upgrade: settings });

test.each([
  [
    { targetNamespace: 'web', storageNamespace: 'web' },
    { releaseName: 'web-web', createNamespace: false },
  ],
  [
    { targetNamespace: 'apps', releaseName: 'web' },
    { releaseName: undefined, createNamespace: undefined },
  ],
  [{ targetNamespace: 'a'.repeat(50) }, { releaseName: expect.stringMatching(/^a{40}-[0-9a-f]{12}$/) }],
  [{ dependsOn: [{ name: 'db', namespace: 'data' }] }, { dependsOn: [{ name: 'db', namespace: 'data' }] }],
  [
    { suspend: true, interval: '48h', maxHistory: 0 },
    { ignore: true, interval: '24h', maxHistory: 0 },
  ],
  [{ suspend: true }, { ignore: true, deletionPolicy: 'Orphan' }],
  [{ suspend: false }, { deletionPolicy: undefined }],
  [remediation({ retries: 3 }), { failurePolicy: 'rollbackAndRetry', backOffLimit: 3 }],
  [remediation({ retries: -1 }), { failurePolicy: 'rollbackAndRetry', backOffLimit: undefined }],
  [remediation({ remediateLastFailure: true }), { failurePolicy: 'rollback', backOffLimit: undefined }],
  [remediation({ retries: 2, strategy: 'uninstall' }), { failurePolicy: 'reinstall', backOffLimit: 2 }],
  [remediation({ strategy: 'uninstall' }), { failurePolicy: 'abort' }],
  [{ install: { remediation: { retries: 4 } } }, { failurePolicy: 'retry', backOffLimit: 4 }],
  [both({ strategy: { name: 'RetryOnFailure' } }), { failurePolicy: 'retry', backOffLimit: undefined }],
  [both({ crds: 'CreateReplace' }), { crdPolicy: 'Update' }],
  [{ install: { crds: 'Skip' } }, { crdPolicy: 'Skip' }],
  [both({ disableWait: true, disableHooks: true }), { wait: false, waitForJobs: undefined, disableHooks: true }],
  [both({ disableTakeOwnership: true }), { takeOwnership: undefined }],
  [
    { upgrade: { force: true, cleanupOnFail: true } },
    { forceReplace: true, cleanupOnFail: true, overrideManagers: undefined },
  ],
  [{ upgrade: { force: true, serverSideApply: 'enabled' } }, { forceReplace: undefined, serverSide: true }],
  [
    { timeout: '2m', upgrade: { timeout: '10m' }, test: { enable: true } },
    { timeout: '10m', test: true },
  ],
  [
    {
      driftDetection: {
        mode: 'enabled',
        ignore: [
          { paths: ['/spec/replicas'], target: { kind: 'Deployment' } },
          { paths: [''], target: { name: 'a' } },
        ],
      },
    },
    { driftPolicy: 'Correct', driftIgnore: [{ kind: 'Deployment', paths: ['/spec/replicas'] }, { name: 'a' }] },
  ],
  [
    {
      valuesFrom: [
        { kind: 'ConfigMap', name: 'a' },
        { kind: 'Secret', name: 'b', valuesKey: 'c', targetPath: 'd' },
      ],
    },
    {
      valuesFrom: [
        { kind: 'ConfigMap', name: 'a', base: true },
        { kind: 'Secret', name: 'b', key: 'c', targetPath: 'd' },
      ],
    },
  ],
])("Flux's %j becomes %j", (spec, wanted) => {
  const result = flux(spec);

  expect([pick(result.spec, wanted), result.losses]).toEqual([wanted, []]);
  expect(specSchema.strict().safeParse(result.spec).error).toBeUndefined();
});

const OCI = 'oci://registry.example.test/nginx';
const inRegistry = { chartRef: { kind: 'OCIRepository', name: 'charts' } };

test.each([
  [inRegistry, source('OCIRepository', { url: OCI, ref: { tag: '1.0.0_a' } }), { chart: OCI, version: '1.0.0+a' }],
  [inRegistry, source('OCIRepository', { url: OCI }), { chart: `${OCI}:latest`, version: undefined }],
  [
    inRegistry,
    source('OCIRepository', {
      url: OCI,
      ref: { semver: '1.x' },
      secretRef: { name: 'a' },
      verify: { provider: 'cosign', secretRef: { name: 'b' } },
    }),
    { version: '1.x', dockerRegistrySecret: { name: 'a' }, verify: { provider: 'cosign', secretName: 'b' } },
  ],
  [
    chartIn('GitRepository', {
      chart: './charts/web',
      valuesFiles: ['./charts/web/values.yaml', 'charts/web/prod.yaml'],
    }),
    source('GitRepository', { url: REPO, secretRef: { name: 'a' } }),
    { git: { url: REPO, ref: 'master' }, chart: './charts/web', valuesFiles: ['prod.yaml'], authSecret: { name: 'a' } },
  ],
  [
    chartIn('GitRepository'),
    source('GitRepository', { url: REPO, ref: { branch: '1.x' } }),
    { git: { url: REPO, ref: 'refs/heads/1.x' } },
  ],
])('%j from %j has the source %j', (spec, from, wanted) => {
  const result = flux(spec, from);

  expect([pick(result.spec, wanted), result.losses]).toEqual([wanted, []]);
});

test.each([
  [{ kubeConfig: { secretRef: { name: 'a' } } }, repository, 'spec.kubeConfig: the release is in ANOTHER CLUSTER'],
  [{ upgrade: { preserveValues: true } }, repository, 'spec.upgrade.preserveValues'],
  [{ upgrade: { disableWait: '${WAIT}' } }, repository, 'spec.upgrade.disableWait'],
  [{ install: { disableHooks: true } }, repository, 'spec.install.disableHooks'],
  [{ fromTheFuture: { a: 1, b: 2 } }, repository, 'spec.fromTheFuture'],
  [{ dependsOn: [{ name: 'a', readyExpr: 'true' }] }, repository, 'spec.dependsOn[0].readyExpr'],
  [
    {},
    source('HelmRepository', { url: REPO, proxySecretRef: { name: 'a' } }),
    'HelmRepository charts: spec.proxySecretRef.name',
  ],
  [
    inRegistry,
    source('OCIRepository', { url: OCI, verify: { provider: 'cosign' } }),
    'spec.verify: only cosign with keys',
  ],
])('%j with %j is named as not ported, also in a comment', (spec, from, text) => {
  const result = flux(spec, from);

  expect(result.losses).toEqual([expect.stringContaining(text)]);
  expect(result.text).toContain(`# Not ported: ${text}`);
});

test.each([
  [{ targetNamespace: 'web' }, repository, 'kubectl get secrets -n apps -l owner=helm,name=web-web'],
  [inRegistry, source('OCIRepository', { url: OCI }), 'OCI digest'],
])('the handover of %j is not clean', (spec, from, text) =>
  expect(flux(spec, from).warnings).toEqual([expect.stringContaining(text)]),
);

test('of several sources with one name, the nearest counts, and a tie is refused', () => {
  const at = (url: string) => [source('HelmRepository', { url })];
  const tree = { 'a/x/web.yaml': [release()], 'b/s.yaml': at('https://b.test'), 'c/s.yaml': at('https://c.test') };

  expect(imported({ ...tree, 'a/s.yaml': at('https://a.test') }).spec.repo).toBe('https://a.test');
  expect(imported(tree).losses).toEqual([expect.stringContaining('both at b/s.yaml:1 and at c/s.yaml:1')]);
  expect(imported({ 'a.yaml': [release(), source('HelmRepository', { url: REPO }, 'other')] }).losses).toEqual([
    'its source, HelmRepository apps/charts, was not found',
  ]);
});

const WRITTEN = `# About the release
---
# yaml-language-server: $schema=helmrelease.json
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: &app web
  namespace: apps
spec:
  chart:
    spec:
      # renovate: datasource=helm
      version: 1.2.3 # pinned
      chart: nginx
      sourceRef: {kind: HelmRepository, name: charts}
  install: &both
    # On a setting of another name
    disableWait: true
  upgrade:
    <<: *both
  values:
    # The name
    name: *app
    host: web.\${DOMAIN}
    mode: 0755
    version: 1.10
    id: 12345678901234567890
    port: &port 80
    probe: {port: *port}
`;

test('comments, variables and the spelling of values stay as they were written', () => {
  const { text, spec, losses } = imported({ 'a.yaml': WRITTEN, 'b.yaml': [repository], 'c.yaml': 'not: [yaml' });

  expect([losses, spec.wait]).toEqual([[], false]);
  expect(text).toContain('  # renovate: datasource=helm\n  version: "1.2.3" # pinned\n');
  expect(text).toContain(
    WRITTEN.slice(WRITTEN.indexOf('  values:')).replace('*app', 'web').replace('{port: *port}', '{ port: *port }'),
  );
  expect(text.match(/^# .*/gm)).toEqual(['# About the release']);
  expect(text).toContain('  # On a setting of another name\n  wait: false\n');
});

/** Merges two sources of values as Helm does. */
function layered(below: unknown, above: unknown): unknown {
  if (!isMap(below) || !isMap(above)) return above;
  const entries = Object.entries(above).map(([key, value]) => [
    key,
    Object.hasOwn(below, key) ? layered(below[key], value) : value,
  ]);
  return Object.fromEntries([...Object.entries(below), ...entries]);
}

test('any values mean the same after the import, even to an apply that drops nulls', () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1 }), (given) => {
      const values = readYaml(toYaml(given));
      const { spec } = flux({ values });
      expect(layered(readYaml((spec.valuesContent as string) ?? '{}'), spec.values ?? {})).toEqual(values);
      expect(JSON.stringify(spec.values ?? {}, (_, value) => (typeof value === 'string' ? '' : value))).not.toContain(
        '":null',
      );
    }),
    SEEDED,
  );
});

const application = (helm: object, more: object = {}, finalizers = ['resources-finalizer.argocd.argoproj.io']) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'web', namespace: 'argocd', finalizers },
  spec: {
    project: 'default',
    source: { repoURL: REPO, chart: 'nginx', targetRevision: '1.2.3', helm },
    destination: { server: 'https://kubernetes.default.svc', namespace: 'apps' },
    syncPolicy: { automated: { prune: true, selfHeal: true } },
    ...more,
  },
});
const syncing = (...syncOptions: string[]) => ({ syncPolicy: { syncOptions } });
const parameters = Object.entries({ a: '1', b: 'True', c: 'null', d: '007', e: 'x,y', f: '{1,y}' }).map(
  ([name, value]) => ({ name, value }),
);

test.each([
  [
    application({}),
    {
      version: '1.2.3',
      targetNamespace: 'apps',
      createNamespace: false,
      driftPolicy: 'Correct',
      crdPolicy: 'Update',
      deletionPolicy: 'Uninstall',
    },
  ],
  [
    application({}, syncing('CreateNamespace=true'), []),
    { approval: 'Manual', createNamespace: undefined, deletionPolicy: 'Orphan' },
  ],
  [application({}, syncing('Replace=true')), { forceReplace: true, overrideManagers: undefined }],
  [
    application({ releaseName: 'other', skipCrds: true, values: 'a: 1' }),
    { releaseName: 'other', crdPolicy: 'Skip', valuesContent: 'a: 1' },
  ],
  [application({ values: 'a: 1', valuesObject: { b: 2 } }), { valuesContent: undefined, values: { b: 2 } }],
  [
    application({ parameters: [...parameters, { name: 'g', value: '1', forceString: true }] }),
    { set: { a: 1, b: true, c: 'null', d: '007', e: 'x,y', f: [1, 'y'] }, setString: { g: '1' } },
  ],
  [
    application({}, { source: { repoURL: 'registry.example.test/charts', chart: 'a' } }),
    { repo: 'oci://registry.example.test/charts' },
  ],
  [
    application({}, { source: { repoURL: 'oci://registry.example.test/app', chart: 'app' } }),
    { chart: 'oci://registry.example.test/app', repo: undefined },
  ],
  [application({ parameters: [{ name: 'a', value: 'pa$word, pa$$word' }] }), { set: { a: 'pa, pa$word' } }],
  [
    application({}, { source: { repoURL: REPO, path: 'web', helm: { valueFiles: ['../env/prod.yaml'] } } }),
    { valuesFiles: ['../env/prod.yaml'] },
  ],
  [
    application(
      {},
      {
        source: { repoURL: REPO, path: 'web', targetRevision: 'HEAD', helm: { valueFiles: ['a.yaml', '/web/b.yaml'] } },
      },
    ),
    { git: { url: REPO }, chart: 'web', valuesFiles: ['a.yaml', 'b.yaml'] },
  ],
  [
    application(
      {},
      {
        ...syncing('RespectIgnoreDifferences=true'),
        ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/a'] }],
      },
    ),
    { driftIgnore: [{ kind: 'Deployment', paths: ['/a'], keepOnUpgrade: true }] },
  ],
])('the Application %# has %j', (object, wanted) => {
  const result = imported({ 'a.yaml': [object] });

  expect([pick(result.spec, wanted), result.losses]).toEqual([wanted, []]);
  expect(specSchema.strict().safeParse(result.spec).error).toBeUndefined();
});

test.each([
  [application({}, { destination: { name: 'edge', namespace: 'a' } }), 'ANOTHER CLUSTER'],
  [application({}, { syncPolicy: { automated: {} } }), 'prune: Helm deletes'],
  [application({}, syncing('Prune=false')), 'nothing like Prune=false'],
  [application({ valueFiles: ['../a.yaml'] }), 'valueFiles[0]: it is not a file in the chart'],
  [application({ fileParameters: [{ name: 'a' }] }), 'fileParameters'],
  [
    { ...application({}), kind: 'ApplicationSet', spec: { template: application({}) } },
    'only Argo CD can run its generators',
  ],
])('the Application %# loses "%s"', (object, text) =>
  expect(imported({ 'a.yaml': [object] }).losses).toEqual([expect.stringContaining(text)]),
);

test('an Application of plain manifests is passed over', () => {
  const source = { repoURL: REPO, path: 'web', kustomize: { namePrefix: 'a' } };

  expect(imported({ 'a.yaml': [application({}, { source })] })).toMatchObject({ specs: [], losses: [], warnings: [] });
});

test("a k3s HelmChart keeps k3s's defaults, and its reading of `set`", () => {
  const set = { a: 'TRUE', b: '1', c: 2, d: String.raw`x\,y`, e: '{x,y}' };
  const spec = { chart: 'nginx', repo: REPO, version: '1.2.3', set, jobImage: 'klipper' };
  const result = imported({
    'a.yaml': [{ apiVersion: 'helm.cattle.io/v1', kind: 'HelmChart', metadata: { name: 'web' }, spec }],
  });

  expect(result.spec).toEqual({
    ...spec,
    jobImage: undefined,
    set: { a: true, b: '1', c: 2, d: 'x,y', e: ['x,y'] },
    ...{ wait: false, createNamespace: false, backOffLimit: 1000, failurePolicy: 'reinstall' },
  });
  expect([result.losses, result.warnings]).toEqual([
    [expect.stringContaining('jobImage')],
    [expect.stringContaining('`reinstall`, uninstalls the release after a failed upgrade')],
  ]);
});

test('an encrypted release gives no HelmChart, which would deploy its ciphertext', () => {
  const encrypted = { ...release({ values: { password: 'ENC[x]' } }), sops: { mac: 'ENC[y]' } };
  const { specs, losses } = imported({ 'a.yaml': [encrypted, repository] });
  expect([specs, losses]).toEqual([[], [expect.stringContaining('sops decrypt')]]);
});

test('two releases of one name each say where the other is', () => {
  const { warnings } = imported({ 'prod/a.yaml': [release(), repository], 'stage/a.yaml': [release(), repository] });
  expect(warnings).toEqual(['stage', 'prod'].map((other) => expect.stringContaining(`and ${other}/a.yaml:1 has`)));
});

test("an Application's range over tags stays, and its parent's label and a rule that would widen do not", () => {
  const application = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'web', labels: { 'app.kubernetes.io/instance': 'root' } },
    spec: {
      source: { repoURL: 'https://git.test/a', path: 'web', targetRevision: '*', helm: {} },
      ignoreDifferences: [{ group: 'apps', kind: '*', jsonPointers: ['/spec'] }],
    },
  };
  const { text, spec, losses } = imported({ 'a.yaml': [application] });
  expect(spec.git).toMatchObject({ ref: '*' });
  expect(text).not.toContain('root');
  expect(losses).toEqual([expect.stringContaining('ignoreDifferences[0].group')]);
});
