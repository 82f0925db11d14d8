/** What takes the Job's real pod: the programs in the job image, the images built on it, and the pod's network. */
import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { base64, packageEcho, serveCharts, withLogin } from '../support/chart-server.js';
import { kubectl } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { gitRepository, overSsh } from '../support/git.js';
import { extendJobImage } from '../support/image.js';
import { expectNowhere, newPassword } from '../support/leaks.js';
import { startRegistry } from '../support/registry.js';
import { useSandbox } from '../support/sandbox.js';
import { cosignKey } from '../support/signing.js';
import { ageKey } from '../support/sops.js';
import { together, valuesSecret } from '../support/values-objects.js';
import { configMap } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';

const { namespace, controller } = useSandbox('image');

const MARKER = 'marker-7c2e51';
const login = { username: 'puller', password: 'marker-71f0' };
const key = ageKey();
const charts = await packageEcho('0.1.0', '1.2.3');
const archive = 'echo-0.1.0.tgz';

const apply = (name, spec) => applyOnce(namespace, name, spec);

test.concurrent("%{KUBERNETES_API}% is the API server, trusted by the cluster's CA", async () => {
  // k3s's API server gives its charts to anyone. This one does so from a pod.
  const content = base64(await readFile(`${charts}/${archive}`));
  const script = `http.createServer((_, response) => response.end(Buffer.from('${content}', 'base64'))).listen(8080)`;
  const containers = [{ name: 'main', image: IMAGES.job, command: ['node', '--eval', script] }];
  const spec = { containers, terminationGracePeriodSeconds: 1 };
  await namespace.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'static' }, spec });
  await namespace.kubectl(
    'create',
    'role',
    'static',
    '--verb=get',
    '--resource=pods/proxy',
    '--resource-name=static:8080',
  );
  await namespace.kubectl('create', 'rolebinding', 'static', '--role=static', '--user=system:anonymous');
  const path = `/api/v1/namespaces/${namespace.name}/pods/static:8080/proxy/${archive}`;
  await eventually(() => kubectl(['get', '--raw', path]));

  await deployed(await apply('api', { chart: `https://%{KUBERNETES_API}%${path}`, repo: undefined }));
});

test.concurrent('a scheme that Helm lacks is named, and examples/plugin-image serves it', async () => {
  const { url } = await serveCharts(charts, { authorization: `Bearer ${MARKER}` });
  const authSecret = await applySecret(namespace, 'token', { username: 'unused', password: MARKER });
  const chart = await apply('plugin', { repo: `bearer+${url}`, authSecret });
  expect((await chart.reaches('SourceUnavailable')).message).toContain('bearer+http');

  await chart.apply({ jobImage: await extendJobImage('plugin-image', 'examples/plugin-image') });
  expect(await deployed(chart)).toMatchObject({ chartVersion: '1.2.3' });
});

test.concurrent('a credential helper in the image gives the login, and one that is missing is named', async () => {
  const registry = await startRegistry(login, '1.0.0');
  const credHelpers = { [registry.host.replace(/^\d+/, '*')]: 'from-env' };
  const chart = await applyOnce(namespace, 'helper', {
    repo: `oci://${registry.host}/charts`,
    version: '1.0.0',
    repoCA: registry.ca,
    dockerRegistrySecret: await applySecret(namespace, 'helper', {
      '.dockerconfigjson': JSON.stringify({ credHelpers }),
    }),
    job: {
      env: [{ name: 'HELPER_ANSWER', value: JSON.stringify({ Username: login.username, Secret: login.password }) }],
    },
  });
  expect((await chart.reaches('Unsupported')).message).toContain('docker-credential-from-env');

  await chart.apply({
    jobImage: await extendJobImage(
      'credential-helper',
      'test/fixtures/images/credential-helper',
      'examples/cloud-identity/Dockerfile',
    ),
  });
  await deployed(chart);
});

test.concurrent('SOPS is decrypted in valuesContent and in a Secret, and neither is changed', async () => {
  const [password, token] = [newPassword(), newPassword()];
  const valuesContent = await key.encrypt(`password: "${password}"\nport: 5432\n`);
  const source = valuesSecret('sops', await key.encrypt(JSON.stringify({ token }), 'json'));
  const { items } = await namespace.apply(together(source, valuesSecret('sops-keys', { 'keys.txt': key.file })));
  const chart = await namespace.installChart('sops', {
    chart: 'leaky',
    valuesContent,
    valuesSecrets: [{ name: 'sops' }],
    decryption: { secretName: 'sops-keys' },
  });

  expect(JSON.parse(await namespace.helm('get', 'values', 'sops', '--output=json'))).toEqual({
    password,
    port: 5432,
    token,
  });
  const [job] = await chart.jobs();
  expect(job.spec.template.spec.volumes).toContainEqual({ name: 'decrypted', emptyDir: { medium: 'Memory' } });
  await expectNowhere(chart, controller, password);
  await expectNowhere(chart, controller, key.secretKey);

  expect((await namespace.get('helmchart', 'sops')).spec.valuesContent).toBe(valuesContent);
  await chart.delete();
  expect(await Promise.all(['sops', 'sops-keys'].map((name) => namespace.get('secret', name)))).toEqual(items);
});

test.concurrent("the image's Kustomize applies a patch", async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/data/patched', value: 'yes' }]);
  const postRenderers = [{ kustomize: { patches: [{ target: { kind: 'ConfigMap' }, patch }] } }];

  await deployed(await apply('patched', { postRenderers }));
  expect((await namespace.get('configmap', 'patched')).data.patched).toBe('yes');
});

test.concurrent("the image's cosign verifies a chart", async () => {
  const [registry, signer] = await Promise.all([startRegistry(login, '1.0.0'), cosignKey()]);
  await signer.sign(`${registry.plainHost}/charts/echo@${await registry.digestOf('1.0.0')}`, login);
  const { name: secretName } = await applySecret(namespace, 'cosign', signer.entries);
  const source = { repo: withLogin(`oci://${registry.host}/charts`, login), repoCA: registry.ca, version: '1.0.0' };

  await deployed(await apply('signed', { ...source, verify: { provider: 'cosign', secretName } }));
});

test.concurrent('a HelmChart whose Job cannot start goes without an uninstall Job', async () => {
  const chart = await namespace.applyChart('unstarted', { jobImage: IMAGES.missing });
  await chart.reaches('JobBlocked');

  await chart.delete();

  expect(await chart.jobs()).toHaveLength(1);
});

test.concurrent("the image's git and ssh fetch a chart, as a user that the image does not know", async () => {
  const repository = await gitRepository();
  const commit = await repository.commit({
    'web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
    'web/templates/map.yaml': configMap('from-git'),
  });
  const { url, login } = await overSsh(repository);
  const source = {
    repo: undefined,
    chart: 'web',
    git: { url },
    authSecret: await applySecret(namespace, 'ssh', login),
  };
  const chart = await apply('ssh', { ...source, securityContext: { runAsUser: 4321 } });

  expect((await deployed(chart)).commit).toBe(commit);
  await expectNoTrace(chart, controller, login.identity.split('\n')[3]);
});
