import { expect, test } from '@jest/globals';
import { helmChartFor, warningsFor, type StoredRelease } from '../../../../src/cli/import/release.js';
import { REPO } from '../../builders.js';

const aRelease = (overrides: Partial<StoredRelease>): StoredRelease => ({
  name: 'web',
  namespace: 'apps',
  version: 2,
  chart: { metadata: { name: 'nginx', version: '1.2.3' } },
  labels: {},
  driver: 'secret',
  ...overrides,
});

test.each<[string, Partial<StoredRelease>, string, object]>([
  ['no values', { config: null }, REPO, { chart: 'nginx', repo: REPO }],
  ['a null', { config: { a: null } }, REPO, { chart: 'nginx', repo: REPO, valuesContent: 'a: null\n' }],
  [
    'large whole numbers',
    { config: { a: { 'b.c': 2e6, d: 999_999 }, e: 2n ** 53n + 1n, f: 3e6 }, manifest: 'f: 3e+06' },
    REPO,
    {
      chart: 'nginx',
      repo: REPO,
      valuesContent: 'a:\n  d: 999999\nf: 3000000\n',
      set: { 'a.b\\.c': 2_000_000 },
      setString: { e: '9007199254740993' },
    },
  ],
  ['a registry', {}, 'oci://r.test/charts/', { chart: 'oci://r.test/charts/nginx' }],
  ['another driver', { driver: 'configmap' }, REPO, { chart: 'nginx', repo: REPO, driver: 'configmap' }],
])('a release with %s is imported at its version', (_, release, repo, spec) =>
  expect(helmChartFor(aRelease(release), repo)).toHaveProperty('spec', { ...spec, version: '1.2.3' }),
);

test.each<[Partial<StoredRelease>, string[]]>([
  [{}, []],
  [{ config: { a: 999_999 } }, ['secrets']],
  [{ config: { a: [1_000_000] } }, ['secrets']],
  [{ version: 1 }, ['revision 2 is newer']],
  [{ labels: { 'helm.kubedex.com/chart': 'b', 'helm.kubedex.com/chart-namespace': 'a' } }, ['HelmChart a/b']],
])('importing %j warns of %j', (release, warnings) =>
  expect(warningsFor(aRelease(release), 2)).toEqual(warnings.map((text) => expect.stringContaining(text))),
);
