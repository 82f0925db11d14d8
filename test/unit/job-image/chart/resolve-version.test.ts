import { expect, test } from '@jest/globals';
import { resolveVersion } from '../../../../job-image/src/chart/versions.js';

const NAMES = ['1.2.0', 'v1.3.0', '1.10.0', '1.11.0-rc.1', '2.0.0', '2.0.1+build.7', '2024', 'latest'];

test.each([
  ['1.2.0', '1.2.0'],
  ['1.3.0', 'v1.3.0'],
  ['v1.2.0', '1.2.0'],
  ['1.x', '1.10.0'],
  ['~1.3', 'v1.3.0'],
  ['>=1.2, <1.10', 'v1.3.0'],
  ['^1.0.0, !=1.10.0', 'v1.3.0'],
  ['^1.0.0-0', '1.11.0-rc.1'],
  ['1.x-0', '1.11.0-rc.1'],
  ['*-0', '2.0.1+build.7'],
  ['~1.11-0', '1.11.0-rc.1'],
  ['1.2.x || 2.0.0', '2.0.0'],
  ['*', '2.0.1+build.7'],
  ['latest', 'latest'],
  ['3.x', undefined],
])('among tags, %s is %s', (wanted, expected) => {
  expect(resolveVersion(wanted, { names: NAMES, areTags: true })).toBe(expected);
});

test("a repository's index may have versions of fewer than three numbers", () => {
  expect(resolveVersion('1.x', { names: ['1.1.0', '1.2'], areTags: false })).toBe('1.2');
});
