import { expect, test } from '@jest/globals';
import { untrustedLogins } from '../../../../src/cli/preview/trust.js';
import { REPO } from '../../builders.js';

const login = { chart: 'nginx', repo: REPO, authSecret: { name: 'login' } };
const inGit = { repo: undefined, git: { url: 'https://git.test/a', ref: 'main' } };
const inRegistry = { repo: undefined, chart: 'oci://r.test/team/a' };

test.each<[string, object, object, boolean]>([
  ['another version and chart', {}, { version: '2.0.0', chart: 'other' }, true],
  ['another tag in a registry', inRegistry, { chart: 'oci://r.test/team/a:2' }, true],
  ['another ref', inGit, { git: { ...inGit.git, ref: 'next' } }, true],
  ['another repository', {}, { repo: 'https://evil.test' }, false],
  ['a URL in chart, which outranks repo', {}, { chart: 'https://evil.test/a.tgz' }, false],
  ['another registry', inRegistry, { chart: 'oci://evil.test/team/a' }, false],
  ['another Secret', {}, { authSecret: { name: 'other' } }, false],
  ['another S3 service', { repo: 's3://a' }, { s3: { endpoint: 'https://evil.test' } }, false],
  ['no TLS', inRegistry, { plainHTTP: true }, false],
  ['any certificate', {}, { insecureSkipTLSVerify: true }, false],
  ['any host of the index', {}, { authPassCredentials: true }, false],
  [
    "another ref's dependencies",
    { ...inGit, authPassCredentials: true },
    { git: { ...inGit.git, ref: 'next' } },
    false,
  ],
])('a login of the cluster, with %s', (_, live, change, isSent) => {
  const withheld = untrustedLogins({ ...login, ...live, ...change }, { ...login, ...live }, '');
  expect(withheld).toEqual(isSent ? [] : ['authSecret']);
});

test('a new HelmChart gets no login of the cluster', () => {
  const spec = { ...login, dockerRegistrySecret: { name: 'b' } };
  expect(untrustedLogins(spec, undefined, '')).toEqual(['authSecret', 'dockerRegistrySecret']);
});
