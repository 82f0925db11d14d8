/** Whether a person has asked for an upgrade. One that nobody asked for may delete no data until it is approved. */
import type { HelmChart } from '../../api/chart.js';
import type { Attempt, StatusRecord } from '../../api/status.js';
import { appliedBy, inputsOf, isRestored, type Goal } from './goal.js';

/** Each attempt hands its cause on to the next, until the release is at the spec or a person's change takes over. */
export function causeOf(
  chart: HelmChart,
  goal: Goal,
  record: StatusRecord,
): Pick<Goal, 'unattended' | 'planFirst' | 'urgent'> {
  const { attempt: last, release } = record;
  if (!last) return {};
  const isEdited = inputsOf(last) !== inputsOf(goal);
  const isPending = !!release?.outdated || (!!last.unattended && appliedBy(chart, last) !== inputsOf(last));
  const unattended = isRestored(chart, last) || (isPending && (!isEdited || outlastsEdit(last, goal, record)));
  const planFirst = !isEdited && (last.planFirst || last.outcome?.reason === 'ApprovalRequired');
  const urgent = goal.run !== last.run || (!isEdited && last.urgent && appliedBy(chart, last) !== inputsOf(last));
  return { unattended: unattended || undefined, planFirst: planFirst || undefined, urgent: urgent || undefined };
}

/** Whether an upgrade that nobody asked for is still that, although the inputs have changed since. */
function outlastsEdit(last: Attempt, goal: Goal, { release, check }: StatusRecord): boolean {
  if (goal.run !== last.run) return false;
  // After a restore or someone else's Helm, the release differs from the spec by more than the edit asks for.
  if (release?.outdated !== 'Chart' || check?.release) return true;
  // The edit may be what the newer chart needs. But a chart that waits for approval must not hold the edit up.
  return release.sourceDigest === goal.sourceDigest && !last.planFirst;
}
