/** Status as formats 1 and 2 stored it. */
import { expect, test } from '@jest/globals';
import { attemptSchema } from '../../../../src/api/status/memory.js';
import { migrateAttempt, migrateStatus } from '../../../../src/api/status/migration.js';

const place = { name: 'web', namespace: 'apps' };
const [earlier, later] = ['2030-01-01T00:00:00.000Z', '2030-01-02T00:00:00.000Z'];
const common = {
  number: 3,
  jobName: 'web-3',
  generation: 2,
  release: place,
  digest: 'inputs',
  sourceDigest: 'source',
  accessDigest: 'access',
  run: 'run',
  rollback: '1',
  base: 'base',
  startedAt: later,
};
const succeeded = { result: 'Succeeded', at: later };
const failed = { result: 'Failed', reason: 'RenderFailed', message: 'no', at: later, mayHeal: true };
const failedJob = { jobName: 'web-2', action: 'Apply', outcome: failed };

const stored = (value) => JSON.parse(JSON.stringify(value));
const migrated = (status) => stored(migrateStatus(status));

test.each([
  ['an edit', { action: 'Apply' }, { cause: 'Edit' }],
  ['a run', { action: 'Apply', urgent: true }, { cause: 'Run' }],
  ['a newer chart', { action: 'Plan', unattended: true, planFirst: true }, { cause: 'Check', planFirst: true }],
  ['a slow retry', { action: 'Apply', repeats: failedJob }, { cause: 'Edit', repeats: failedJob }],
  ['a second rollback', { action: 'Rollback', held: '2' }, { cause: 'Rollback', standingRollback: '2' }],
  ['an uninstall', { action: 'Uninstall' }, { cause: 'Deletion' }],
  ['a check under a hold', { action: 'Check', onlyReports: true }, { cause: 'Interval', onlyReports: true }],
  [
    'an early check',
    { action: 'Check', intervalFrom: earlier, round: 3, undone: 2 },
    { cause: 'Drift', series: { checks: 3, undoneRepairs: 2 } },
  ],
])('the flags of %s become its trigger', (_, flags, trigger) => {
  const attempt = migrateAttempt({ ...common, ...flags, outcome: succeeded } as never);

  expect(stored(attempt)).toEqual({ ...common, action: flags.action, trigger, outcome: succeeded });
  expect(attemptSchema.safeParse(attempt).error).toBeUndefined();
  expect(migrateAttempt(attempt)).toBe(attempt);
});

test('a failure that asked for a plan still does', () => {
  const outcome = { ...failed, reason: 'ApprovalRequired' };
  expect(migrateAttempt({ ...common, action: 'Apply', outcome } as never).outcome.reason).toBe('PlanOutdated');
});

test('what only the controller reads moves, and the rest stays where it is', () => {
  const shown = {
    status: 'AwaitingApproval',
    jobName: 'web-3',
    failures: 1,
    history: [{ jobName: 'web-3' }],
    check: { at: earlier },
  };
  const memory = {
    noticed: { at: earlier, what: 'An edit' },
    incidents: [{ kind: 'failed', since: earlier }],
    blocked: { cause: 'Cleanup', message: 'no' },
  };
  const ofRelease = { digest: 'inputs', sourceDigest: 'source', outdated: 'Chart' };
  const status = migrated({
    ...shown,
    ...memory,
    attempt: { ...common, action: 'Plan' },
    release: { ...place, revision: 2, ...ofRelease },
    plan: { id: 'p', changes: [], request: 'request', removals: 'abc' },
  });

  expect(status).toEqual({
    ...shown,
    release: { ...place, revision: 2 },
    plan: { id: 'p', changes: [] },
    internal: {
      ...memory,
      attempt: { ...common, action: 'Plan', trigger: { cause: 'Edit' } },
      release: ofRelease,
      plan: { request: 'request' },
      predatesNullSupport: true,
    },
  });
  expect(migrateStatus(status)).toBe(status);
});

test('a check that follows another attempt gets an attempt of its own', () => {
  const follows = { ...common, action: 'Apply', outcome: failed };
  const awaits = { chartVersion: '1.1.0' };
  const { internal } = migrated({ attempt: { ...common, number: 4, action: 'Check', follows, awaits } });

  expect(internal.attempt).toEqual({ ...follows, trigger: { cause: 'Edit' } });
  expect(internal.checkAttempt).toEqual({
    ...common,
    number: 4,
    action: 'Check',
    trigger: { cause: 'Interval', pending: awaits },
  });
});

test.each([
  ['an early check', { action: 'Check', intervalFrom: earlier, outcome: succeeded }, earlier],
  ['a retry that has failed', { action: 'Apply', failingSince: earlier, outcome: failed }, earlier],
  ['a retry that has succeeded', { action: 'Apply', failingSince: earlier, outcome: succeeded }, undefined],
])('the next check is due when it was, after %s', (_, attempt, intervalStartedAt) => {
  expect(migrated({ attempt: { ...common, ...attempt } }).intervalStartedAt).toBe(intervalStartedAt);
});
