import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { chartArguments } from '../../../../src/api/runner/helm-arguments.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { FOR_KUBELET } from '../../../../src/job/container-inputs.js';
import { fetchOf } from '../../../../src/job/source/fetch.js';
import { parseSource } from '../../../../src/job/source/source.js';
import { defaults, REPO, unrelated } from '../../builders.js';

const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const [ONE, TWO] = [pem('CERTIFICATE', 'b25l'), pem('CERTIFICATE', 'dHdv')];
const ARCHIVE = gzipSync('a chart');
const API = '$(KUBERNETES_SERVICE_HOST):$(KUBERNETES_SERVICE_PORT)';

const objects = Object.entries({ ca: { any: TWO }, empty: {} }).map(
  ([name, data]) => ({ kind: 'ConfigMap', name, uid: name, data }) as const,
);
const fetchFor = (spec: Spec, pin?: string) =>
  fetchOf(
    parseSource({ chart: 'a', repo: REPO, ...spec }, defaults.stableRepoUrl),
    { chart: 'a', repo: REPO, ...spec },
    { ...unrelated, objects },
    pin,
  );
const argsFor = (spec: Spec, pin?: string) => chartArguments(fetchFor(spec, pin).location, FOR_KUBELET);

test.each<[string, Spec, string[]]>([
  ['a repo and a version are flags', { version: '1.x' }, ['a', `--repo=${REPO}`, '--version=1.x']],
  ['a $ is kept from the kubelet', { chart: 'https://h/$(HOME).tgz' }, ['https://h/$$(HOME).tgz']],
  [
    'each switch is a flag',
    { chart: 'oci://h/a', insecureSkipTLSVerify: true, plainHTTP: true, authPassCredentials: true },
    ['oci://h/a', '--insecure-skip-tls-verify', '--plain-http', '--pass-credentials'],
  ],
  ['a false switch and a blank CA are nothing', { chart: 'oci://h/a', plainHTTP: false, repoCA: '\n' }, ['oci://h/a']],
  [
    "the API server is trusted by the cluster's CA",
    { chart: 'https://%{KUBERNETES_API}%/a.tgz' },
    [`https://${API}/a.tgz`, '--ca-file=/var/run/secrets/kubernetes.io/serviceaccount/ca.crt'],
  ],
  [
    "repoCA takes the place of the cluster's CA",
    { repo: 'https://%{KUBERNETES_API}%', repoCA: ONE },
    ['a', `--repo=https://${API}`, '--ca-file=/config/ca.crt'],
  ],
])('%s', (_, spec, args) => expect(argsFor(spec)).toEqual(args));

test.each([
  [undefined, '1.0.0'],
  ['1.x', '1.0.0'],
  ['1.2.3', '1.2.3'],
])('the version %s, once deployed as 1.0.0, is fetched as %s', (version, fetched) =>
  expect(argsFor({ version }, '1.0.0')).toContain(`--version=${fetched}`),
);

test('REPO holds no credentials', () =>
  expect(fetchFor({ repo: 'https://user:word@h/x' }).env).toEqual({ REPO: 'https://h/x', VERSION: '' }));

test("an endpoint is for S3 alone, not for the SDK's other services", () =>
  expect(fetchFor({ repo: 's3://b', s3: { endpoint: 'https://h', region: 'r' } }).env).toEqual({
    REPO: 's3://b',
    VERSION: '',
    AWS_ENDPOINT_URL_S3: 'https://h',
    AWS_REGION: 'r',
  }));

test('the CA file holds the certificates of both fields, and no private key', () => {
  const { files } = fetchFor({ repoCA: pem('PRIVATE KEY', 'a2V5') + ONE, repoCAConfigMap: { name: 'ca' } });
  expect(files).toEqual({ 'ca.crt': ONE + TWO });
});

test.each([
  ['on one line', ARCHIVE.toString('base64')],
  ['wrapped and indented', ARCHIVE.toString('base64').replace(/.{8}/g, '  $&\r\n')],
  ['without padding', ARCHIVE.toString('base64url')],
])('chartContent %s takes the place of the source and its Secret', (_, chartContent) =>
  expect(fetchFor({ chartContent, authSecret: { name: 'absent' } })).toEqual({
    location: { kind: 'Path', chart: '/config/chart.tgz', files: {} },
    env: {},
    secretEnv: [],
    secrets: {},
    files: { 'chart.tgz': ARCHIVE },
  }),
);

test.each<[string, Spec]>([
  ['spec.chartContent: is not base64', { chartContent: 'name: a' }],
  ['spec.chartContent: is not the base64 of a .tgz file', { chartContent: btoa('name: a') }],
  ['1000001 bytes is over the limit of 1000000', { chartContent: Buffer.alloc(1_000_001).toString('base64') }],
  ['spec.repoCA: holds no certificate', { repoCA: btoa(ONE) }],
  ['spec.repoCAConfigMap: holds no certificate', { repoCAConfigMap: { name: 'empty' } }],
  ['spec.repoCAConfigMap: ConfigMap absent does not exist', { repoCAConfigMap: { name: 'absent' } }],
])('a refusal says "%s"', (message, spec) => expect(() => fetchFor(spec)).toThrow(message));
