/** What an attempt takes over from the one before it, until the release is at the spec or an edit replaces it. */
import type { HelmChart } from '../../api/chart.js';
import type { Attempt, StatusRecord } from '../../api/status.js';
import { appliedBy, inputsOf, type Goal } from './goal.js';

export function causeOf(
  chart: HelmChart,
  goal: Goal,
  record: StatusRecord,
): Pick<Goal, 'unattended' | 'planFirst' | 'urgent'> {
  const { attempt: last, release } = record;
  if (!last) return {};
  const isEdited = inputsOf(last) !== inputsOf(goal);
  const unattended = release?.outdated && (!isEdited || outlastsEdit(last, goal, record));
  const planFirst = !isEdited && last.planFirst;
  const urgent = goal.run !== last.run || (!isEdited && last.urgent && appliedBy(chart, last) !== inputsOf(last));
  return { unattended: unattended || undefined, planFirst: planFirst || undefined, urgent: urgent || undefined };
}

/** An edit may be what the newer chart needs. But a newer chart that waits for approval must not hold the edit up. */
function outlastsEdit(last: Attempt, goal: Goal, { release }: StatusRecord): boolean {
  return release?.sourceDigest === goal.sourceDigest && !last.planFirst;
}
