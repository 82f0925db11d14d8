/** An image with Helm and no runner: what works with it, and what status says of the rest. */
import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { edit } from '../support/attempts.js';
import { selfSignedCertificate } from '../support/certificate.js';
import { base64, basic, packageEcho, serveCharts, withLogin } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { stalls } from '../support/every-state.js';
import { applyLeaky, expectNowhere, RENDER_ERROR } from '../support/leaks.js';
import { live } from '../support/own-repository.js';
import { startIndiscreetRegistry, startRegistry } from '../support/registry.js';
import { revisionsOf } from '../support/releases.js';
import { setRevisionStatus } from '../support/revision.js';
import { useSandbox } from '../support/sandbox.js';
import { expectSetToArrive } from '../support/set-values.js';
import { expectProvenanceToCount } from '../support/signing.js';
import { ageKey } from '../support/sops.js';
import { valuesSecret } from '../support/values-objects.js';
import { claim, configMap, deployment, holding, refused } from '../support/verbatim.js';

const { namespace, controller } = useSandbox('plain');

const MARKER = 'marker-7c2e51';
/** With all that a URL, the kubelet or a flag could misread. */
const login = { username: 'reader@example.test', password: `${MARKER} $(HOME)$$:/@#%,"` };

const puller = { username: 'puller', password: 'marker-93be04' };
const auth = base64(`${puller.username}:${puller.password}`);
const key = ageKey();

const charts = await packageEcho('0.1.0');
const tls = await selfSignedCertificate();
const open = await serveCharts(charts);
const guarded = await serveCharts(charts, { tls, authorization: basic(login) });
const archive = 'echo-0.1.0.tgz';

const apply = (name, spec) => applyOnce(namespace, name, spec);

test.concurrent('a plain Helm image says that it cannot plan, and installs nothing', async () => {
  const chart = await namespace.applyChart('planned', { approval: 'Manual', jobImage: IMAGES.plainHelm4 });

  expect((await chart.reaches('Unsupported')).message).toMatch(/spec\.approval.*runner/);
  expect(await revisionsOf(namespace, 'planned')).toEqual([]);
});

test.concurrent('with a plain Helm image, status names the fields that had no effect', async () => {
  const spec = { ...holding(configMap('no-effect')), jobImage: IMAGES.plainHelm4, failurePolicy: 'rollback' };
  const chart = await namespace.applyChart('no-effect', { ...spec, waitStrategy: 'legacy', backOffLimit: 0 });
  expect((await chart.ready()).message).toMatch(/spec.failurePolicy had no effect; spec.waitStrategy had no effect/);

  await chart.apply(holding(refused('no-effect')));
  const status = await stalls(chart);
  expect(status.nextRetryAt).toBeUndefined();
  expect(status.message).toMatch(/not a key.*spec.failurePolicy had no effect/s);
  expect(await chart.revisions()).toEqual(['deployed', 'failed']);
});

test.concurrent('a template error is quoted in status, and the chart can still be deleted', async () => {
  const chart = await namespace.applyChart('template', { chart: 'gated', jobImage: IMAGES.plainHelm4 });

  const status = await chart.reaches('RenderFailed');
  expect(status.message).toMatch(/gate\.\w+ is required/);
  expect(status.message).toContain(status.jobName);

  await chart.delete();
});

test.concurrent('a plain Helm image refuses keepOnUpgrade, and changes nothing', async () => {
  const workload = deployment('scaled');
  Object.assign(workload.spec.template.spec, { nodeSelector: { none: 'none' } });
  const holds = (state: string) => holding(workload, configMap('scaled', { state }));
  const chart = await namespace.installChart('scaled', { ...holds('1st'), wait: false, jobImage: IMAGES.plainHelm4 });
  await namespace.kubectl('scale', 'deployment/scaled', '--replicas=2');

  const driftIgnore = [{ kind: 'Deployment', name: 'scaled', paths: ['/spec/replicas'], keepOnUpgrade: true }];
  const status = await edit(chart, { ...holds('2nd'), driftIgnore });

  expect([(await namespace.get('deployment', 'scaled')).spec.replicas, await live(chart)]).toEqual([
    2,
    { state: '1st' },
  ]);
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(status.reason).toBe('Unsupported');
});

test.concurrent('a plain Helm image refuses patches, and installs nothing', async () => {
  const patch = JSON.stringify([{ op: 'add', path: '/data/patched', value: 'any' }]);
  const postRenderers = [{ kustomize: { patches: [{ target: { kind: 'ConfigMap' }, patch }] } }];
  const chart = await apply('patched', { postRenderers, jobImage: IMAGES.plainHelm3 });

  expect((await stalls(chart)).message).toContain('cannot do spec.postRenderers');
  expect(await revisionsOf(namespace, 'patched')).toEqual([]);
});

test.concurrent('a plain Helm image refuses a chart from Git, and installs nothing', async () => {
  const chart = await apply('git', {
    repo: undefined,
    chart: 'charts/web',
    git: { url: `${open.url}/web.git` },
    jobImage: IMAGES.plainHelm4,
  });

  expect((await chart.reaches('Unsupported')).message).toContain('cannot do spec.git');
  expect(await revisionsOf(namespace, 'git')).toEqual([]);
});

test.concurrent('a plain Helm image cannot look for risks, and installs nothing', async () => {
  const spec = { ...holding(claim('risky')), wait: false, approval: 'Risky', jobImage: IMAGES.plainHelm4 };
  const chart = await namespace.applyChart('risky', spec);

  expect((await chart.reaches('Unsupported')).message).toContain('cannot do spec.approval');
  expect(await revisionsOf(namespace, 'risky')).toEqual([]);
});

test.concurrent('a plain Helm image cannot clear a lock, and status says what can', async () => {
  const chart = await namespace.installChart('locked', { jobImage: IMAGES.plainHelm3 });
  await setRevisionStatus(namespace, 'locked', 1, 'pending-install');

  await chart.apply({ set: { colour: 'red' } });
  expect((await chart.reaches('ReleaseLocked')).message).toContain('This image has no runner');

  await chart.apply({ jobImage: undefined });
  await chart.ready();
});

test.concurrent('set keeps types and paths, and strings arrive byte for byte', () =>
  expectSetToArrive(namespace, IMAGES.plainHelm3),
);

test.concurrent('a login in the URL fetches the index and the archive, and leaves no trace', async () => {
  const chart = await apply('url', {
    repo: withLogin(guarded.url, login),
    repoCA: tls.cert,
    jobImage: IMAGES.plainHelm4,
  });

  await deployed(chart);
  await expectNoTrace(chart, controller, MARKER, login.password);
});

test.concurrent('a client certificate in authSecret works beside a login in the URL', async () => {
  const client = await selfSignedCertificate();
  const mutual = { ...tls, ca: client.cert, requestCert: true };
  const { url } = await serveCharts(charts, { tls: mutual, authorization: basic(login) });
  const authSecret = await applySecret(namespace, 'client', { 'tls.crt': client.cert, 'tls.key': client.key });
  const chart = await apply('client', {
    repo: withLogin(url, login),
    repoCA: tls.cert,
    authSecret,
    jobImage: IMAGES.plainHelm3,
  });

  await deployed(chart);
  await expectNoTrace(chart, controller, client.key, client.key.split('\n')[2]);
});

test.concurrent('line-wrapped chartContent installs with no chart', async () => {
  const chartContent = base64(await readFile(`${charts}/${archive}`)).replace(/.{76}/g, '$&\n');
  const spec = {
    chart: undefined,
    repo: undefined,
    chartContent,
    set: { from: 'content' },
    jobImage: IMAGES.plainHelm4,
  };
  const chart = await apply('content', spec);

  await deployed(chart);
  expect(await chart.values()).toMatchObject({ from: 'content' });
});

test.concurrent('dockerRegistrySecret installs from a registry, and the login leaves no trace', async () => {
  const registry = await startRegistry(puller, '1.0.0', '1.1.0');
  const config = JSON.stringify({ auths: { [registry.host]: { auth } } });
  const dockerRegistrySecret = await applySecret(namespace, 'registry', { '.dockerconfigjson': config });
  const source = { repo: `oci://${registry.host}/charts`, repoCA: registry.ca, dockerRegistrySecret };
  const chart = await apply('registry', { ...source, jobImage: IMAGES.plainHelm3 });

  expect((await deployed(chart)).chartVersion).toBeUndefined();
  await expectNoTrace(chart, controller, puller.password, auth);
});

test.concurrent("when a plain Helm's error quotes the login, status does not", async () => {
  const source = { repo: withLogin(`oci://${await startIndiscreetRegistry()}`, puller), plainHTTP: true };
  const chart = await apply('quoted-plain', { ...source, repoCA: undefined, jobImage: IMAGES.plainHelm4 });

  const status = await chart.reaches('SourceUnavailable');
  expect(status.message).toMatch(/we do not know .*\[redacted\]/);
  for (const form of [puller.password, auth]) expect(JSON.stringify(status)).not.toContain(form);
});

test.concurrent('a chart needs a provenance file that fits it', () =>
  expectProvenanceToCount(namespace, 'pgp', IMAGES.plainHelm4),
);

test.concurrent.each([
  ["a plain Helm image's error", 'render', 'render', IMAGES.plainHelm3, 'RenderFailed', RENDER_ERROR],
  ['a log that the kubelet cut', 'cut', 'flood', IMAGES.plainHelm3, 'HelmFailed', 'failed: [redacted]....'],
])('a Secret that is quoted in %s is redacted', async (_, name, leak, jobImage, reason, words) => {
  const { chart, password } = await applyLeaky(namespace, name, leak, { jobImage });
  expect((await chart.reaches(reason)).message).toContain(words);
  await chart.event(reason);
  await expectNowhere(chart, controller, password);
});

test.concurrent('a plain Helm image never installs ciphertext, and status says why', async () => {
  await namespace.apply(valuesSecret('plain-keys', { key: key.file }));
  const chart = await namespace.applyChart('plain-sops', {
    jobImage: IMAGES.plainHelm4,
    valuesContent: await key.encrypt('colour: red\n'),
    decryption: { secretName: 'plain-keys' },
  });
  const status = await chart.reaches('DecryptionFailed');
  expect(status.message).toContain('This image has no runner, so it cannot decrypt');
  expect(await revisionsOf(namespace, 'plain-sops')).toEqual([]);
});
