/** Whether a change that is due has to wait for the end of a hold, or for a window. */
import { holdOn } from '../../api/chart.js';
import type { StatusRecord } from '../../api/status/record.js';
import { nextOpening } from '../../job/windows.js';
import { isDeployed } from '../../workloads/summary.js';
import { departureIn } from './checks/departure.js';
import { isRestored, type Goal } from './goal.js';
import type { Observed } from './observed.js';
import type { Deferred } from './state.js';

/** The windows must be valid. */
export function deferralOf(observed: Observed, record: StatusRecord, goal: Goal): Deferred | undefined {
  const { chart, now } = observed;
  if (goal.action === 'Check' || goal.action === 'Rollback') return undefined;
  const because = holdOn(chart);
  if (because) return { kind: 'Held', because };
  // A plan is made ahead, so that it can be approved by the time that the window opens.
  if (goal.action !== 'Apply' || goal.trigger.cause === 'Run' || replacesNothing(observed, record)) return undefined;
  const opensAt = nextOpening(chart.spec, now);
  return opensAt ? { kind: 'AwaitingWindow', opensAt } : undefined;
}

/** After a restore, or for a release that is adopted, only a plan can tell whether there is anything to wait for. */
export function isUnexamined({ chart }: Observed, { attempt, release }: StatusRecord): boolean {
  return !release || isRestored(chart, attempt);
}

function replacesNothing({ live }: Observed, record: StatusRecord): boolean {
  const { release, plan } = record;
  if (release) return !release.digest || departureIn(record) === 'Missing';
  return plan ? !plan.replaces : live?.records?.some(isDeployed) === false;
}
