import { expect, test } from '@jest/globals';
import { chartArguments } from '../../../../src/api/runner/helm-arguments.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { combine, FOR_KUBELET } from '../../../../src/job/container-inputs.js';
import { credentialsOf } from '../../../../src/job/source/credentials.js';
import { fetchOf } from '../../../../src/job/source/fetch.js';
import { parseSource } from '../../../../src/job/source/source.js';
import { REPO, unrelated } from '../../builders.js';

type Entries = Record<string, string>;

const auth = { authSecret: { name: 'access' } };
const docker = { dockerRegistrySecret: { name: 'access' } };
const S3 = { ...auth, repo: 's3://bucket' };
const IN_URL = 'https://in:url@charts.example.test';
const certificate = { 'tls.crt': 'crt', 'tls.key': 'key' };
const keys = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'key' };
const login = (username: string, password: string) => ({ REPO_USERNAME: username, REPO_PASSWORD: password });

function credentials({ repo = REPO, ...spec }: Spec, entries: Entries) {
  const data = Object.fromEntries(Object.entries(entries).map(([key, text]) => [key, Buffer.from(text)]));
  const objects = [{ kind: 'Secret', name: 'access', uid: 'uid', data } as const];
  const [whole, related] = [
    { chart: 'a', repo, ...spec },
    { ...unrelated, objects },
  ];
  const parts = credentialsOf(whole, related, repo);
  const { location } = fetchOf(parseSource(whole, ''), whole, related, undefined);
  const { secrets, ...rest } = combine(...parts);
  const texts = Object.entries(secrets).map(([name, content]) => [name, content.toString()] as const);
  return { ...rest, secrets: Object.fromEntries(texts), args: chartArguments(location, FOR_KUBELET) };
}

test.each<[string, Spec, Entries, Entries]>([
  ['a public source needs nothing', {}, {}, {}],
  ['a login in the URL is moved to the Secret', { repo: IN_URL }, {}, login('in', 'url')],
  ['only a last line break is dropped', auth, { username: 'u\n', password: ' p \r\n' }, login('u', ' p ')],
  ["the Secret's login wins", { ...auth, repo: IN_URL }, { username: 'u', password: 'p' }, login('u', 'p')],
  [
    "a certificate joins the URL's login",
    { ...auth, repo: IN_URL },
    certificate,
    { ...login('in', 'url'), ...certificate },
  ],
  ['other entries are not copied', auth, { ...certificate, other: 'x' }, certificate],
  ['a Docker config is copied whole', docker, { '.dockerconfigjson': '{}' }, { 'registry.json': '{}' }],
  ['S3 takes a session token', S3, { ...keys, AWS_SESSION_TOKEN: 't\n' }, { ...keys, AWS_SESSION_TOKEN: 't' }],
  ['S3 takes a login as its keys', S3, { username: 'id', password: 'key' }, keys],
])('%s', (_, spec, entries, secrets) => expect(credentials(spec, entries).secrets).toEqual(secrets));

test("the arguments name only variables and files of the Job's Secret", () => {
  const entries = { username: 'u', password: 'p', ...certificate, '.dockerconfigjson': '{}' };
  expect(credentials({ ...auth, ...docker }, entries)).toMatchObject({
    secretEnv: ['REPO_USERNAME', 'REPO_PASSWORD'],
    args: [
      'a',
      `--repo=${REPO}`,
      '--username=$(REPO_USERNAME)',
      '--password=$(REPO_PASSWORD)',
      '--cert-file=/secrets/tls.crt',
      '--key-file=/secrets/tls.key',
      '--registry-config=/secrets/registry.json',
    ],
  });
});

test("S3 keys turn instance metadata off, and without them the SDK's chain is left alone", () => {
  expect(credentials(S3, keys).env).toEqual({ AWS_EC2_METADATA_DISABLED: 'true' });
  expect(credentials({ repo: S3.repo }, {}).env).toEqual({});
});

test.each<[Spec, Entries, string]>([
  [{ authSecret: { name: 'absent' } }, {}, 'spec.authSecret: Secret absent does not exist'],
  [auth, { username: 'u' }, 'needs the entries username and password, or tls.crt and tls.key'],
  [auth, { username: '', password: 'p' }, 'needs the entries username and password'],
  [{ ...auth, repo: IN_URL }, { 'tls.crt': 'crt', 'tls.key': '' }, 'needs the entries username and password'],
  [S3, certificate, 'needs the entries AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'],
  [S3, { ...keys, AWS_SECRET_ACCESS_KEY: '' }, 'needs the entries AWS_ACCESS_KEY_ID'],
  [docker, { username: 'u' }, 'spec.dockerRegistrySecret: Secret access has no entry .dockerconfigjson'],
])('%j with %j is refused', (spec, entries, message) => expect(() => credentials(spec, entries)).toThrow(message));
