import { expect, test } from '@jest/globals';
import type { Spec } from '../../../src/api/spec/spec.js';
import { aChart, aCommand, anAttempt, defaults, REPO } from '../builders.js';

const args = (spec: Partial<Spec>) => aCommand(aChart(spec)).args;
const place = { name: 'web', namespace: 'apps' };

test('an Apply upgrades or installs the release from the chart', () => {
  expect(args({}).slice(0, 4)).toEqual(['upgrade', '--install', 'web', 'nginx']);
});

test.each<[Partial<Spec>, string]>([
  [{}, `--repo=${REPO}`],
  [{}, '--namespace=apps'],
  [{}, '--timeout=300s'],
  [{}, '--wait'],
  [{}, '--reset-values'],
  [{ timeout: '10m' }, '--timeout=600s'],
  [{ version: '>=1 <2' }, '--version=>=1 <2'],
  [{ targetNamespace: 'other' }, '--create-namespace'],
  [{ valuesContent: 'a: 1' }, '--values=/config/values.yaml'],
  [{ set: { a: 'b' } }, '--set-json=a="b"'],
])('%j gives %s', (spec, flag) => expect(args(spec)).toContain(flag));

test.each<[Partial<Spec>, string]>([
  [{ wait: false }, '--wait'],
  [{}, '--create-namespace'],
  [{ targetNamespace: 'other', createNamespace: false }, '--create-namespace'],
  [{ valuesContent: '' }, '--values=/config/values.yaml'],
])('%j gives no %s', (spec, flag) => expect(args(spec)).not.toContain(flag));

test('the release is labelled with its HelmChart and its digest', () => {
  const labels = args({}).find((flag) => flag.startsWith('--labels='));
  expect(labels?.slice('--labels='.length).split(',')).toEqual(
    expect.arrayContaining([
      'helm.kubedex.com/chart=web',
      'helm.kubedex.com/chart-namespace=apps',
      `helm.kubedex.com/digest=${anAttempt(aChart()).digest}`,
    ]),
  );
});

test.each([
  ['a range stays at the version that it resolved to', '1.x', '1.x', '1.2.3'],
  ['a changed range is resolved again', '1.x', '2.x', '2.x'],
  ['an exact version is passed as written', 'v1.2.3', 'v1.2.3', 'v1.2.3'],
])('%s', (_, before, version, expected) => {
  const known = { ...place, chartVersion: '1.2.3', sourceDigest: anAttempt(aChart({ version: before })).sourceDigest };
  expect(aCommand(aChart({ version }), {}, known).args).toContain(`--version=${expected}`);
});

test.each<[string, Partial<Spec>, RegExp]>([
  ['a timeout over a day', { timeout: '25h' }, /^spec.timeout: /],
  [
    'a text of too many bytes, though not too many characters,',
    { valuesContent: 'é'.repeat(500_001) },
    /^spec.valuesContent: 1000002 bytes/,
  ],
])('%s is refused', (_, spec, message) => expect(() => args(spec)).toThrow(message));

test('nothing in the spec can stop an Uninstall', () => {
  const chart = aChart({ chart: '', timeout: '25h', valuesContent: 'a: b: c', set: { '': 1 } });
  const command = aCommand(chart, { action: 'Uninstall' });
  expect(command.args.slice(0, 2)).toEqual(['uninstall', 'web']);
  expect(command.args).toEqual(expect.arrayContaining(['--ignore-not-found', '--timeout=300s']));
  expect(command.files).toEqual({});
});

test.each([
  ['an Apply runs in jobImage', 'Apply', undefined, 'mine:1'],
  ['an Uninstall of a deployed release runs in jobImage', 'Uninstall', 'abc', 'mine:1'],
  [
    'an Uninstall of a release that never deployed runs in the default image',
    'Uninstall',
    undefined,
    defaults.jobImage,
  ],
] as const)('%s', (_, action, digest, image) => {
  expect(aCommand(aChart({ jobImage: 'mine:1' }), { action }, { ...place, digest }).image).toBe(image);
});
