import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { documentsIn } from '../../../../src/cli/input/files.js';
import { toYaml } from '../../../../src/cli/output/yaml.js';
import { findingLine } from '../../../../src/cli/manifests/findings.js';
import { lint } from '../../../../src/cli/manifests/lint.js';
import { Manifests, NO_VARIABLES } from '../../../../src/cli/manifests/manifests.js';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { aChart, anObserved, defaults, REPO, SEEDED } from '../../builders.js';

function linted(...documents: (object | string)[]) {
  const text = documents.map((each) => (typeof each === 'string' ? each : toYaml(each))).join('---\n');
  const manifests = new Manifests({ documents: documentsIn('a.yaml', text), unread: [] }, 'apps');
  return lint({ manifests, variables: manifests.variables() ?? { problem: NO_VARIABLES }, defaults });
}

const said = (...documents: (object | string)[]) =>
  linted(...documents).map(({ level, message }) => `${level} ${message}`);
const object = (kind: string, name: string, more: object) => ({
  apiVersion: kind.startsWith('Helm') ? 'helm.kubedex.com/v1' : 'v1',
  kind,
  metadata: { name },
  ...more,
});
const chart = (spec: object, name = 'web') =>
  object('HelmChart', name, { spec: { chart: 'nginx', repo: REPO, ...spec } });
const needing = (name: string, ...others: string[]) =>
  chart({ dependsOn: others.map((other) => ({ name: other })) }, name);

test('every mistake of a manifest is named once, at its line', () => {
  const text = `# A comment
apiVersion: helm.kubedex.com/v1
kind: HelmChart
metadata: {name: web}
spec:
  chart: nginx
  version: latest
  targetNamepsace: apps
  wait: "no"
  valuesContent: |
    a: 1
    b: c: d
  values:
    resources: null
  dependsOn:
    - name: db
`;
  expect(linted(text).map(findingLine)).toEqual([
    'a.yaml:5: error: HelmChart apps/web: spec.repo: is missing, and spec.chart is not a URL',
    expect.stringMatching(/^a.yaml:7: error: .*spec.version: must be a version/),
    'a.yaml:8: error: HelmChart apps/web: spec.targetNamepsace: is not a known field. Did you mean targetNamespace?',
    'a.yaml:9: error: HelmChart apps/web: spec.wait: must be a boolean',
    expect.stringMatching(/^a.yaml:12: error: .*spec.valuesContent: line 2 is not YAML/),
  ]);
});

const secret = (name: string, more: object = {}) =>
  object('Secret', name, { stringData: { 'values.yaml': 'a: 1' }, ...more });
const from = (...names: string[]) => ({ valuesFrom: names.map((name) => ({ kind: 'Secret', name })) });
const variables = (name: string) => object('ConfigMap', name, { data: { 'variables.yaml': 'env: prod' } });
const ENCRYPTED = 'a: ENC[x]\nb: ENC[y]\nsops:\n  mac: ENC[z]\n';

test.each<[string, (object | string)[], string[]]>([
  [
    'a clean one, among other kinds',
    [chart({}), { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChart' }, '- a\n', 'text\n'],
    [],
  ],
  ['a List', [{ kind: 'List', items: [chart({}), chart({ timeout: '25h' }, 'b')] }], ['error spec.timeout']],
  ['a field that is null', [chart({ values: null, version: null, job: { labels: { a: null } } })], []],
  ['a version that is a number', [chart({ version: 1.2 })], ['error spec.version: must be a string: put it in quotes']],
  [
    'a repo of the wrong type, which is then not also missing',
    [chart({ repo: 5 })],
    ['error spec.repo: must be a string'],
  ],
  ['no source at all', [object('HelmChart', 'web', { spec: {} })], ['error spec.chart, spec.git or']],
  ['no spec', [object('HelmChart', 'web', {})], ['error spec: is missing']],
  ['a rule of the CRD', [chart({ driftPolicy: 'Correct' })], ['error spec.driftPolicy needs spec.interval']],
  ['a name that is too long for Helm', [chart({}, 'a'.repeat(54))], ['error Helm allows a release name 53']],
  [
    'an annotation that is a number',
    [{ ...chart({}), metadata: { name: 'a', annotations: { b: 1 } } }],
    ['error metadata.annotations.b'],
  ],
  ['a mistyped kind', [object('Helmchart', 'web', {})], ['error Did you mean HelmChart?']],
  ['a broken document beside another', ['a: [\n', chart({ timeout: '25h' })], ['error not YAML', 'error spec.timeout']],
  ['a dotted key', [chart({ valuesContent: 'image.tag: 1' })], ['warning as one key']],
  [
    'Secrets that are and are not there',
    [chart(from('a', 'b', 'c')), secret('b')],
    ['unchecked Secret a', 'unchecked Secret c'],
  ],
  [
    'a Secret without the entry',
    [chart(from('a')), secret('a', { stringData: {} })],
    ['error has no entry values.yaml'],
  ],
  ['a Secret that is encrypted', [chart(from('a')), secret('a', { sops: {}, stringData: {} })], ['unchecked Secret a']],
  [
    'a key that is elsewhere',
    [chart({ valuesContent: ENCRYPTED, decryption: { secretName: 'k' } })],
    ['unchecked Secret k'],
  ],
  [
    'an SSH key that is elsewhere',
    [object('HelmChart', 'a', { spec: { git: { url: 'git@h:r' }, authSecret: { name: 'k' } } })],
    ['unchecked Secret k'],
  ],
  ['no variables', [chart({ valuesTemplate: { a: '{{cluster.env}}' } })], ['unchecked spec.valuesTemplate.a']],
  ['an unknown variable', [chart({ valuesTemplate: { a: '{{cluster.evn}}' } }), variables('v')], ['error cluster.evn']],
  [
    'two sets of variables',
    [chart({ ignoreWhen: '{{cluster.env}}' }), variables('v'), variables('w')],
    ['error --variables'],
  ],
  ['a privilege', [chart({ bootstrap: true })], ['unchecked PRIVILEGED_NAMESPACES']],
  ['a mistake in an ignored one', [chart({ ignore: true, repo: 'x' })], ['warning no longer ignored']],
  [
    'a broken overlay',
    [chart({}), object('HelmChartConfig', 'web', { spec: { valuesContent: '- a' } })],
    ['error must be a map'],
  ],
  ['a dependency on itself', [needing('a', 'a')], ['error apps/a -> apps/a']],
  [
    'a cycle, and one that only leads to it',
    [needing('a', 'b'), needing('b', 'a'), needing('c', 'a')],
    ['error apps/a -> apps/b', 'error apps/b -> apps/a'],
  ],
  [
    'a diamond',
    [needing('a', 'b', 'c'), needing('b', 'c'), needing('c', 'd')],
    ['unchecked apps/d is not in the input'],
  ],
  ['two for one release', [chart({}), chart({ releaseName: 'web' }, 'other')], ['error apps/web names the release']],
  [
    'two for one release, of which one may be ignored',
    [chart({ ignore: true }), chart({ releaseName: 'web' }, 'b')],
    ['warning names the release'],
  ],
  ['one name twice', [chart({}), chart({})], ['warning defined again']],
  [
    'aliases that multiply',
    [
      `a0: &a0 [1, 1]\n${Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`).join('')}`,
    ],
    ['error limit'],
  ],
])('%s', (_, documents, expected) => {
  const patterns = expected.map((each) =>
    expect.stringMatching(new RegExp(each.replace(/[.?]/g, '\\$&').replace(' ', ' .*'))),
  );
  expect(said(...documents)).toEqual(patterns);
});

/** For each field, values that the API server takes, both good and bad. */
const FIELDS = {
  chart: ['nginx', 'oci://r.test/a', 'stable/x', 'a\nb', ' '],
  repo: [REPO, 'charts.test', 'https://user@charts.test', ''],
  version: ['1.2.3', '>= 1.0, < 2', 'latest', ''],
  git: [{ url: 'https://git.test/a' }, { url: 'file:///a' }, { url: 'git@git.test:a' }],
  valuesContent: ['a: 1', 'a: b: c', '- a', 'a.b: 1', ENCRYPTED],
  valuesFiles: [['a.yaml'], ['../a.yaml']],
  valuesTemplate: [{ a: '{{cluster.env}}' }, { a: '{{cluster.other}}' }, { a: '{{#each' }],
  valuesFrom: ['good', 'bad', 'empty'].map((name) => from(name).valuesFrom),
  set: [{ 'a.b': 1 }, { 'a..b': 1 }, { a: 1, 'a.b': 2 }],
  ignore: [true, false],
  ignoreWhen: ['{{eq cluster.env "prod"}}', '{{ne cluster.env "prod"}}', '{{cluster.env}}'],
  timeout: ['5m', '25h'],
  interval: [60, '0s'],
  approval: ['Manual', 'Risky'],
  failurePolicy: ['reinstall', 'abort'],
  forceReplace: [true],
  serverSide: [true, 'auto'],
  authSecret: [{ name: 'good' }],
  repoCA: ['no certificate'],
  postRenderers: [[{ kustomize: { patches: [{ patch: '[]' }] } }]],
  dependsOn: [[{ name: 'web' }]],
};
const SECRETS = { good: { 'values.yaml': 'a: 1' }, bad: { 'values.yaml': 'a: b: c' }, empty: {} };

test('lint finds an error exactly where the controller starts no Job, and has its very words', () => {
  const field = fc
    .constantFrom(...Object.entries(FIELDS))
    .chain(([name, values]) => fc.constantFrom<unknown[]>(...values).map((value) => [name, value]));
  const verdicts = new Set<string>();
  const property = fc.property(fc.array(field, { maxLength: 5 }), (fields) => {
    const spec = Object.fromEntries(fields);
    const objects = Object.entries(SECRETS).map(([name, data]) => ({ kind: 'Secret' as const, name, uid: name, data }));
    const observed = { ...anObserved(aChart(spec)), related: { variables: { values: { env: 'prod' } }, objects } };
    const { steps } = decide(observed);
    const { reason, message } = steps.find((step) => step.kind === 'SetStatus').status.conditions[0];
    verdicts.add(reason);

    const findings = linted(
      chart(spec),
      variables('v'),
      ...objects.map(({ name, data }) => secret(name, { stringData: data })),
    );
    // A chart that is ignored has not met its cycle yet.
    const errors = findings.filter(
      (each) => each.level === 'error' && !(reason === 'Ignored' && each.message.includes('cycle')),
    );
    if (['JobRunning', 'Ignored'].includes(reason)) return void expect(errors).toEqual([]);
    expect(errors.filter((error) => message.startsWith(error.message))).not.toEqual([]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
  const reasons = [
    'DependencyCycle',
    'Ignored',
    'InvalidSpec',
    'InvalidTemplate',
    'InvalidValues',
    'JobRunning',
    'ReferenceMissing',
  ];
  expect([...verdicts].sort()).toEqual(reasons);
});
