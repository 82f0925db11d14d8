import { expect, test } from '@jest/globals';
import { newerVersions } from '../../../job-image/src/index.js';
import { atVersion } from '../../../src/cli/outdated/costs.js';
import { costOf } from '../../../src/cli/output/outdated.js';

test.each([
  [
    '1.2.3',
    ['1.2.10', '1.2.9', '1.3.0', '1.10.0', '2.0.0', '10.0.0', '1.0.0'],
    { patch: '1.2.10', minor: '1.10.0', major: '10.0.0' },
  ],
  ['1.2.3', ['1.2.3', 'v1.2.3', '1.2.3+build', '1.2.4-rc.1', 'latest', '20240101'], {}],
  ['v0.1.0', ['v0.1.1', 'v0.2.0'], { patch: 'v0.1.1', minor: 'v0.2.0' }],
  ['2.0.0-rc.1', ['2.0.0-rc.2', '2.1.0-rc.1'], { patch: '2.0.0-rc.2' }],
  ['2.0.0-rc.1', ['2.0.0-rc.2', '2.0.0'], { patch: '2.0.0' }],
])('the tags above %s among %j', (current, names, newer) =>
  expect(newerVersions(current, { names, areTags: true })).toEqual(newer),
);

test.each([
  [
    { chart: 'web', repo: 'https://example.test', version: '1.x', ignore: true },
    { chart: 'web', repo: 'https://example.test', version: '2.0.0' },
  ],
  [{ chart: 'oci://host:5000/web:1.0.0@sha256:ab' }, { chart: 'oci://host:5000/web', version: '2.0.0' }],
  [{ chart: 'oci://host:5000/web' }, { chart: 'oci://host:5000/web', version: '2.0.0' }],
  [
    { chart: 'web:1.0.0', repo: 'oci://host' },
    { chart: 'web', repo: 'oci://host', version: '2.0.0' },
  ],
  [
    { chart: 'web', git: { url: 'u', ref: '^1' } },
    { chart: 'web', git: { url: 'u', ref: 'refs/tags/2.0.0' } },
  ],
])('%j is planned at another version', (spec, expected) => expect(atVersion(spec, '2.0.0')).toEqual(expected));

test.each([
  [
    [
      ['DataDeleted', 'PersistentVolumeClaim a'],
      ['Recreated', 'StatefulSet a'],
      ['MajorVersion', 'Chart a'],
    ],
    ['a', 'b'],
    'deletes 1 claim, recreates 1 StatefulSet, no longer reads 2 of your values',
  ],
  [
    [
      ['Recreated', 'Ingress a'],
      ['Recreated', 'Ingress b'],
      ['Refused', 'NetworkPolicy a'],
      ['Refused', 'NetworkPolicy b'],
    ],
    [],
    'fails on 2 NetworkPolicies, recreates 2 Ingresses',
  ],
  [[['MajorVersion', 'Chart a']], [], 'no risk but the major version, with 0 to add, 3 to change, 0 to remove'],
  [[['Downgrade', 'Chart a']], [], 'goes down from the deployed 2.0.0'],
])('the cost of %j', (risks, unreadValues, line) => {
  const change = {
    plan: { add: 0, change: 3, remove: 0 },
    risks: risks.map(([kind, object]) => ({ kind, object })),
    restarts: [],
    from: '2.0.0',
  };
  expect(costOf({ change: change as never, unreadValues, warnings: [] })).toBe(line);
});
