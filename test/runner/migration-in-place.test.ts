/** `import --write` against real Kustomize and the Flux CLI. It needs no cluster. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { readYaml } from '../../src/api/syntax/yaml.js';
import { inCheckout } from '../support/environment.js';
import {
  charts,
  fluxKustomization,
  fluxRepository,
  release,
  releasePatch,
  source,
  type Files,
} from '../support/flux-repository.js';
import { fluxBuild, idOf, isChart, isFluxKustomization, kustomize, type Built } from '../support/migrated.js';
import { scratchDirectory } from '../support/scratch.js';
import { expectMigrated } from './support/expect-migrated.js';

const target = { kind: 'HelmRelease' };
const version = (text: string) => ({ chart: { spec: { version: text } } });
const inline = (name: string, spec: object) => stringify(releasePatch(name, spec));
const registry = source('OCIRepository', 'db', { url: 'oci://registry.example.test/db', ref: { tag: '2.0.0' } });
const remote = release('remote', { kubeConfig: { secretRef: { name: 'other' } } });

const base = (...more: object[]): Files => ({
  'base/kustomization.yaml': [{ resources: ['sources.yaml', 'releases.yaml'] }],
  'base/sources.yaml': [charts, registry],
  'base/releases.yaml': [
    release('web', { values: { hosts: ['a'], size: 1, limits: null }, install: { remediation: { retries: 2 } } }),
    release('db', { chartRef: { kind: 'OCIRepository', name: 'db' }, targetNamespace: 'apps' }),
    ...more,
  ],
});
const overlay = (kustomization: object, files: Files = {}): Files => ({
  ...base(),
  'prod/kustomization.yaml': [{ resources: ['../base'], ...kustomization }],
  ...files,
});

const prod = (top: string) => kustomize(join(top, 'prod'));

test.each<[string, Files]>([
  [
    'a strategic merge in a file',
    overlay(
      { patches: [{ path: 'web.yaml' }] },
      { 'prod/web.yaml': [releasePatch('web', { ...version('2.x'), values: { size: null, limits: { cpu: 1 } } })] },
    ),
  ],
  [
    'defaults that mean something else for each release',
    overlay({
      patches: [
        {
          target,
          patch: inline('all', {
            install: { createNamespace: true },
            upgrade: { crds: 'CreateReplace', strategy: { name: 'RetryOnFailure' } },
          }),
        },
      ],
    }),
  ],
  [
    'JSON 6902 operations',
    overlay({
      patches: [
        {
          target: { ...target, name: 'web', version: 'v2' },
          patch: stringify([
            { op: 'add', path: '/spec/values/hosts/-', value: 'b' },
            { op: 'replace', path: '/spec/chart/spec/version', value: '1.1.0' },
            { op: 'remove', path: '/spec/install' },
          ]),
        },
      ],
    }),
  ],
  [
    'the older lists of patches',
    overlay(
      {
        patchesStrategicMerge: ['both.yaml', inline('db', { timeout: '9m' })],
        patchesJson6902: [
          {
            target: { ...target, group: 'helm.toolkit.fluxcd.io', version: 'v2', name: 'web' },
            path: 'operations.yaml',
          },
        ],
      },
      {
        'prod/both.yaml': [
          releasePatch('web', version('3.0.0')),
          source('HelmRepository', 'charts', { url: 'https://mirror.example.test' }),
        ],
        'prod/operations.yaml': stringify([{ op: 'add', path: '/spec/maxHistory', value: 2 }]),
      },
    ),
  ],
  [
    'a patched source',
    overlay(
      { patches: [{ path: 'tag.yaml' }] },
      { 'prod/tag.yaml': [source('OCIRepository', 'db', { ref: { tag: '2.1.0' } })] },
    ),
  ],
  ['a namespace and labels', overlay({ namespace: 'prod', labels: [{ pairs: { tier: 'prod' } }] })],
  [
    'a component',
    overlay(
      { components: ['../drift'] },
      {
        'drift/kustomization.yaml': [
          {
            apiVersion: 'kustomize.config.k8s.io/v1alpha1',
            kind: 'Component',
            patches: [{ target, patch: inline('all', { driftDetection: { mode: 'enabled' } }) }],
          },
        ],
      },
    ),
  ],
  [
    'a patch that deletes a release',
    overlay({ patches: [{ patch: stringify({ ...releasePatch('web', {}), $patch: 'delete' }) }] }),
  ],
  [
    'a patch that renames a release',
    overlay({
      patches: [
        {
          target: { ...target, name: 'db' },
          patch: stringify([{ op: 'replace', path: '/metadata/name', value: 'store' }]),
        },
      ],
    }),
  ],
  [
    'a target without a kind',
    overlay({
      patches: [
        {
          target: { name: 'web' },
          patch: stringify([{ op: 'replace', path: '/spec/chart/spec/version', value: '4.0.0' }]),
        },
      ],
    }),
  ],
  [
    'a key without a value, which a patch drops',
    overlay(
      { patches: [{ patch: inline('web', { values: { size: 2 } }) }] },
      { 'base/releases.yaml': `${stringify(release('web', { values: { size: 1 } }))}    resources:\n` },
    ),
  ],
  [
    'generated names and replacements',
    overlay(
      {
        configMapGenerator: [{ name: 'settings', namespace: 'apps', literals: ['size=7'] }],
        secretGenerator: [{ name: 'login', namespace: 'apps', literals: ['username=me'] }],
        configurations: ['names.yaml'],
        replacements: [
          {
            source: { kind: 'ConfigMap', name: 'settings', fieldPath: 'data.size' },
            targets: [{ select: { ...target, name: 'web' }, fieldPaths: ['spec.values.size'] }],
          },
        ],
      },
      {
        'base/sources.yaml': [source('HelmRepository', 'charts', { ...charts.spec, secretRef: { name: 'login' } })],
        'base/releases.yaml': [
          release('web', { values: { size: 1 }, valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] }),
        ],
        'prod/names.yaml': [
          {
            nameReference: [
              { kind: 'ConfigMap', version: 'v1', fieldSpecs: [{ ...target, path: 'spec/valuesFrom/name' }] },
              { kind: 'Secret', version: 'v1', fieldSpecs: [{ kind: 'HelmRepository', path: 'spec/secretRef/name' }] },
            ],
          },
        ],
      },
    ),
  ],
  [
    "Flux's own HelmChart as a source",
    overlay(
      {
        patches: [
          {
            target: { kind: 'HelmChart' },
            patch: stringify([{ op: 'replace', path: '/spec/version', value: '5.1.0' }]),
          },
        ],
      },
      {
        'base/sources.yaml': [
          charts,
          source('HelmChart', 'web', {
            chart: 'web',
            version: '5.0.0',
            sourceRef: { kind: 'HelmRepository', name: 'charts' },
          }),
        ],
        'base/releases.yaml': [release('web', { chartRef: { kind: 'HelmChart', name: 'web' } })],
      },
    ),
  ],
])('an overlay with %s builds the HelmCharts that importing its earlier output gives', (_, files) => {
  const kinds = expectMigrated(files, prod).map(({ kind }) => kind);
  expect(kinds.filter((kind) => kind === 'ServiceAccount')).toHaveLength(1);
  expect(kinds).not.toContain('HelmRepository');
});

test('a patch that is shared with a release that stays with Flux goes on reaching both, and resumes nothing', () => {
  const patches = [{ target, patch: inline('all', { suspend: false, timeout: '7m' }) }];
  expect(expectMigrated({ ...overlay({ patches }), ...base(remote) }, prod, ['remote'])).toContainEqual(charts);
});

test('a release stays with Flux if a replacement sets a field that has moved', () => {
  const targets = [{ select: { ...target, name: 'web' }, fieldPaths: ['spec.chart.spec.version'] }];
  const files = overlay({
    configMapGenerator: [{ name: 'versions', literals: ['web=1.2.0'] }],
    replacements: [{ source: { kind: 'ConfigMap', fieldPath: 'data.web' }, targets }],
  });
  expect(expectMigrated(files, prod, ['web']).filter(isChart).map(idOf)).toEqual(['apps/db']);
});

test("Flux's patches reach the HelmCharts, even those that a parent adds to its Kustomizations", () => {
  const patches = [
    { target, patch: inline('all', { upgrade: { remediation: { retries: 4 } }, values: { zone: '${ZONE}' } }) },
  ];
  const patch = stringify({ ...fluxKustomization('all', {}), spec: { patches } });
  const files = {
    ...base(),
    'root.yaml': [
      fluxKustomization('root', { path: './cluster', patches: [{ target: { kind: 'Kustomization' }, patch }] }),
    ],
    'cluster/apps.yaml': [fluxKustomization('apps', { path: './all' })],
    'all/one/kustomization.yaml': [{ resources: ['../../base'] }],
    'all/two/cache.yaml': [release('cache')],
  };
  const built = expectMigrated(files, (top) => {
    const root = readYaml(readFileSync(join(top, 'root.yaml'), 'utf8')) as Built;
    return fluxBuild(root, join(top, 'cluster'))
      .filter(isFluxKustomization)
      .flatMap((apps) => fluxBuild(apps, join(top, 'all')));
  });
  expect(built.filter(isChart).map(({ spec }) => spec.backOffLimit)).toEqual([4, 4, 4]);
  expect(built.filter(({ kind }) => kind === 'ServiceAccount')).toHaveLength(1);
});

test('the comparison of repositories reads folders without a kustomization, and fails if it compares nothing', () => {
  const files = { 'sources/charts.yaml': [charts], 'app/web.yaml': [release('web')] };
  const [before, after] = [0, 1].map(() => fluxRepository(scratchDirectory(), files));
  const args = [inCheckout('test/chaos/repositories.ts'), before.top, after.top];
  const compare = () => spawnSync(inCheckout('node_modules/.bin/tsx'), args, { encoding: 'utf8' });
  expect(compare()).toMatchObject({ status: 1, stdout: expect.stringContaining('"same":0') });
  after.run();
  expect(compare()).toMatchObject({ status: 0, stdout: expect.stringContaining('"same":1') });
});
