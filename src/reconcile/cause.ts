/** Whether a person has asked for an upgrade. One that nobody asked for may delete no data until it is approved. */
import type { HelmChart } from '../api/chart.js';
import { inputsOf, isRestored, type Goal } from './goal.js';
import type { Ledger } from './ledger.js';

/** Each attempt hands its cause on to the next, for as long as the inputs stay the same. */
export function causeOf(
  chart: HelmChart,
  goal: Goal,
  { attempt: last, release }: Ledger,
): Pick<Goal, 'unattended' | 'planFirst'> {
  if (!last) return {};
  if (inputsOf(last) === inputsOf(goal)) {
    const unattended = last.unattended || !!release?.outdated || isRestored(chart, last);
    const planFirst = last.planFirst || last.outcome?.reason === 'ApprovalRequired';
    return { unattended: unattended || undefined, planFirst: planFirst || undefined };
  }
  // An edit of a value may be what the newer chart needs, so that chart is still followed. But one that waits for
  // approval must not hold up the edit.
  const followsChart = release?.outdated === 'Chart' && release.sourceDigest === goal.sourceDigest && !last.planFirst;
  return { unattended: followsChart || undefined };
}
