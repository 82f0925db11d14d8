/** What a HelmChart's next attempt would be about, and how that compares with its last. */
import { placeOf, requestedRollback, type HelmChart } from '../../api/chart.js';
import type { Attempt, Trigger } from '../../api/status/memory.js';
import type { StatusRecord } from '../../api/status/record.js';
import { digest } from '../../job/digest.js';
import { digestsOf, runOf } from '../../job/inputs.js';
import { jobName } from '../../job/names.js';
import type { Observed } from './observed.js';

export type Goal = Omit<Attempt, 'number' | 'jobName' | 'startedAt' | 'outcome'>;

const USUAL_CAUSE: Record<Goal['action'], Trigger['cause']> = {
  Apply: 'Edit',
  Plan: 'Edit',
  Check: 'Interval',
  Rollback: 'Rollback',
  Uninstall: 'Deletion',
};

/** To deploy the spec. Throws InvalidInput if its values cannot be gathered. */
export function applyGoal(observed: Observed, record: StatusRecord): Goal {
  const { chart, related } = observed;
  return {
    ...recordedGoal('Apply', observed, record),
    release: placeOf(chart),
    ...digestsOf(chart, related, record.attempt?.run),
  };
}

/** To work on the release that status records, which needs nothing from the spec. */
export function recordedGoal(action: Goal['action'], { chart }: Observed, { attempt, release }: StatusRecord): Goal {
  const { name, namespace } = release ?? placeOf(chart);
  const { generation } = chart.metadata;
  const rollback = requestedRollback(chart);
  const trigger = { cause: USUAL_CAUSE[action] };
  return { action, trigger, generation, release: { name, namespace }, run: runOf(chart, attempt?.run), rollback };
}

export function withTrigger<T extends Goal>(goal: T, changes: Partial<Trigger>): T {
  return { ...goal, trigger: { ...goal.trigger, ...changes } };
}

/** Equal for two attempts that deploy the same thing, for the same `run` annotation. */
export function inputsOf({ digest = '', run }: Pick<Goal, 'digest' | 'run'>): string {
  return run ? `${digest}.${run}` : digest;
}

/** Also changes with any edit, which is what voids a plan. */
export function requestOf(goal: Goal): string {
  return digest([goal.generation, inputsOf(goal), goal.accessDigest]);
}

/** Whether the attempt was another HelmChart's, whose status a restore has brought along. A Job's name has the UID in it. */
export function isRestored(chart: HelmChart, attempt: Attempt | undefined): boolean {
  return !!attempt && attempt.jobName !== jobName(chart, attempt.number);
}

/** The inputs that the release is known to be at after this attempt. Any that may have changed it in part leaves none. */
export function appliedBy(chart: HelmChart, attempt: Attempt | undefined): string | undefined {
  if (isRestored(chart, attempt)) return undefined;
  return attempt?.action === 'Apply' && attempt.outcome?.result === 'Succeeded' ? inputsOf(attempt) : attempt?.base;
}

/** Any edit, even of something that shapes no release, may be the fix for a Job that failed or cannot start. */
export function isSameRequest(attempt: Attempt, goal: Goal): boolean {
  const identify = (each: Goal): string =>
    String([each.action, requestOf(each), each.action === 'Rollback' && each.rollback, each.trigger.onlyReports]);
  return identify(attempt) === identify(goal);
}
