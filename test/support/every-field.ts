/** HelmCharts that become Ready, and that between them set the fields that no state of a chart needs. */
import { applySecret, deployed } from './access.js';
import { CHECKED, checkOnce } from './attempts.js';
import { selfSignedCertificate } from './certificate.js';
import { base64, basic, packageEcho, serveCharts } from './chart-server.js';
import { run } from './command.js';
import { IMAGES, inCheckout } from './environment.js';
import { gitRepository, overHttp } from './git.js';
import type { Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { inline } from './own-chart.js';
import { startRegistry } from './registry.js';
import { startS3 } from './s3.js';
import { scratchDirectory } from './scratch.js';
import { pgpKey } from './signing.js';
import { ageKey } from './sops.js';
import { helmChartConfig, together, valuesConfigMap, valuesSecret } from './values-objects.js';
import { configMap, deployment, hook } from './verbatim.js';

const login = { username: 'reader', password: 'marker-6a1e' };

async function install(namespace: Namespace, name: string, spec: Spec) {
  const chart = await namespace.applyChart(name, spec);
  await deployed(chart);
  return chart;
}

/** What `withValues` renders: each way to give a value sets a key of its own. */
export const LAYERED_VALUES = {
  valuesContent: 1,
  values: 2,
  valuesTemplate: 'prod',
  valuesFrom: 4,
  encrypted: 'marker-07d2',
  unwatched: 6,
  overlayContent: 7,
  overlayValues: 8,
  overlaySecret: 9,
  set: 10,
  setString: '11',
};

/** The controller's values that these charts need. */
export const settingsFor = (namespace: Namespace) => ({
  clusterVariables: { env: 'prod' },
  limits: { privilegedNamespaces: [namespace.name] },
});

/** Takes values from everywhere, and its chart from a repository that wants a login and has a private CA. */
export async function withValues(namespace: Namespace, name: string) {
  const [tls, key] = [await selfSignedCertificate(), ageKey()];
  const { url } = await serveCharts(await packageEcho('1.0.0'), { tls, authorization: basic(login) });
  await namespace.apply(
    together(
      configMap('ca', { 'ca.crt': tls.cert }),
      valuesConfigMap('shared', { 'more.yaml': 'valuesFrom: 4' }),
      valuesSecret('encrypted', await key.encrypt(`encrypted: ${LAYERED_VALUES.encrypted}\n`)),
      valuesSecret('unwatched', 'unwatched: 6'),
      valuesSecret('overlay', { 'more.yaml': 'overlaySecret: 9' }),
      valuesSecret('age', { key: key.file }),
      helmChartConfig(name, {
        valuesContent: 'overlayContent: 7',
        values: { overlayValues: 8 },
        valuesSecrets: [{ name: 'overlay', keys: ['more.yaml'], ignoreUpdates: false }],
        failurePolicy: 'abort',
        serverSide: 'auto',
        forceConflicts: true,
      }),
    ),
  );
  return install(namespace, name, {
    repo: url,
    version: '1.0.0',
    authSecret: await applySecret(namespace, 'login', login),
    authPassCredentials: true,
    repoCA: tls.cert,
    repoCAConfigMap: { name: 'ca' },
    valuesContent: 'valuesContent: 1',
    values: { values: 2 },
    valuesTemplate: { valuesTemplate: '{{cluster.env}}' },
    valuesFrom: [
      { kind: 'ConfigMap', name: 'shared', key: 'more.yaml' },
      { kind: 'Secret', name: 'absent', optional: true },
    ],
    valuesSecrets: [{ name: 'encrypted' }, { name: 'unwatched', keys: ['values.yaml'], ignoreUpdates: true }],
    decryption: { secretName: 'age' },
    set: { set: 10 },
    setString: { setString: '11' },
    ignoreWhen: '{{ne cluster.env "prod"}}',
  });
}

/** Shapes its Job's pod, takes its chart from a registry, and keeps its release in ConfigMaps of `target`. */
export async function withJobSettings(namespace: Namespace, name: string, target: Namespace) {
  const { plainHost } = await startRegistry(login, '1.0.0');
  const auths = { [plainHost]: { auth: base64(`${login.username}:${login.password}`) } };
  const onLinux = { matchExpressions: [{ key: 'kubernetes.io/os', operator: 'In', values: ['linux'] }] };
  await namespace.applyOwned({
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: namespace.name },
    value: 7,
    preemptionPolicy: 'Never',
  });
  return install(namespace, name, {
    repo: `oci://${plainHost}/charts`,
    plainHTTP: true,
    dockerRegistrySecret: await applySecret(namespace, 'docker', { '.dockerconfigjson': JSON.stringify({ auths }) }),
    targetNamespace: target.name,
    createNamespace: false,
    releaseName: 'elsewhere',
    driver: 'configmap',
    helmVersion: 'v4',
    serviceAccountName: 'helm-runner',
    podSecurityContext: { runAsGroup: 2000 },
    securityContext: { runAsUser: 1000 },
    job: {
      labels: { team: 'platform' },
      annotations: { 'example.test/note': 'hello' },
      resources: { requests: { memory: '64Mi' }, limits: { memory: '512Mi' } },
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      tolerations: [{ key: 'example.test/chart', operator: 'Exists' }],
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onLinux] } } },
      priorityClassName: namespace.name,
      imagePullSecrets: [{ name: 'pull' }],
      imagePullPolicy: 'Never',
      env: [
        { name: 'TEXT', value: 'text' },
        { name: 'HERE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      ],
    },
  });
}

/** Takes its chart from a bucket, on the host's network. Its keys keep the SDK from asking any other server. */
export async function withBucket(namespace: Namespace, name: string, dependency: string) {
  const keys = { AWS_ACCESS_KEY_ID: login.username, AWS_SECRET_ACCESS_KEY: login.password };
  const { tlsEndpoint } = await startS3(keys, await packageEcho('1.0.0'));
  return install(namespace, name, {
    repo: 's3://charts/stable',
    s3: { endpoint: tlsEndpoint, region: 'eu-west-1' },
    authSecret: await applySecret(namespace, 's3-keys', keys),
    insecureSkipTLSVerify: true,
    bootstrap: true,
    dependsOn: [{ name: dependency, namespace: namespace.name }],
    deletionProtection: true,
  });
}

/** Carries its chart, sets how Helm applies it, and has been tested and checked for drift. */
export async function withOptions(namespace: Namespace, name: string) {
  const chart = await install(namespace, name, {
    ...(await inline({
      'templates/map.yaml': configMap(name, { free: 'chart' }),
      'templates/test.yaml': hook(name, 'test', '0'),
    })),
    test: true,
    timeout: '4m',
    wait: true,
    waitStrategy: 'legacy',
    backOffLimit: 2,
    maxHistory: 5,
    takeOwnership: true,
    overrideManagers: ['kubectl-client-side-apply'],
    serverSide: true,
    forceConflicts: true,
    crdPolicy: 'Update',
    deletionPolicy: 'Uninstall',
    ...CHECKED,
    driftPolicy: 'Correct',
    driftIgnore: [{ kind: 'ConfigMap', name, paths: ['/data/free'] }],
  });
  await checkOnce(chart);
  return chart;
}

export const withPlainHelm = (namespace: Namespace, name: string) =>
  install(namespace, name, { jobImage: IMAGES.plainHelm4 });

/** What `withGitAndPatches` renders: each way to give a value that came with format 2 sets a key of its own. */
export const GIT_VALUES = { file: 'from a file', base: 'from below', path: 'from a path' };

export const PATCHED_IMAGE = `localhost/patched:2@sha256:${'0'.repeat(64)}`;

/** Takes its chart from Git, and sets the other fields that came with format 2, but for `verify`. */
export async function withGitAndPatches(namespace: Namespace, name: string) {
  const repository = await gitRepository();
  const marks = { labels: { patch: 'yes' }, annotations: { patch: 'yes' } };
  const tree = {
    'Chart.yaml': { apiVersion: 'v2', name: 'own', version: '1.0.0' },
    'more.yaml': { file: GIT_VALUES.file },
    'templates/map.yaml': configMap(name, { free: 'chart', values: '{{ toJson .Values | b64enc }}' }),
    'templates/workload.yaml': { ...deployment(name), metadata: { name, namespace: namespace.name, ...marks } },
  };
  await repository.commit(tree, 'v1.0.0');
  await namespace.apply(
    valuesConfigMap('layers', { 'values.yaml': `base: ${GIT_VALUES.base}`, text: GIT_VALUES.path }),
  );
  const patch = {
    patch: JSON.stringify([{ op: 'add', path: '/spec/minReadySeconds', value: 1 }]),
    target: {
      group: 'apps',
      version: 'v1',
      kind: 'Deployment',
      name,
      namespace: namespace.name,
      labelSelector: 'patch=yes',
      annotationSelector: 'patch=yes',
    },
  };
  const [newName, newTag, digest] = /(.*?):(.*?)@(.*)/.exec(PATCHED_IMAGE).slice(1);
  return install(namespace, name, {
    chart: undefined,
    repo: undefined,
    git: { url: await overHttp(repository), ref: '1.x' },
    valuesFiles: ['more.yaml'],
    valuesFrom: [
      { kind: 'ConfigMap', name: 'layers', base: true },
      { kind: 'ConfigMap', name: 'layers', key: 'text', targetPath: 'path' },
    ],
    postRenderers: [
      { kustomize: { patches: [patch], images: [{ name: IMAGES.job.split(':')[0], newName, newTag, digest }] } },
    ],
    commonMetadata: { labels: { team: 'web' }, annotations: { 'example.test/note': 'hello' } },
    driftIgnore: [{ kind: 'ConfigMap', name, paths: ['/data/free'], keepOnUpgrade: true }],
    cleanupOnFail: true,
    disableHooks: true,
    forceReplace: true,
    skipSchemaValidation: true,
    waitForJobs: true,
    // This one is always open.
    windows: [{ start: '0 * * * *', duration: '2h', timeZone: 'Europe/Berlin' }],
  });
}

/** Takes its chart only with a signature. */
export async function withSignature(namespace: Namespace, name: string) {
  const [key, directory] = [await pgpKey(), scratchDirectory()];
  await run('helm', ['package', inCheckout('test/fixtures/charts/echo'), `--destination=${directory}`, ...key.flags]);
  await run('helm', ['repo', 'index', directory]);
  const { url } = await serveCharts(directory);
  const secret = await applySecret(namespace, 'signers', key.entries);
  return install(namespace, name, { repo: url, verify: { provider: 'pgp', secretName: secret.name } });
}
