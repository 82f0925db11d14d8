import { randomBytes } from 'node:crypto';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { selfSignedCertificate } from '../support/certificate.js';
import { base64, basic, indexPointingTo, packageEcho, serveCharts, withLogin } from '../support/chart-server.js';
import { kubectl } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { condition, helmChart } from '../support/helm-chart.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('sources');

const MARKER = 'marker-7c2e51';
/** With all that a URL, the kubelet or a flag could misread. */
const login = { username: 'reader@example.test', password: `${MARKER} $(HOME)$$:/@#%,"` };

const charts = await packageEcho('0.1.0', '0.1.5', '1.0.0-rc1', '1.2.3');
const tls = await selfSignedCertificate();
const open = await serveCharts(charts);
const guarded = await serveCharts(charts, { tls, authorization: basic(login) });
const archive = 'echo-0.1.0.tgz';

const apply = (name, spec) => applyOnce(namespace, name, spec);

test.concurrent.each([
  ['a version with a v, in a repo with a trailing slash', 'v', { repo: `${open.url}/`, version: 'v1.2.3' }, '1.2.3'],
  ['a version with an x', 'x', { repo: open.url, version: '0.1.x' }, '0.1.5'],
  ['a release candidate', 'rc', { repo: open.url, version: '1.0.0-rc1' }, '1.0.0-rc1'],
  ['an archive with a version', 'tgz', { chart: `${open.url}/${archive}`, repo: undefined, version: '0.1.0' }, '0.1.0'],
])('%s installs', async (_, name, spec, chartVersion) => {
  expect(await deployed(await apply(`form-${name}`, spec))).toMatchObject({ chartVersion });
});

test.concurrent.each([
  ['a small index is read by the runner', 'small', 0, ['runner', 'Helm']],
  ['a large index is searched by Helm', 'large', 5_000_000, ['runner', 'Helm', 'Helm']],
])('for a range, %s', async (_, name, padding, readers) => {
  const directory = await packageEcho('0.1.0', '0.1.5', '0.2.0');
  await appendFile(join(directory, 'index.yaml'), `#${' '.repeat(padding)}\n`);
  const server = await serveCharts(directory, { tls, authorization: basic(login) });
  const spec = { repo: withLogin(server.url, login), repoCA: tls.cert, version: '~0.1' };

  expect(await deployed(await apply(`index-${name}`, spec))).toMatchObject({ chartVersion: '0.1.5' });

  const reads = server.requests.filter(({ url }) => url === '/index.yaml');
  expect(reads.map(({ headers }) => headers['user-agent']?.split('/')[0] ?? 'runner')).toEqual(readers);
});

test.concurrent.each([
  ['the job image', 'helm4', IMAGES.job],
  ['the job image with Helm 3', 'helm3', IMAGES.jobWithHelm3],
])('in %s, a login in the URL fetches the index and the archive, and leaves no trace', async (_, name, jobImage) => {
  const chart = await apply(`url-${name}`, { repo: withLogin(guarded.url, login), repoCA: tls.cert, jobImage });

  await deployed(chart);
  await expectNoTrace(chart, controller, MARKER, login.password);
});

test.concurrent('an archive behind a login installs with the CA of repoCAConfigMap', async () => {
  await namespace.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'ca' }, data: { any: tls.cert } });
  const url = withLogin(`${guarded.url}/${archive}`, login);
  const chart = await apply('archive', { chart: url, repo: undefined, repoCAConfigMap: { name: 'ca' } });

  expect(await deployed(chart)).toMatchObject({ chartVersion: '0.1.0' });
  await expectNoTrace(chart, controller, MARKER);
});

test.concurrent.each([
  ['a repo', 'repo', { repo: withLogin(guarded.url, login) }],
  ['an archive', 'archive', { chart: withLogin(`${guarded.url}/${archive}`, login), repo: undefined }],
])('without its CA, %s shows the x509 error, and insecureSkipTLSVerify gets past it', async (_, name, spec) => {
  const chart = await apply(`untrusted-${name}`, spec);
  expect((await chart.reaches('SourceUnavailable')).message).toContain('x509: certificate signed by unknown authority');

  await chart.apply({ insecureSkipTLSVerify: true });
  await deployed(chart);
  await expectNoTrace(chart, controller, MARKER);
});

test.concurrent.each([
  ['Helm 4', 'helm4', IMAGES.job],
  ['Helm 3', 'helm3', IMAGES.jobWithHelm3],
])('with %s, another host gets the login only with authPassCredentials', async (_, name, jobImage) => {
  const other = await serveCharts(charts, { authorization: basic(login) });
  const index = await serveCharts(await indexPointingTo(charts, other.url), { authorization: basic(login) });
  const chart = await apply(`pass-${name}`, { repo: withLogin(index.url, login), jobImage });
  expect((await chart.reaches('SourceUnavailable')).message).toContain('401');
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  await chart.apply({ authPassCredentials: true });
  await deployed(chart);
});

test.concurrent('an authSecret that is missing, then wrong, then right is taken up with no retry due', async () => {
  const chart = await apply('fixed', { repo: guarded.url, repoCA: tls.cert, authSecret: { name: 'fixed' } });
  expect((await chart.reaches('ReferenceMissing')).message).toContain('Secret fixed does not exist');

  await applySecret(namespace, 'fixed', { ...login, password: `${MARKER}-wrong` });
  const failed = await chart.reaches('SourceUnavailable');
  expect(failed.message).toContain('401');
  expect(failed.nextRetryAt).toBeUndefined();

  await applySecret(namespace, 'fixed', { ...login, password: `${login.password}\n` });
  await chart.ready();
  expect(await chart.jobs()).toHaveLength(2);
  await expectNoTrace(chart, controller, MARKER);
});

test.concurrent('a client certificate in authSecret works beside a login in the URL', async () => {
  const client = await selfSignedCertificate();
  const mutual = { ...tls, ca: client.cert, requestCert: true };
  const { url } = await serveCharts(charts, { tls: mutual, authorization: basic(login) });
  const authSecret = await applySecret(namespace, 'client', { 'tls.crt': client.cert, 'tls.key': client.key });
  const chart = await apply('client', { repo: withLogin(url, login), repoCA: tls.cert, authSecret });

  await deployed(chart);
  await expectNoTrace(chart, controller, client.key, client.key.split('\n')[2]);
});

test.concurrent('a repo that wants a client certificate is named as unavailable without one', async () => {
  const { url } = await serveCharts(charts, { tls: { ...tls, requestCert: true } });
  const chart = await apply('no-client', { repo: url, repoCA: tls.cert });

  expect((await chart.reaches('SourceUnavailable')).message).toContain(url);
});

test.concurrent('line-wrapped chartContent installs with no chart', async () => {
  const chartContent = base64(await readFile(`${charts}/${archive}`)).replace(/.{76}/g, '$&\n');
  const spec = { chart: undefined, repo: undefined, chartContent, set: { from: 'content' } };
  const chart = await apply('content', spec);

  await deployed(chart);
  expect(await chart.values()).toMatchObject({ from: 'content' });
});

test.concurrent('chartContent that is not base64 is named, and runs no Job', async () => {
  const chart = await apply('not-base64', { chartContent: 'apiVersion: v2' });

  expect((await chart.reaches('InvalidSpec')).message).toContain('spec.chartContent: is not base64');
  expect(await chart.jobs()).toEqual([]);
});

test.concurrent('chartContent that is too large gives its size and the limit', async () => {
  const content = gzipSync(randomBytes(1_000_000));
  // `apply` would copy it into an annotation, which is far smaller.
  const input = JSON.stringify(helmChart('large', { chartContent: base64(content) }));
  await kubectl(['create', `--namespace=${namespace.name}`, '--filename=-'], { input });

  const { status } = await namespace.charts.find(
    ({ metadata, status }) => metadata.name === 'large' && !!status.conditions,
    () => 'a status',
  );
  expect(condition(status, 'Stalled').message).toContain(`${content.length} bytes is over the limit of 1000000`);
});
