import { describe, expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { packageEcho } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { startS3 } from '../support/s3.js';
import { useRunner } from './support/harness.js';

const keys = { AWS_ACCESS_KEY_ID: 'chart-reader', AWS_SECRET_ACCESS_KEY: 's3-marker/4f1c+9a' };

const charts = await packageEcho('1.0.0', '1.1.0+build.1');
const s3 = await startS3(keys, charts);

/** Every chart has an endpoint, and keys that turn instance metadata off, so the SDK calls no other server. */
const source = { repo: 's3://charts/stable', s3: { endpoint: s3.endpoint } };
const overTls = { s3: { endpoint: s3.tlsEndpoint, region: 'eu-west-1' } };

const { namespace, controller } = useRunner('s3');

async function apply(name, spec = {}, secret = keys) {
  return applyOnce(namespace, name, { ...source, authSecret: await applySecret(namespace, name, secret), ...spec });
}

describe('an s3:// source', () => {
  test.concurrent.each([
    ['a repo', 'repo', {}, '1.1.0+build.1'],
    ['a repo, with Helm 3', 'helm3', { jobImage: IMAGES.jobWithHelm3, version: '1.0.0' }, '1.0.0'],
    [
      'an archive, with a private CA',
      'archive',
      { ...overTls, chart: 's3://charts/stable/echo-1.0.0.tgz', repo: undefined, repoCA: s3.ca },
      '1.0.0',
    ],
  ])('that is %s installs with the keys of a Secret, which leave no trace', async (_, name, spec, chartVersion) => {
    const chart = await apply(name, spec);

    expect(await deployed(chart)).toMatchObject({ chartVersion });
    await expectNoTrace(chart, controller, ...Object.values(keys));
  });

  test.concurrent('without its CA shows the error, and insecureSkipTLSVerify gets past it', async () => {
    const chart = await apply('untrusted', overTls);
    expect((await chart.reaches('SourceUnavailable')).message).toContain('self-signed certificate');

    await chart.apply({ insecureSkipTLSVerify: true });
    await deployed(chart);
  });

  test.concurrent("with a wrong key shows the service's refusal", async () => {
    const chart = await apply('wrong', {}, { ...keys, AWS_SECRET_ACCESS_KEY: 'wrong-marker' });

    expect((await chart.reaches('SourceUnavailable')).message).toContain('SignatureDoesNotMatch');
  });

  test.concurrent('that names no object is not found', async () => {
    const chart = await apply('absent', { chart: 's3://charts/stable/absent.tgz', repo: undefined });

    expect((await chart.reaches('ChartNotFound')).message).toContain('s3://charts/stable/absent.tgz');
  });
});
