import { expect, test } from '@jest/globals';
import { garbageCollectorSettings } from '../../../../job-image/src/helm/memory.js';

test.each([
  ['half of a limit', 2 ** 30, { GOGC: '400', GOMEMLIMIT: String(2 ** 29) }],
  ['whole bytes', 1001, { GOGC: '400', GOMEMLIMIT: '500' }],
  ['its defaults if the limit is unknown', undefined, {}],
  ['its defaults if there is none', 0, {}],
  ["its defaults for cgroup v1's way of saying none", 2 ** 63 - 4096, {}],
  ["its defaults for cgroup v2's", 2 ** 64, {}],
])('Helm gets %s', (_, limit, settings) => {
  expect(garbageCollectorSettings(limit)).toEqual(settings);
});
