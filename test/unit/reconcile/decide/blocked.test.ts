import { expect, test } from '@jest/globals';
import { ApiError } from '../../../../src/kube/transport.js';
import { asBlocked, Blocked, type Stage } from '../../../../src/reconcile/blocked-error.js';
import { whenBlocked } from '../../../../src/reconcile/decide/blocked.js';
import { spareJob } from '../../../../src/reconcile/decide/cleanup.js';
import { anExit, noFreeSlot } from '../../builders.js';
import { after, edit, failedAt, fails, jobsGone, pass, pod, seconds, seeing, type Change } from './situations.js';

const running = [pass, pod({ kind: 'Running' })];
const exited = [pass, pod(anExit(0, {})), seconds(1)];
const deployed = [...exited, pass];
const checkDue = [edit({ interval: '1h' }), ...deployed, seconds(7200)];

test.each<[string, Stage, string | undefined, Change[]]>([
  ['is about to start a Job', 'Status', undefined, []],
  ['is in line for a slot', 'Observe', undefined, [seeing(noFreeSlot)]],
  ['has no Job', 'Job', undefined, [pass, jobsGone]],
  ['has a Job running', 'Observe', 'Hold', running],
  ['has a Job that cannot start', 'Status', 'Park', [pass, pod({ kind: 'NotStarted', blockedBy: 'ErrImagePull' })]],
  ['has a result to record', 'Observe', 'HoldRelease', exited],
  ['has a result to record and a Job to start', 'Status', 'HoldRelease', [...exited, edit({ version: '2.0.0' })]],
  ['has recorded its result', 'Cleanup', undefined, deployed],
])('a chart that %s, and fails at the stage %s, keeps the claim %s', (_, stage, claim, story) => {
  expect(whenBlocked(failedAt(stage, after(...story))).claim?.kind).toBe(claim);
});

test.each<[Stage, Change[], string]>([
  ['Finalizer', [], 'ControllerBlocked'],
  ['Observe', deployed, 'ControllerBlocked'],
  ['Inputs', [], 'ControllerBlocked'],
  ['Inputs', checkDue, 'Deployed'],
  ['Cleanup', deployed, 'Deployed'],
])('an error at the stage %s is in status (%#)', (stage, story, reason) => {
  const { internal, conditions } = after(...story, fails(stage)).chart.status;
  expect([internal.blocked, conditions[0].reason]).toEqual([{ cause: stage, message: 'a policy denies it' }, reason]);
});

test('the first errors go unreported, and a lasting one is reported once, though its text changes', () => {
  expect(whenBlocked(failedAt('Observe', after(), { failures: 1 })).steps).toEqual([]);
  const error = new Blocked('Observe', 'request 2 failed');
  expect(whenBlocked(failedAt('Observe', after(fails('Observe')), { error })).steps).toEqual([]);
});

test('an outdated CRD is reported in an event now and then, and not in a status that would be false if it were accepted', () => {
  const cause = new ApiError({ code: 422, message: 'strict decoding error: unknown field "status.internal"' });
  const error = asBlocked(cause, 'Status', 'The status cannot be written');
  const steps = [1, 2, 3, 62].map((failures) => whenBlocked(failedAt('Status', after(), { error, failures })).steps);
  const told = [{ event: { message: expect.stringContaining('Apply the CRDs') } }];
  expect(steps).toMatchObject([[], told, [], told]);
});

test('an error that cannot be written to status is reported in an event now and then', () => {
  const setback = new Blocked('Status', 'a webhook denies it');
  const steps = [1, 2, 3, 62].map((failures) => whenBlocked(failedAt('Observe', after(), { setback, failures })).steps);
  const told = [
    {
      event: { reason: 'ControllerBlocked', message: expect.stringMatching(/a policy denies it.*a webhook denies it/) },
    },
  ];
  expect(steps).toMatchObject([[], told, [], told]);
});

test.each([
  [3, ['DeleteJob', 'SetStatus'], undefined],
  [3, ['SetStatus', 'CreateEvent'], new Blocked('Cleanup', 'the Job cannot be deleted')],
  [3, [], new Blocked('Status', 'too many requests')],
  [0, ['SetStatus', 'CreateEvent'], undefined],
])('a quota of %i Jobs that is used up leads to %j (%#)', (limit, steps, setback) => {
  const upgraded = after(...deployed, edit({ version: '2.0.0' }), pass);
  const observed = { ...upgraded, jobs: upgraded.jobs.slice(0, 1) };
  const error = new Blocked(
    'Job',
    `exceeded quota: q, used: count/jobs.batch=${limit}, limited: count/jobs.batch=${limit}`,
  );
  const spare = () => spareJob('apps', observed.jobs, { get: () => observed.chart });
  expect(
    whenBlocked(failedAt('Job', observed, { error, setback, spareJob: spare })).steps.map(({ kind }) => kind),
  ).toEqual(steps);
});
