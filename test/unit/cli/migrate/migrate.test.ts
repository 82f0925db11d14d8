import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { readYaml } from '../../../../src/api/syntax/yaml.js';
import { progressTo } from '../../../../src/cli/migrate/progress.js';
import {
  charts,
  fluxKustomization,
  fluxRepository,
  release,
  releasePatch,
  source,
  type Files,
} from '../../../support/flux-repository.js';

const scratch = mkdtempSync(join(tmpdir(), 'migrate-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const APP: Files = {
  'app/kustomization.yaml': [{ resources: ['charts.yaml', 'web.yaml'] }],
  'app/charts.yaml': [charts],
  'app/web.yaml': [release('web')],
};
const ACCOUNT = 'app/helm-runner-apps.yaml';
const repositoryWith = (files: Files = {}) => fluxRepository(scratch, { ...APP, ...files });
type Repository = ReturnType<typeof repositoryWith>;

test('comments, neighbours, line ends and a byte order mark are kept', () => {
  const neighbour = '# First\nkind:   Namespace\nmetadata: {name: apps}\n---\n';
  const text = `${neighbour}# Second\n${stringify(release('web'))}  values:\n    tag: v1 # Third\n    gone: null\n`;
  const repository = repositoryWith({ 'app/web.yaml': `\ufeff${text.replaceAll('\n', '\r\n')}` });
  expect(repository.run().code).toBe(0);
  const after = repository.read('app/web.yaml');
  expect(after).not.toMatch(/[^\r]\n/);
  expect(after.replaceAll('\r', '')).toContain(`\ufeff${neighbour}# Second\napiVersion: helm.kubedex.com/v1\n`);
  expect(after.replaceAll('\r', '')).toContain('  values:\n    tag: v1 # Third\n  valuesContent: |\n    gone: null\n');
});

test("an overlay keeps pinning a version that is also its base's", () => {
  const patch = stringify(releasePatch('web', { chart: { spec: { version: '1.0.0' } } })).replace(
    '1.0.0',
    '1.0.0 # Pinned',
  );
  const repository = repositoryWith({
    'prod/kustomization.yaml': [{ resources: ['../app'], patches: [{ path: 'web.yaml' }] }],
    'prod/web.yaml': patch,
  });
  repository.run();
  expect(repository.read('prod/web.yaml')).toContain('spec:\n  version: 1.0.0 # Pinned\n');
});

test.each<[string, (repository: Repository) => unknown, string]>([
  [
    'modified',
    ({ write }) => write({ 'app/web.yaml': [release('web', { timeout: '1m' })] }),
    'app/web.yaml has changes',
  ],
  ['untracked', ({ write }) => write({ 'other/db.yaml': [release('db')] }), 'does not track changes to other/db.yaml'],
  ['hidden from Git', ({ git }) => git('update-index', '--assume-unchanged', 'app/web.yaml'), 'does not track changes'],
  ['ignored', ({ write }) => write({ '.gitignore': 'helm-runner*' }), `would ignore the new file ${ACCOUNT}`],
  ['in the way', ({ top }) => symlinkSync(join(scratch, 'nowhere'), join(top, ACCOUNT)), `${ACCOUNT} exists already`],
])('nothing is written if a file is %s', (_, disturb, message) => {
  const repository = repositoryWith();
  disturb(repository);
  const before = repository.changed();
  expect(() => repository.run()).toThrow(message);
  expect(repository.changed()).toEqual(before);
});

test('nothing is written outside a Git repository', () => {
  const repository = repositoryWith();
  rmSync(join(repository.top, '.git'), { recursive: true });
  expect(() => repository.run()).toThrow('only files that Git can restore');
});

test('the second step is refused until the first is committed', () => {
  const repository = repositoryWith();
  repository.run();
  expect(repository.run().output).toContain('All releases are migrated already, so nothing was changed');
  expect(() => repository.run({ isFinishing: true })).toThrow('not committed');
});

test('a link is not followed out of the repository', () => {
  const outside = join(scratch, 'outside.yaml');
  writeFileSync(outside, stringify(release('db')));
  const repository = repositoryWith();
  symlinkSync(outside, join(repository.top, 'app/db.yaml'));
  repository.commit();
  expect(repository.run().output).toContain('migrated 1 release,');
  expect(readFileSync(outside, 'utf8')).toBe(stringify(release('db')));
});

test('a release stays with Flux if an overlay outside the path patches it', () => {
  const patches = [{ patch: stringify(releasePatch('web', { timeout: '1m' })) }];
  const repository = repositoryWith({ 'prod/kustomization.yaml': [{ resources: ['../app'], patches }] });
  expect(repository.run({ path: 'app' }).code).toBe(1);
  expect(repository.changed()).toEqual([' M app/web.yaml']);
  expect(repository.read('app/web.yaml')).toMatch(
    /^# Not ported: web stays with Flux, because prod\/kustomization.yaml is outside/,
  );
});

test.each<[string, Files, string]>([
  ['has no source', { 'app/charts.yaml': '' }, 'was not found'],
  ['is encrypted', { 'app/web.yaml': [{ ...release('web'), sops: { version: '3' } }] }, 'encrypted with SOPS'],
  ['is in a List', { 'app/web.yaml': [{ kind: 'List', items: [release('web')] }] }, 'part of another object'],
  [
    'is never updated',
    {
      'app/web.yaml': [
        {
          ...release('web'),
          metadata: { name: 'web', annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } },
        },
      ],
    },
    'keeps Flux from suspending it',
  ],
])('a release that %s gets one comment, however often the command is run', (_, files, why) => {
  const repository = repositoryWith(files);
  const before = repository.read('app/web.yaml');
  for (let run = 0; run < 2; run++) expect(repository.run()).toEqual({ code: 1, output: expect.stringContaining(why) });
  const [comment, ...rest] = repository.read('app/web.yaml').split('\n');
  expect([comment, rest.join('\n')]).toEqual([expect.stringContaining(why), before]);
});

test('a source stays if a Flux Kustomization uses it, whose health check follows the release', () => {
  const sourceRef = { kind: 'GitRepository', name: 'app' };
  const healthChecks = [{ kind: 'HelmRelease', name: 'web', namespace: 'apps' }];
  const repository = repositoryWith({
    'app/charts.yaml': [source('GitRepository', 'app', { url: 'https://git.example.test/app' })],
    'app/web.yaml': [release('web', { chart: { spec: { chart: './chart', sourceRef } } })],
    'flux.yaml': [fluxKustomization('app', { path: './app', sourceRef, healthChecks })],
  });
  expect(repository.run().output).toContain('removed 0 sources');
  expect(readYaml(repository.read('flux.yaml'))).toMatchObject({
    spec: { healthChecks: [{ apiVersion: 'helm.kubedex.com/v1', kind: 'HelmChart', name: 'web' }] },
  });
});

test('a folder that Flux applies outlives its last source', () => {
  const repository = repositoryWith({
    'app/charts.yaml': '',
    'sources/charts.yaml': [charts],
    'flux.yaml': [fluxKustomization('sources', { path: './sources' })],
  });
  repository.run();
  expect(existsSync(join(repository.top, 'sources/charts.yaml'))).toBe(false);
  expect(readYaml(repository.read('sources/kustomization.yaml'))).toMatchObject({ resources: [] });
});

test.each<[string, Files]>([
  ['the release names one', { 'app/web.yaml': [release('web', { serviceAccountName: 'tenant' })] }],
  ['Flux is locked down', { 'flux.yaml': [{ kind: 'Deployment', args: ['--default-service-account=tenant'] }] }],
])('Jobs run as the account that Flux used, and none is added, if %s', (_, files) => {
  const repository = repositoryWith(files);
  expect(repository.run().output).toContain('added 0 accounts');
  expect(readYaml(repository.read('app/web.yaml'))).toMatchObject({ spec: { serviceAccountName: 'tenant' } });
});

test.each<[string, Files, string]>([
  [
    'a tenant applies the release',
    { 'flux.yaml': [fluxKustomization('app', { path: './app', serviceAccountName: 'tenant' })] },
    'the serviceAccountName in flux.yaml',
  ],
  [
    'a prefix would rename it',
    { 'prod/kustomization.yaml': [{ resources: ['../app'], namePrefix: 'prod-' }] },
    'the namePrefix in prod/kustomization.yaml would rename it',
  ],
  [
    'Flux applies a base that an overlay also includes',
    {
      'prod/kustomization.yaml': [{ resources: ['../app'] }],
      'flux.yaml': [fluxKustomization('app', { path: './app' })],
    },
    'Flux applies its folder both alone and',
  ],
])('the account is left to the user if %s', (_, files, why) => {
  const repository = repositoryWith(files);
  expect(repository.run()).toEqual({ code: 1, output: expect.stringContaining('enable apps --cluster-admin') });
  expect(repository.read('app/web.yaml')).toContain(`because ${why}`);
  expect(repository.changed().join()).not.toContain('helm-runner');
});

test.each<[string, Files]>([
  ['nothing lists', {}],
  [
    'the Flux Operator applies',
    {
      'flux.yaml': [{ apiVersion: 'fluxcd.controlplane.io/v1', kind: 'FluxInstance', spec: { sync: { path: 'all' } } }],
    },
  ],
])('folders that %s share one account', (_, more) => {
  const files = { 'all/a/web.yaml': [charts, release('web')], 'all/b/db.yaml': [release('db')], ...more };
  expect(fluxRepository(scratch, files).run().output).toContain('added 1 account');
});

test('a patch that nothing lists is named, and keeps no other patch from being rewritten', () => {
  const patches = [{ target: { kind: 'HelmRelease' }, patch: stringify(releasePatch('all', { timeout: '9m' })) }];
  const repository = repositoryWith({
    'old/web.yaml': [releasePatch('web', { timeout: '1m' })],
    'flux.yaml': [
      fluxKustomization('all', {
        path: './cluster',
        patches: [{ target: { kind: 'Kustomization' }, patch: stringify(fluxKustomization('each', { patches })) }],
      }),
    ],
  });
  expect(repository.run().output).toContain('old/web.yaml:1: not ported: this is a patch');
  expect(repository.read('flux.yaml')).not.toContain('HelmRelease');
});

test('a warning for many releases is printed once, with a count', () => {
  const releases = ['a', 'b', 'c'].map((name) => release(name, { upgrade: { disableHooks: true } }));
  const { output } = repositoryWith({ 'app/web.yaml': releases }).run();
  expect(output.split('\n').filter((line) => line.includes('disableHooks'))).toEqual([
    expect.stringContaining('web.yaml:1 and 2 more: warning:'),
  ]);
});

test('only a long run shows progress', () => {
  const lines: string[] = [];
  let now = 0;
  const progress = progressTo(
    (line) => lines.push(line),
    () => now,
  );
  for (; now < 5000; now += 1000) progress('Reading files', now / 1000, 5);
  expect(lines).toEqual(['Reading files: 2 of 5', 'Reading files: 4 of 5']);
});

test('a patch that names a version and its source keeps the repository, for Renovate', () => {
  const chart = { spec: { chart: 'web', version: '2.0.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  const repository = repositoryWith({
    'prod/kustomization.yaml': [{ resources: ['../app'], patches: [{ path: 'web.yaml' }] }],
    'prod/web.yaml': [releasePatch('web', { chart })],
  });
  repository.run();
  expect(readYaml(repository.read('prod/web.yaml'))).toHaveProperty('spec', {
    chart: 'web',
    repo: 'https://charts.example.test',
    version: '2.0.0',
  });
});

test('a deleted file is taken out of bases too', () => {
  const repository = repositoryWith({ 'app/kustomization.yaml': [{ bases: ['charts.yaml', 'web.yaml'] }] });
  repository.run();
  expect(readYaml(repository.read('app/kustomization.yaml'))).toHaveProperty('bases', ['web.yaml']);
});

test('a listed file is migrated whatever its name ends in', () => {
  const repository = repositoryWith({
    'app/kustomization.yaml': [{ resources: ['charts.yaml', 'web.yaml', 'db'] }],
    'app/db': [release('db')],
  });
  expect(repository.run().output).toContain('migrated 2 releases');
  repository.commit();
  expect(repository.run({ isFinishing: true }).output).toContain('removed 2 suspended');
});

test("a Helm chart's templates are left alone, and keep their source", () => {
  const repository = repositoryWith({
    'chart/Chart.yaml': [{ name: 'chart' }],
    'chart/templates/db.yaml': [release('db', { values: { size: '{{ .Values.size }}' } })],
  });
  expect(repository.run()).toEqual({ code: 1, output: expect.stringContaining('is a template of a Helm chart') });
  expect(repository.changed().join()).not.toMatch(/chart\/|charts\.yaml/);
});

test.each([
  ['# Copyright Example\n# SPDX-License-Identifier: MIT\n', true],
  ['# Where the charts come from\n', false],
])('above a source that is removed, %j stays: %s', (comment, stays) => {
  const repository = repositoryWith({
    'app/kustomization.yaml': [{ resources: ['charts.yaml'] }],
    'app/charts.yaml': `${comment}${stringify(charts)}---\n${stringify(release('db'))}`,
  });
  repository.run();
  expect(repository.read('app/charts.yaml').startsWith(comment)).toBe(stays);
});

test('a patch keeps a target whose anchor was in a patch that goes', () => {
  const repository = repositoryWith({
    'prod/kustomization.yaml': `resources: [../app]
patches:
  - target: &all { kind: HelmRelease }
    patch: '[{ op: replace, path: /spec/interval, value: 1h }]'
  - target: *all
    patch: '[{ op: add, path: /spec/timeout, value: 9m }]'
`,
  });
  repository.run();
  expect(readYaml(repository.read('prod/kustomization.yaml'))).toHaveProperty('patches', [
    { target: { group: 'helm.kubedex.com', kind: 'HelmChart' }, patch: expect.stringContaining('9m') },
  ]);
});

test('the second step unlists a file that held only a suspended HelmRelease', () => {
  const repository = repositoryWith();
  repository.run();
  const [chart = '', suspended = ''] = repository.read('app/web.yaml').split('---\n');
  repository.write({
    'app/kustomization.yaml': [{ resources: ['web.yaml', 'old.yaml'] }],
    'app/web.yaml': chart,
    'app/old.yaml': suspended,
  });
  repository.commit();
  repository.run({ isFinishing: true });
  expect(repository.changed()).toEqual([' M app/kustomization.yaml', ' D app/old.yaml']);
  expect(readYaml(repository.read('app/kustomization.yaml'))).toEqual({ resources: ['web.yaml'] });
});

const overlayWith = (...patches: object[]): Files => ({
  'prod/kustomization.yaml': [{ resources: ['../app'], patches }],
});
const operation = (op: string, path: string, value?: unknown) => stringify([{ op, path, value }]);
const CHARTS = { group: 'helm.kubedex.com', kind: 'HelmChart' };
const DELETION = { patch: stringify({ ...releasePatch('web', {}), $patch: 'delete' }) };

function finished(files: Files, path?: string): Repository {
  const repository = repositoryWith(files);
  repository.run();
  repository.commit();
  repository.run({ isFinishing: true, path });
  return repository;
}

test('the second step narrows a target for both kinds, and removes a dead patch with its file', () => {
  const { read, changed } = finished({
    ...overlayWith({ target: { name: 'web' }, path: 'size.yaml' }, DELETION),
    'prod/size.yaml': operation('add', '/spec/timeout', '9m'),
  });
  expect(readYaml(read('prod/kustomization.yaml'))).toMatchObject({
    patches: [{ target: CHARTS }, { target: CHARTS }],
  });
  expect(read('prod/kustomization.yaml')).not.toMatch(/HelmRelease|fluxcd|handed-over/);
  expect(changed()).toContain(' D prod/size.yaml');
});

test('the second step keeps a patch for a release that stays with Flux, with its own selector', () => {
  const own = {
    target: { kind: 'HelmRelease', annotationSelector: '!skip' },
    patch: operation('add', '/spec/timeout', '9m'),
  };
  const { read } = finished({
    ...overlayWith(own),
    'app/web.yaml': [release('web'), release('far', { kubeConfig: { secretRef: { name: 'far' } } })],
  });
  expect(readYaml(read('prod/kustomization.yaml'))).toHaveProperty('patches.0', own);
});

test('the second step keeps a target for a suspended HelmRelease outside the path', () => {
  expect(finished(overlayWith(DELETION), 'prod').changed()).toEqual([]);
});

test.each<[object, string, boolean, boolean]>([
  [{ kind: '.*' }, operation('add', '/metadata/annotations', { team: 'x' }), true, true],
  [{ name: 'web' }, operation('add', '/metadata/annotations', { team: 'x' }), true, false],
  [{ kind: 'ServiceAccount' }, operation('remove', '/metadata/annotations'), false, true],
  [{ kind: 'HelmRelease' }, operation('add', '/metadata/annotations', { team: 'x' }), false, false],
  [{ kind: '.*' }, stringify({ kind: 'Any', metadata: { name: 'any', annotations: { team: 'x' } } }), false, false],
])('a patch for %j is named if it strips annotations: %j', (target, patch, isPlaceholder, isAccount) => {
  const { code, output } = repositoryWith(overlayWith({ target, patch })).run();
  expect([code, output.includes('from a suspended HelmRelease'), output.includes('from the new account')]).toEqual([
    Number(isPlaceholder || isAccount),
    isPlaceholder,
    isAccount,
  ]);
});

test.each([
  [{ namespace: 'prod' }, 'kubectl create -n prod'],
  [{}, 'kubectl create -n NAMESPACE'],
])('an overlay with %j gets one command that copies the record', (fields, command) => {
  const { output } = repositoryWith({
    'app/charts.yaml': [{ ...charts, metadata: { name: 'charts' } }],
    'app/web.yaml': [{ ...release('web', { storageNamespace: 'data' }), metadata: { name: 'web' } }],
    'prod/kustomization.yaml': [{ resources: ['../app'], ...fields }],
  }).run();
  expect(output.match(/kubectl create -n \w+/g)).toEqual([command]);
});

test('a patch of any kind that has to be narrowed is named, since it may have reached others', () => {
  const patch = '- op: add\n  path: /spec/suspend\n  value: true\n';
  const { code, output } = repositoryWith(overlayWith({ target: { name: 'web' }, patch })).run();
  expect([code, output]).toEqual([1, expect.stringContaining('targets any kind')]);
});
