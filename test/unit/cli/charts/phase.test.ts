import { expect, test } from '@jest/globals';
import type { HelmChart } from '../../../../src/api/chart.js';
import { ANNOTATION } from '../../../../src/api/names.js';
import type { Attempt } from '../../../../src/api/status/memory.js';
import type { ProposedPlan } from '../../../../src/api/status/status.js';
import { pendingPlan, phaseOf } from '../../../../src/cli/charts/phase.js';
import { outcomeOf, type Goal } from '../../../../src/cli/charts/wait.js';
import { runOf } from '../../../../src/job/inputs.js';
import { statusOf, type Summary } from '../../../../src/reconcile/decide/status/status.js';
import { aChart, anAttempt, anObserved, START } from '../../builders.js';

type Said = [Summary['word'], Summary['ready'], Summary['activity'], Summary['reason']];
type Edit = Partial<HelmChart['metadata']>;

const SAID = {
  deployed: ['Succeeded', 'True', 'Idle', 'Deployed'],
  running: ['Running', 'Unknown', 'Reconciling', 'JobRunning'],
  blocked: ['Blocked', 'False', 'Reconciling', 'JobBlocked'],
  failed: ['Failed', 'False', 'Reconciling', 'HookFailed'],
  invalid: ['Failed', 'False', 'Stalled', 'InvalidSpec'],
  planned: ['AwaitingApproval', 'False', 'Reconciling', 'AwaitingApproval'],
  'rolled back': ['RolledBack', 'False', 'Stalled', 'RolledBack'],
  'ignored but deployed': ['Ignored', 'True', 'Idle', 'Ignored'],
  ignored: ['Ignored', 'False', 'Idle', 'Ignored'],
} satisfies Record<string, Said>;

const EDITS = {
  nothing: {},
  'an edit': { generation: 2 },
  'a run': { annotations: { [ANNOTATION.run]: 'now' } },
  'a rollback': { annotations: { [ANNOTATION.rollback]: '1@now' } },
  'its approval': { annotations: { [ANNOTATION.approve]: 'p1' } },
  'an old approval': { annotations: { [ANNOTATION.approve]: 'p0' } },
  'its deletion': { deletionTimestamp: new Date(START).toISOString() },
} satisfies Record<string, Edit>;

/** With the status that the controller writes, and then the user's edit. */
function chartThat(said: keyof typeof SAID, edit: Edit, attempt: Partial<Attempt> = {}): HelmChart {
  const [word, ready, activity, reason] = SAID[said];
  const outcome = said === 'failed' ? ({ result: 'Failed', reason, at: '' } as const) : undefined;
  const record = {
    attempt: anAttempt(aChart(), { outcome, ...attempt }),
    release: { name: 'web', namespace: 'apps', digest: 'd' },
    plan: { id: 'p1', changes: [] } as unknown as ProposedPlan,
  };
  const status = statusOf(anObserved(aChart()), { word, ready, activity, reason, message: 'Why.' }, record);
  return { ...aChart({}, edit), status };
}

test.each<[keyof typeof SAID, keyof typeof EDITS, Goal, string]>([
  ['deployed', 'nothing', 'Ready', 'Reached'],
  ['deployed', 'nothing', 'AwaitingApproval', 'Reached'],
  ['deployed', 'nothing', 'RolledBack', 'Unreachable'],
  ['deployed', 'an edit', 'Ready', 'Undecided'],
  ['deployed', 'a run', 'Ready', 'Undecided'],
  ['deployed', 'a rollback', 'Ready', 'Undecided'],
  ['deployed', 'a rollback', 'RolledBack', 'Undecided'],
  ['deployed', 'its deletion', 'Ready', 'Unreachable'],
  ['running', 'nothing', 'Ready', 'Undecided'],
  ['blocked', 'nothing', 'Ready', 'Unreachable'],
  ['blocked', 'a run', 'Ready', 'Undecided'],
  ['failed', 'nothing', 'Ready', 'Unreachable'],
  ['failed', 'an edit', 'Ready', 'Undecided'],
  ['failed', 'a run', 'Ready', 'Undecided'],
  ['invalid', 'a run', 'Ready', 'Unreachable'],
  ['planned', 'nothing', 'Ready', 'Undecided'],
  ['planned', 'nothing', 'AwaitingApproval', 'Reached'],
  ['planned', 'a run', 'AwaitingApproval', 'Undecided'],
  ['rolled back', 'nothing', 'Ready', 'Unreachable'],
  ['rolled back', 'nothing', 'RolledBack', 'Reached'],
  ['rolled back', 'a rollback', 'RolledBack', 'Undecided'],
  ['rolled back', 'a run', 'Ready', 'Undecided'],
  ['ignored but deployed', 'nothing', 'Ready', 'Reached'],
  ['ignored but deployed', 'a run', 'Ready', 'Unreachable'],
  ['ignored', 'nothing', 'Ready', 'Unreachable'],
])('for a chart that is %s, after %s, %s is %s', (said, edit, goal, outcome) =>
  expect(outcomeOf(chartThat(said, EDITS[edit]), goal)).toBe(outcome),
);

test('a run counts as taken up once the attempt has what the controller records of it', () => {
  const run = runOf(aChart({}, EDITS['a run']), undefined);
  expect(phaseOf(chartThat('deployed', EDITS['a run'], { run })).phase).toBe('Ready');
});

test.each<[keyof typeof SAID, keyof typeof EDITS, string | undefined]>([
  ['planned', 'nothing', 'p1'],
  ['planned', 'an old approval', 'p1'],
  ['planned', 'its approval', undefined],
  ['planned', 'an edit', undefined],
  ['planned', 'a run', undefined],
  ['running', 'nothing', undefined],
])('for a chart that is %s, after %s, the pending plan is %s', (said, edit, id) =>
  expect(pendingPlan(chartThat(said, EDITS[edit]))?.id).toBe(id),
);
