/** Why an upgrade runs. It keeps the cause of the attempt before it, until the release is at the spec or an edit follows. */
import type { Trigger } from '../../../api/status/memory.js';
import type { Release, StatusRecord } from '../../../api/status/record.js';
import { specDigestOf } from '../../../job/inputs.js';
import { appliedBy, inputsOf, type Goal } from '../goal.js';
import type { Observed } from '../observed.js';

export function upgradeTrigger({ chart, related }: Observed, goal: Goal, record: StatusRecord): Trigger {
  const { attempt: last } = record;
  const specDigest = specDigestOf(chart.spec, related);
  if (!last) return { cause: 'Edit', specDigest };
  const isEdited = inputsOf(last) !== inputsOf(goal);
  const kept = { specDigest, planFirst: (!isEdited && last.trigger.planFirst) || undefined };
  const isRunUnfinished = !isEdited && last.trigger.cause === 'Run' && appliedBy(chart, last) !== inputsOf(last);
  if (goal.run !== last.run || isRunUnfinished) return { cause: 'Run', ...kept };
  if (followsCheck(goal, record)) return { cause: 'Check', ...kept };
  const hasSameSpec = last.trigger.specDigest
    ? last.trigger.specDigest === specDigest
    : last.generation === goal.generation;
  const isReference = isEdited ? hasSameSpec && last.action !== 'Rollback' : last.trigger.cause === 'Reference';
  return { cause: isReference ? 'Reference' : 'Edit', ...kept };
}

/** The recorded release. It is no longer `outdated` if a person's change replaces the upgrade that a check found due. */
export function releaseFor(goal: Goal, record: StatusRecord): Release | undefined {
  const { release } = record;
  const isUpgrade = goal.action === 'Apply' || goal.action === 'Plan';
  return isUpgrade && followsCheck(goal, record) ? release : release && { ...release, outdated: undefined };
}

/** Whether the upgrade includes the one that a check found due. */
function followsCheck(goal: Goal, { attempt: last, release }: StatusRecord): boolean {
  if (!last || !release?.outdated) return false;
  // An edit may be what the newer chart needs. But a newer chart that waits for approval must not hold the edit up.
  const outlastsEdit = release.sourceDigest === goal.sourceDigest && !last.trigger.planFirst;
  return inputsOf(last) === inputsOf(goal) || outlastsEdit;
}
