import { expect, test } from '@jest/globals';
import { classify } from '../../../../src/api/helm-errors.js';
import { resultOf } from '../../../../src/job/read/result.js';
import { anExit } from '../../builders.js';

test.each([
  ['failed to parse /config/values.yaml: error converting YAML to JSON', 'InvalidValues'],
  ["values don't meet the specifications of the schema(s)", 'InvalidValues'],
  ['chart "a" version "9" not found in https://example.test repository', 'ChartNotFound'],
  ['failed to fetch https://example.test/a.tgz : 404 Not Found', 'ChartNotFound'],
  ['repo bitnami not found', 'ChartNotFound'],
  ['failed to fetch https://example.test/a.tgz : 503 Service Unavailable', 'SourceUnavailable'],
  [
    '"https://example.test" is not a valid chart repository or cannot be reached: context deadline exceeded',
    'SourceUnavailable',
  ],
  ['UPGRADE FAILED: context deadline exceeded', 'WorkloadNotReady'],
  ['execution error at (a/templates/b.yaml:1:3): no', 'RenderFailed'],
  ['something that Helm has never said before', 'HelmFailed'],
])('"%s" is %s', (message, reason) => expect(classify(message)).toBe(reason));

test('a success carries its report', () => {
  const deployed = { revision: 2, chartVersion: '1.0.0' };
  expect(resultOf(anExit(0, { deployed, fromANewerRunner: true }), undefined)).toEqual({
    report: { runner: 1, reviews: true, deployed },
  });
});

test.each(['', 'done', '{"revision":1}', '{"runner":1'])('a success that leaves %j has no report', (message) => {
  expect(resultOf(anExit(0, message), undefined)).toEqual({});
});

test.each([
  [
    "the runner's reason is taken",
    anExit(1, { error: { reason: 'JobInterrupted', message: 'x' } }),
    { reason: 'JobInterrupted', message: 'x' },
  ],
  [
    'an unknown reason gives way to the message',
    anExit(1, { error: { reason: 'toString', message: 'repo a not found' } }),
    { reason: 'ChartNotFound' },
  ],
  ["a plain Helm's error starts at Error:", anExit(1, 'Pulling\nError: one\ntwo\n'), { message: 'one\ntwo' }],
  ['a log without Error: is taken whole', anExit(2, 'panic\n'), { message: 'panic' }],
  [
    'a silent failure gives its exit code',
    anExit(3),
    { reason: 'HelmFailed', message: expect.stringContaining('code 3') },
  ],
  ['a kill for memory says so', { ...anExit(137), oomKilled: true }, { reason: 'OutOfMemory' }],
])('%s', (_, exit, failure) => expect(resultOf(exit, undefined)).toMatchObject({ failure }));

test("an eviction outranks Helm's error", () => {
  expect(resultOf(anExit(1, 'Error: context canceled'), 'evicted').failure).toEqual({
    reason: 'JobInterrupted',
    message: 'evicted: context canceled',
  });
});

test('a success stands even if the pod was evicted', () =>
  expect(resultOf(anExit(0), 'evicted').failure).toBeUndefined());
