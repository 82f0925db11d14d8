/** Sources as the public ones really are. */
import { writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed } from '../support/access.js';
import { checkAndFollow, CHECKED, edit } from '../support/attempts.js';
import { base64, serveCharts } from '../support/chart-server.js';
import { startDockerHub } from '../support/docker-hub.js';
import { stalls } from '../support/every-state.js';
import { BOTH_HELMS } from '../support/helms.js';
import { startRegistry } from '../support/registry.js';
import { scratchDirectory } from '../support/scratch.js';
import { listen } from '../support/server.js';
import { cosignKey, pack } from '../support/signing.js';
import { useRunner } from './support/harness.js';

const login = { username: 'puller', password: 'marker-93c2' };
const registry = await startRegistry(login, '1.0.0', '1.2.0', '1.5.0', '2.0.0', '3.0.0', '4.0.0', '5.0.0', '6.0.0');
await registry.retag('1.5.0', 'v1.5.0');
await registry.retag('2.0.0', 'latest');
await registry.retag('3.0.0', '3.0');

const { namespace } = useRunner('real');

const auth = base64(`${login.username}:${login.password}`);
const dockerSecret = (name: string, host: string) =>
  applySecret(namespace, name, { '.dockerconfigjson': JSON.stringify({ auths: { [host]: { auth } } }) });
const inRegistry = async (name: string) => ({
  repo: `oci://${registry.host}/charts`,
  repoCA: registry.ca,
  authSecret: await applySecret(namespace, name, login),
});
const referenceOf = async (tag: string) => `${registry.plainHost}/charts/echo@${await registry.digestOf(tag)}`;
const verifying = async (name: string, key) => ({
  verify: { provider: 'cosign', secretName: (await applySecret(namespace, `${name}-key`, key.entries)).name },
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a range works with an index whose URLs are oci://',
  async (v, jobImage) => {
    const directory = scratchDirectory();
    const entry = (version: string) => ({
      apiVersion: 'v2',
      name: 'echo',
      version,
      urls: [`oci://${registry.host}/charts/echo:${version}`],
    });
    const entries = { echo: ['4.0.0', '1.2.0', '1.0.0'].map(entry) };
    writeFileSync(join(directory, 'index.yaml'), JSON.stringify({ apiVersion: 'v1', entries }));
    const dockerRegistrySecret = await dockerSecret(`index-${v}`, registry.host);

    const spec = {
      repo: (await serveCharts(directory)).url,
      version: '1.x',
      repoCA: registry.ca,
      dockerRegistrySecret,
      jobImage,
    };

    expect(await deployed(await applyOnce(namespace, `index-${v}`, spec))).toMatchObject({ chartVersion: '1.2.0' });
  },
);

test.concurrent.each([
  ['range', '1.x', '1.5.0'],
  ['latest', 'latest', '2.0.0'],
  ['short', '3.0', '3.0.0'],
  ['partial', '1.2', '1.2.0'],
])('in a registry, the %s version %s gives %s, and an edit keeps that', async (name, version, chartVersion) => {
  const chart = await applyOnce(namespace, name, { ...(await inRegistry(name)), version });
  expect(await deployed(chart)).toMatchObject({ chartVersion });

  expect((await edit(chart, { set: { a: 1 } })).release).toMatchObject({ revision: 2, chartVersion });
});

test.concurrent("a registry's CA may be in a folder that Helm trusts", async () => {
  const folder = scratchDirectory();
  writeFileSync(join(folder, 'company.pem'), registry.ca);
  const job = { env: [{ name: 'SSL_CERT_DIR', value: folder }] };
  const spec = { ...(await inRegistry('folder')), repoCA: undefined, version: '1.x', job };

  expect(await deployed(await applyOnce(namespace, 'folder', spec))).toMatchObject({ chartVersion: '1.5.0' });
});

test.concurrent('a check follows a tag that is no version', async () => {
  await registry.push(await pack('7.0.0'));
  await registry.retag('7.0.0', 'edge');
  const spec = { ...(await inRegistry('edge')), chart: `oci://${registry.host}/charts/echo:edge`, ...CHECKED };
  const chart = await namespace.installChart('edge', spec);

  await registry.push(await pack('8.0.0'));
  await registry.retag('edge', 'former');
  await registry.retag('8.0.0', 'edge');

  expect((await checkAndFollow(chart)).release.chartVersion).toBe('8.0.0');
});

test.concurrent('a Docker Hub login works under each of its names, for Helm and for cosign', async () => {
  const key = await cosignKey();
  await key.sign(await referenceOf('1.2.0'), login);
  const proxy = await startDockerHub(registry.plainHost, login);
  const env = ['HTTP_PROXY', 'HTTPS_PROXY'].map((name) => ({ name, value: proxy }));
  const pairs = [
    ['docker.io', 'registry-1.docker.io'],
    ['registry-1.docker.io', 'docker.io'],
    ['index.docker.io', 'registry-1.docker.io'],
    ['https://index.docker.io/v1/', 'registry-1.docker.io'],
  ];
  const installs = pairs.map(async ([written, host], index) => {
    const name = `hub-${index}`;
    const source = { repo: `oci://${host}/charts`, version: '1.2.x', plainHTTP: true, job: { env } };
    const access = { dockerRegistrySecret: await dockerSecret(name, written), ...(await verifying(name, key)) };
    return (await deployed(await applyOnce(namespace, name, { ...source, ...access }))).chartVersion;
  });
  expect(await Promise.all(installs)).toEqual(pairs.map(() => '1.2.0'));
});

test.concurrent("an attestation is no signature, and another key's bundle hides none of cosign 2", async () => {
  const [key, stranger, reference] = [await cosignKey(), await cosignKey(), await referenceOf('4.0.0')];
  await key.attest(reference, login);
  const chart = await applyOnce(namespace, 'attested', {
    ...(await inRegistry('attested')),
    version: '4.0.0',
    ...(await verifying('attested', key)),
  });
  expect(await stalls(chart)).toMatchObject({
    reason: 'VerificationFailed',
    message: expect.stringContaining('is no signature'),
  });

  await key.sign(reference, login, { isLegacy: true });
  await stranger.sign(reference, login);

  expect((await edit(chart, { timeout: 99 })).reason).toBe('Deployed');
});

test.concurrent('an RSA signature over SHA-512 verifies', async () => {
  const key = await (await cosignKey()).signWithRsa(await referenceOf('5.0.0'), login, 'sha512');

  await deployed(
    await applyOnce(namespace, 'rsa', {
      ...(await inRegistry('rsa')),
      version: '5.0.0',
      ...(await verifying('rsa', key)),
    }),
  );
});

test.concurrent.each([429, 401])("a %i while verifying is the source's fault", async (code) => {
  const key = await cosignKey();
  await key.sign(await referenceOf('6.0.0'), login);
  const server = createServer((request, response) => {
    if (/referrers|manifests\/sha256-/.test(request.url)) return response.writeHead(code).end();
    const upstream = forward(
      `http://${registry.plainHost}${request.url}`,
      { method: request.method, headers: request.headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    return request.pipe(upstream);
  });
  const name = `throttled-${code}`;
  const source = { repo: `oci://${await listen(server)}/charts`, plainHTTP: true, version: '6.0.0', repoCA: undefined };

  const chart = await applyOnce(namespace, name, {
    ...(await inRegistry(name)),
    ...source,
    ...(await verifying(name, key)),
  });

  expect(await stalls(chart)).toMatchObject({
    reason: 'SourceUnavailable',
    message: expect.stringContaining(String(code)),
  });
});

test.concurrent.each(BOTH_HELMS)('under Helm %i, a 503 from S3 is named by its status code', async (v, jobImage) => {
  const endpoint = `http://${await listen(createServer((_, response) => response.writeHead(503).end()))}`;
  const authSecret = await applySecret(namespace, `down-${v}`, login);

  const { message } = await stalls(
    await applyOnce(namespace, `down-${v}`, { repo: 's3://charts', s3: { endpoint }, authSecret, jobImage }),
  );

  expect(message).toContain('status code 503');
  expect(message).not.toMatch(/[{}]|0x/);
});
