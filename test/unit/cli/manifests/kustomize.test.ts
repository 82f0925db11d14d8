import { expect, test } from '@jest/globals';
import { nameReferenceConfiguration } from '../../../../src/api/references.js';
import { documentsIn } from '../../../../src/cli/input/files.js';
import { findingLine, type Finding } from '../../../../src/cli/manifests/findings.js';
import { lint } from '../../../../src/cli/manifests/lint.js';
import { offlineContext } from '../../../../src/cli/manifests/load.js';
import { Manifests } from '../../../../src/cli/manifests/manifests.js';
import { toYaml } from '../../../../src/cli/output/yaml.js';

type Files = Record<string, object | object[]>;

function linted(files: Files): Finding[] {
  const documents = Object.entries(files).flatMap(([file, objects]) =>
    documentsIn(
      file,
      [objects]
        .flat()
        .map((each) => toYaml(each))
        .join('---\n'),
    ),
  );
  const findings = lint(offlineContext(new Manifests({ documents, unread: [] }, 'apps')));
  return findings.filter(({ message }) => !/is not in the input, or|defined again/.test(message));
}

const said = (files: Files): string[] => linted(files).map(({ level, file, field }) => `${level} ${file} ${field}`);
const object = (apiVersion: string, kind: string, name: string, spec?: object, namespace?: string) => ({
  apiVersion,
  kind,
  metadata: { name, ...(namespace && { namespace }) },
  ...(spec && { spec }),
});
const chartPatch = (spec: object) => object('helm.kubedex.com/v1', 'HelmChart', 'web', spec);
const chart = (spec: object = {}, name = 'web', namespace?: string) =>
  object('helm.kubedex.com/v1', 'HelmChart', name, { chart: 'oci://registry.example.com/web', ...spec }, namespace);
const release = (name = 'web') => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { values: {} });
const flux = (spec: object) => object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', spec);
const patches = (target: object = { name: 'web' }) => [{ patch: '[]', target: { kind: 'HelmRelease', ...target } }];
const base = (...objects: object[]): Files => ({
  'base/kustomization.yaml': { resources: ['web.yaml'] },
  'base/web.yaml': objects,
});
const overlay = (more: object): Files => ({ 'prod/kustomization.yaml': { resources: ['../base'], ...more } });
const IN_OVERLAY = 'prod/kustomization.yaml patches[0].target';

test('a patch of a release that has become a HelmChart is told what to do, at its line', () => {
  expect(linted({ ...base(chart()), ...overlay({ patches: patches() }) }).map(findingLine)).toEqual([
    'prod/kustomization.yaml:5: error: patches[0].target: this patch targets HelmRelease web, which is now a HelmChart. ' +
      "Give it the kind HelmChart, the group helm.kubedex.com and a HelmChart's fields, or remove it",
  ]);
});

const check = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'web', namespace: 'apps' };
const component = { 'part/kustomization.yaml': { kind: 'Component', patches: patches() } };

test.each<[string, Files, string[]]>([
  [
    'an inline patch',
    overlay({ patches: [{ patch: toYaml(release()) }] }),
    ['error prod/kustomization.yaml patches[0]'],
  ],
  [
    'a patch file',
    { ...overlay({ patchesStrategicMerge: ['p.yaml'] }), 'prod/p.yaml': release() },
    ['error prod/p.yaml kind'],
  ],
  [
    'a patch file whose target is a HelmChart',
    { ...overlay({ patches: [{ path: 'p.yaml', target: { kind: 'HelmChart' } }] }), 'prod/p.yaml': release() },
    [],
  ],
  [
    'a component',
    { ...overlay({ components: ['../part'] }), ...component },
    ['error part/kustomization.yaml patches[0].target'],
  ],
  ['a component that nothing lists', component, ['unchecked part/kustomization.yaml patches[0].target']],
  ['a patch of every release', overlay({ patches: patches({}) }), [`warning ${IN_OVERLAY}`]],
  [
    'a Flux patch',
    { 'c/f.yaml': flux({ path: './base', patches: patches() }) },
    ['error c/f.yaml spec.patches[0].target'],
  ],
  [
    'a Flux patch for another path',
    { 'c/f.yaml': flux({ path: './far', patches: patches() }) },
    ['unchecked c/f.yaml spec.patches[0].target'],
  ],
  [
    'a patch that Flux hands on',
    { 'f.yaml': flux({ patches: [{ patch: toYaml(flux({ patches: patches() })) }] }) },
    ['error f.yaml spec.patches[0]'],
  ],
  [
    'a health check',
    { 'f.yaml': flux({ path: 'base', healthChecks: [check] }) },
    ['error f.yaml spec.healthChecks[0]'],
  ],
  [
    'a health check of another release',
    { 'f.yaml': flux({ path: 'base', healthChecks: [{ ...check, name: 'db' }] }) },
    [],
  ],
  ['a release that is still there', { ...base(chart(), release()), ...overlay({ patches: patches() }) }, []],
  [
    'a release that is only in another build',
    { 'old.yaml': release(), ...overlay({ patches: patches() }) },
    [`error ${IN_OVERLAY}`],
  ],
  ['a base outside the input', overlay({ resources: ['../base', '../far'], patches: patches({ name: 'db' }) }), []],
  [
    'a namesake of what may be outside',
    overlay({ resources: ['../far'], patches: patches() }),
    [`unchecked ${IN_OVERLAY}`],
  ],
  ['a cycle', overlay({ resources: ['../base', '.'], patches: patches() }), [`error ${IN_OVERLAY}`]],
  [
    'entries of the wrong type',
    overlay({ resources: [1, null], patches: [null, 3, { patch: 'HelmRelease: [' }], components: 'a' }),
    [],
  ],
  [
    'a partial HelmChart as a patch',
    { ...overlay({ patches: [{ path: 'p.yaml' }] }), 'prod/p.yaml': chartPatch({ version: '2.0.0' }) },
    [],
  ],
  [
    "a patch with a HelmRelease's field",
    { ...overlay({ patches: [{ path: 'p.yaml' }] }), 'prod/p.yaml': chartPatch({ install: {} }) },
    ['error prod/p.yaml spec.install'],
  ],
])('patches: %s', (_, files, expected) => expect(said({ ...base(chart()), ...files })).toEqual(expected));

const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
const configMapGenerator = [{ name: 'values' }];
const generating = (more: object = {}): Files => ({
  'base/kustomization.yaml': { resources: ['web.yaml'], configMapGenerator, ...more },
});
const MISSED = ['error base/web.yaml spec.valuesFrom[0].name'];
const configured = { configurations: ['../names.yaml'] };
const forFlux = {
  nameReference: [{ kind: 'ConfigMap', fieldSpecs: [{ kind: 'HelmRelease', path: 'spec/valuesFrom/name' }] }],
};

test.each<[string, Files, string[]]>([
  ['no configuration', generating(), MISSED],
  ['a configuration', generating(configured), []],
  ['a configuration for HelmReleases', { ...generating(configured), 'names.yaml': forFlux }, MISSED],
  ['a configuration in the overlay', { ...generating(), ...overlay(configured) }, []],
  [
    'one overlay of two without it',
    { ...generating(), ...overlay(configured), 'test/kustomization.yaml': { resources: ['../base'] } },
    MISSED,
  ],
  ['a generator in the overlay', overlay({ configMapGenerator }), MISSED],
  ['a component outside the input', generating({ components: ['../far'] }), []],
  ['a file of resources outside the input', generating({ resources: ['web.yaml', 'far.yaml'] }), MISSED],
  ['no hash', generating({ generatorOptions: { disableNameSuffixHash: true } }), []],
  ['another namespace', generating({ configMapGenerator: [{ name: 'values', namespace: 'other' }] }), []],
  ['another build', { 'other/kustomization.yaml': { configMapGenerator } }, []],
])('generators: %s', (_, files, expected) =>
  expect(said({ ...base(chart({ valuesFrom })), 'names.yaml': nameReferenceConfiguration(), ...files })).toEqual(
    expected,
  ),
);

test.each<[string, string[], string | undefined, string[]]>([
  ['only a hashed name', ['values-5g7f2k9bcd'], undefined, MISSED],
  ['the plain name too', ['values-5g7f2k9bcd', 'values'], undefined, []],
  ['a suffix that is no hash', ['values-production'], undefined, []],
  ['a hashed name in another namespace', ['values-5g7f2k9bcd'], 'other', []],
])('built output with %s', (_, names, namespace, expected) => {
  const maps = names.map((name) => ({
    ...object('v1', 'ConfigMap', name, undefined, namespace),
    data: { 'values.yaml': '{}' },
  }));
  expect(said({ 'base/web.yaml': [chart({ valuesFrom }), ...maps] })).toEqual(expected);
});

test('a chain of 3,000 overlays, each with a chart, a generator and a patch, is checked in full', () => {
  const files = Array.from({ length: 3000 }, (_, index): [string, object][] => {
    const resources = ['web.yaml', ...(index > 0 ? [`../${index - 1}`] : [])];
    return [
      [`${index}/kustomization.yaml`, { resources, configMapGenerator, patches: patches({ name: 'web-0' }) }],
      [`${index}/web.yaml`, chart({ valuesFrom }, `web-${index}`)],
    ];
  });
  expect(linted(Object.fromEntries(files.flat()))).toHaveLength(6000);
}, 60_000);
