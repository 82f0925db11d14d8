import { expect, test } from '@jest/globals';
import { withExactHost } from '../../../../src/api/syntax/docker-config.js';
import { sourceFields } from '../../../../src/job/inputs.js';
import { parseSource } from '../../../../src/job/source/source.js';
import { aChart, aCommand } from '../../builders.js';

const URL = 'https://git.example.test/charts.git';
const inGit = (url: string, more = {}, ref?: string) => ({ git: { url, ref }, ...more });

test.each([
  'https://git.example.test:8443/a/b',
  'http://[::1]/a',
  'ssh://git@git.example.test:22/a/b.git',
  'git@git.example.test:a/b.git',
])('%s is a Git URL', (url) =>
  expect(parseSource(inGit(url), '')).toMatchObject({ kind: 'Git', repo: url, chart: '.' }),
);

test.each([
  ['git.url', inGit('ext::sh -c id')],
  ['git.url', inGit('file:///etc')],
  ['git.url', inGit('/etc')],
  ['git.url', inGit('git://git.example.test/a')],
  ['git.url', inGit('--upload-pack=id')],
  ['git.url', inGit('ssh://-oProxyCommand=id/a')],
  ['git.url', inGit('-oProxyCommand=id@host:a')],
  ['git.url', inGit('git@host:-a')],
  ['git.ref', inGit(URL, {}, '--upload-pack=id')],
  ['git.ref', inGit(URL, {}, 'a\nb')],
  ['chart', inGit(URL, { chart: 'a/../../b' })],
  ['chart', inGit(URL, { chart: './-a' })],
  ['chart', inGit(URL, { chart: 'oci://registry.example.test/a' })],
  ['version', inGit(URL, { version: '1.0.0' })],
  ['repo', inGit(URL, { repo: URL })],
])('spec.%s is refused in %j', (field, spec) => expect(() => parseSource(spec, '')).toThrow(`spec.${field}: `));

test('the ways to write a folder, and a login in the URL, make no other source', () => {
  const written = inGit(URL.replace('//', '//user:token@'), { chart: './charts//web/' });

  expect(sourceFields(written)).toEqual(sourceFields(inGit(URL, { chart: 'charts/web' })));
  expect(JSON.stringify(aCommand(aChart({ ...written, repo: undefined })).args)).not.toContain('token');
});

const patching = (patch: string, target?: object) => ({
  postRenderers: [{ kustomize: { patches: [{ patch, target }] } }],
});

test.each([
  [{ repo: undefined, git: { url: 'git@git.example.test:a' } }, 'spec.authSecret: is missing'],
  [{ valuesFiles: ['a/../../b.yaml'] }, 'spec.valuesFiles[0]: must be a path inside the chart'],
  [{ valuesFiles: ['a.yaml', '/etc/passwd'] }, 'spec.valuesFiles[1]: must be'],
  [{ valuesFrom: [{ kind: 'Secret', name: 'a', optional: true, targetPath: 'a..b' }] }, 'targetPath: not a Helm path'],
  [{ valuesFrom: [{ kind: 'Secret', name: 'a', targetPath: 'a', base: true }] }, 'base: cannot go with targetPath'],
  [{ verify: { provider: 'cosign', secretName: 'keys' } }, 'cosign can verify only a chart from an OCI registry'],
  [{ forceReplace: true, serverSide: true }, 'spec.forceReplace: rules out server-side apply'],
  [patching('a: b: c'), 'patches[0]: line 1 of the patch is not YAML'],
  [patching('text'), 'patches[0]: the patch must be a part of an object'],
  [patching('- {op: remove, path: /a}'), 'patches[0]: a JSON Patch needs a target'],
  [patching('['.repeat(500), {}), 'nested deeper'],
])('%j is refused before any Job', (spec, message) => expect(() => aCommand(aChart(spec as object))).toThrow(message));

test.each([
  ['*.example.test', 'a.example.test/charts/web', true],
  ['*.dkr.ecr.*.example.test', '1.dkr.ecr.eu-1.example.test/web', true],
  ['https://a.example.test/v1/', 'a.example.test/web', true],
  ['a.example.test/charts', 'a.example.test/charts/web', true],
  ['a.example.test/charts', 'a.example.test/charts-2/web', false],
  ['*.example.test', 'a.b.example.test/web', false],
  ['*.example.test', 'a.example.test.other.test/web', false],
  ['*.example.test', 'a.example.test:5000/web', false],
])('whether the login for %s is used for %s is %s', (key, reference, isUsed) => {
  const { auths } = withExactHost({ auths: { [key]: 'login' } }, `oci://${reference}`);

  expect(auths[reference.split('/')[0]]).toBe(isUsed ? 'login' : undefined);
});
