/** HelmCharts that become Ready, and that between them set the fields that no state of a chart needs. */
import { applySecret, deployed } from './access.js';
import { CHECKED, checkOnce } from './attempts.js';
import { selfSignedCertificate } from './certificate.js';
import { base64, basic, packageEcho, serveCharts } from './chart-server.js';
import { IMAGES } from './environment.js';
import type { Spec } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { inline } from './own-chart.js';
import { startRegistry } from './registry.js';
import { startS3 } from './s3.js';
import { ageKey } from './sops.js';
import { helmChartConfig, together, valuesConfigMap, valuesSecret } from './values-objects.js';
import { configMap, hook } from './verbatim.js';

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
