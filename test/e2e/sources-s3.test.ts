import { describe, expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { selfSignedCertificate } from '../support/certificate.js';
import { packageEcho, serveCharts } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { extendJobImage } from '../support/image.js';
import { startProxy } from '../support/proxy.js';
import { startS3 } from '../support/s3.js';
import { useSandbox } from '../support/sandbox.js';

/** Also in test/fixtures/images/s3-keys. */
const keys = { AWS_ACCESS_KEY_ID: 'chart-reader', AWS_SECRET_ACCESS_KEY: 's3-marker/4f1c+9a' };
const proxyLogin = { username: 'egress', password: 'proxy-marker-5d' };

const charts = await packageEcho('1.0.0', '1.1.0+build.1');
const [s3, proxy] = await Promise.all([startS3(keys, charts), startProxy(proxyLogin)]);

/** Every chart has an endpoint, and keys that turn instance metadata off, so the SDK calls no other server. */
const source = { repo: 's3://charts/stable', s3: { endpoint: s3.endpoint } };

const direct = useSandbox('s3');
const proxied = useSandbox('proxy', {
  env: ['HTTP_PROXY', 'https_proxy'].map((name) => ({ name, value: proxy.url })),
});

async function apply({ namespace }, name, spec = {}, secret = keys) {
  return applyOnce(namespace, name, { ...source, authSecret: await applySecret(namespace, name, secret), ...spec });
}

test.concurrent("an s3:// source installs with the keys that the SDK's chain finds", async () => {
  const jobImage = await extendJobImage('s3-keys', 'test/fixtures/images/s3-keys');

  await deployed(await applyOnce(direct.namespace, 'chain', { ...source, jobImage }));
});

describe('with a proxy and no NO_PROXY', () => {
  async function expectOnlyChartsThroughProxy(url, install) {
    const { host } = new URL(url);
    proxy.allowed.add(host);
    const chart = await install();

    await deployed(chart);
    expect([...proxy.asked]).toContain(host);
    expect([...proxy.asked].filter((each) => !proxy.allowed.has(each))).toEqual([]);
    await expectNoTrace(chart, proxied.controller, proxyLogin.password);
  }

  test.concurrent.each([
    ['the job image', 'runner', IMAGES.job],
    ['a plain Helm 3', 'plain', IMAGES.plainHelm3],
  ])('in %s, a chart goes through it and API calls do not', async (_, name, jobImage) => {
    const tls = await selfSignedCertificate();
    const { url } = await serveCharts(charts, { tls });

    await expectOnlyChartsThroughProxy(url, () =>
      applyOnce(proxied.namespace, name, { repo: url, repoCA: tls.cert, jobImage }),
    );
  });

  test.concurrent.each([
    ['http', s3.endpoint],
    ['https', s3.tlsEndpoint],
  ])('S3 over %s goes through it', (name, endpoint) =>
    expectOnlyChartsThroughProxy(endpoint, () => apply(proxied, name, { s3: { endpoint }, repoCA: s3.ca })),
  );
});
