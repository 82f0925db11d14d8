import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { base64, withLogin } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { startIndiscreetRegistry, startRegistry } from '../support/registry.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('oci');

const login = { username: 'puller', password: 'marker-93be04' };
const auth = base64(`${login.username}:${login.password}`);
const registry = await startRegistry(login, '1.0.0', '1.1.0');
const digest = await registry.digestOf('1.0.0');
const repo = `oci://${registry.host}/charts`;

const authSecret = async (name) => ({ authSecret: await applySecret(namespace, name, login) });
const dockerSecret = async (name, host = registry.host) => ({
  dockerRegistrySecret: await applySecret(namespace, name, {
    '.dockerconfigjson': JSON.stringify({ auths: { [host]: { auth } } }),
  }),
});
const apply = (name, spec) => applyOnce(namespace, name, { repo: undefined, repoCA: registry.ca, ...spec });

test.concurrent.each([
  ['oci:// in chart, with dockerRegistrySecret', 'chart', { chart: `${repo}/echo` }, dockerSecret, '1.1.0'],
  ['oci:// in repo, with authSecret and a range', 'repo', { repo, version: '1.0.x' }, authSecret, '1.0.0'],
  ['a digest in chart', 'digest', { chart: `${repo}/echo@${digest}` }, authSecret, '1.0.0'],
  ['a digest in version', 'pinned', { repo, version: digest }, dockerSecret, '1.0.0'],
  [
    'a version and a digest, with Helm 3',
    'helm3',
    { repo, version: `1.0.0@${digest}`, jobImage: IMAGES.jobWithHelm3 },
    authSecret,
    '1.0.0',
  ],
  [
    'a tag, with plainHTTP',
    'http',
    { chart: `oci://${registry.plainHost}/charts/echo:1.0.0`, plainHTTP: true, repoCA: undefined },
    authSecret,
    '1.0.0',
  ],
])('%s: it installs, and the login leaves no trace', async (_, name, spec, access, chartVersion) => {
  const chart = await apply(name, { ...spec, ...(await access(name)) });

  expect((await deployed(chart)).chartVersion).toBe(chartVersion);
  await expectNoTrace(chart, controller, login.password, auth);
});

test.concurrent(
  "without its CA, a registry shows the certificate's error, and insecureSkipTLSVerify gets past it",
  async () => {
    const chart = await apply('untrusted', { repo: withLogin(repo, login), repoCA: undefined });
    expect((await chart.reaches('SourceUnavailable')).message).toContain('self-signed certificate');

    await chart.apply({ insecureSkipTLSVerify: true });
    await deployed(chart);
  },
);

test.concurrent.each([
  ['no login', 'SourceUnavailable', 'anonymous', { repo, version: '1.0.0' }, /credential|unauthorized/],
  ['a version that is not there', 'ChartNotFound', 'version', { version: '9.9.9' }, /9\.9\.9/],
  ['a chart that is not there', 'ChartNotFound', 'name', { chart: 'absent' }, /absent/],
  ["another version's digest", 'ChartNotFound', 'mismatch', { version: `1.1.0@${digest}` }, /digest mismatch/],
])('%s gives %s', async (_, reason, name, spec, message) => {
  const chart = await apply(`bad-${name}`, { repo: withLogin(repo, login), ...spec });

  const { conditions } = await chart.until('fail', ({ status }) => ['Succeeded', 'Failed'].includes(status));
  expect(conditions).toContainEqual(
    expect.objectContaining({ type: 'Ready', reason, message: expect.stringMatching(message) }),
  );
});

test.concurrent.each([
  ['authSecret', 'auth', authSecret],
  ['dockerRegistrySecret', 'docker', dockerSecret],
])("when Helm's error quotes the login of %s, it leaves no trace", async (_, name, access) => {
  const host = await startIndiscreetRegistry();
  const spec = { repo: `oci://${host}`, plainHTTP: true, repoCA: undefined, ...(await access(`quoted-${name}`, host)) };
  const chart = await apply(`quoted-${name}`, spec);

  expect((await chart.reaches('SourceUnavailable')).message).toMatch(/we do not know .*\[redacted\]/);
  await expectNoTrace(chart, controller, login.password, auth);
});

test.concurrent('a range finds a tag with a "v", and keeps to a tag that Chart.yaml spells with one', async () => {
  const prefixed = await startRegistry(login, 'v1.4.0');
  const source = { repo: `oci://${prefixed.host}/charts`, repoCA: prefixed.ca, version: '1.x' };
  const chart = await apply('prefixed', { ...source, ...(await authSecret('prefixed')) });
  expect((await deployed(chart)).chartVersion).toBe('v1.4.0');

  await prefixed.retag('v1.4.0', '1.4.0');
  for (const colour of ['red', 'green']) {
    await chart.apply({ set: { colour } });
    expect((await deployed(chart)).chartVersion).toBe('v1.4.0');
  }
});
