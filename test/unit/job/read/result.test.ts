import { expect, test } from '@jest/globals';
import { classify } from '../../../../src/api/runner/helm-errors.js';
import { PROTOCOL, REQUEST_VARIABLE } from '../../../../src/api/runner/request.js';
import { resultOf } from '../../../../src/job/read/result.js';
import { summarizePod } from '../../../../src/job/read/summaries.js';
import { aChart, anExit, someManifests } from '../../builders.js';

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
  expect(resultOf(anExit(0, { deployed, unknown: true }), undefined)).toEqual({
    report: { protocol: PROTOCOL, kind: 'Applied', deployed },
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
    'an unknown reason is not guessed from the message',
    anExit(1, { error: { reason: 'toString', message: 'repo a not found' } }),
    { reason: 'HelmFailed', message: 'repo a not found' },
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

test("the runner's outcome counts for more than an exit code that a wrapper has changed", () => {
  expect(resultOf(anExit(0, { error: { reason: 'HookFailed' } }), undefined).failure?.reason).toBe('HookFailed');
  expect(resultOf({ ...anExit(0, {}), code: 1 }, undefined).failure).toBeUndefined();
});

test.each([
  ['a later protocol', { protocol: PROTOCOL + 1, kind: 'Applied' }],
  ['no protocol', { runner: 1, deployed: { revision: 1, chartVersion: '1.0.0' } }],
])('a runner of %s is no success, and its image is to be built again', (_, report) => {
  for (const code of [0, 1]) {
    expect(resultOf(anExit(code, JSON.stringify(report)), undefined)).toMatchObject({
      failure: { reason: 'Unsupported', message: expect.stringContaining('Build the image again') },
      report: { kind: 'Failed', owned: false },
    });
  }
});

const release = { revision: 2, chartVersion: '1.0.0' };
const plan = { add: 0, change: 1, remove: 0, changes: [], chartVersion: '1.1.0', riskDigests: 'none' };

test.each<[string, object, object, string?]>([
  ['an upgrade', { owned: true, deployed: release }, { kind: 'Applied', owned: true, deployed: release }],
  ['an upgrade with nothing to do', { unchanged: true, deployed: release }, { kind: 'Unchanged', deployed: release }],
  ['a plan', { plan: { ...plan, removals: 'none' } }, { kind: 'Planned', plan }],
  ['a check that finds a newer chart', { outdated: 'Chart' }, { kind: 'Checked', outdated: 'Chart' }],
  ['a check that finds no release', { release: 'Missing' }, { kind: 'Checked', release: 'Missing' }],
  [
    'a rollback by policy',
    { error: { reason: 'TestFailed', message: 'no' }, rolledBack: true },
    { kind: 'Failed', rolledBack: true },
    'TestFailed',
  ],
  ['a failure with no reason', { error: { message: 'no' } }, { kind: 'Failed' }, 'HelmFailed'],
  [
    'a refusal to delete data',
    { error: { reason: 'ApprovalRequired', message: 'no' } },
    { kind: 'Failed' },
    'PlanOutdated',
  ],
])('a Job that predates the protocol is understood when it reports %s', (_, stored, report, reason = undefined) => {
  const exit = anExit(reason ? 1 : 0, JSON.stringify({ runner: 1, reviews: true, ...stored }));
  const result = resultOf({ ...exit, predatesProtocol: true }, undefined);
  expect([result.report, result.failure?.reason]).toMatchObject([report, reason]);
});

test('a pod predates the protocol only if its request has no envelope', () => {
  const { spec } = someManifests(aChart()).job.spec.template;
  const status = { containerStatuses: [{ name: spec.containers[0].name, state: { terminated: { exitCode: 0 } } }] };
  const helmOf = (env) =>
    summarizePod({ spec: { containers: [{ ...spec.containers[0], env }] }, status } as object).helm;

  expect(helmOf(spec.containers[0].env)).toMatchObject({ predatesProtocol: false });
  expect(helmOf([{ name: REQUEST_VARIABLE, value: '{"action":"Apply"}' }])).toMatchObject({ predatesProtocol: true });
});
