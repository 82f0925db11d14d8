/** Names the situation that a HelmChart is in. The order of the questions here is the controller's policy. */
import { keyOf, placeOf } from '../api/chart.js';
import { failureInfo, isFailureReason, type Reason } from '../api/reasons.js';
import type { Attempt, Outcome } from '../api/status.js';
import { commandFor, imageFor, timeoutOf, type Command } from '../job/command.js';
import { digestsOf } from '../job/inputs.js';
import { InvalidInput } from '../job/invalid.js';
import { jobName } from '../job/names.js';
import type { JobView } from '../job/views.js';
import { backoff } from '../runtime/backoff.js';
import { iso, type Ledger } from './ledger.js';
import type { Observed } from './observed.js';
import { hasNoJob, stillAtWork, type Progress } from './progress.js';

export type State =
  | { kind: 'Running'; attempt: Attempt; hasStarted: boolean }
  | { kind: 'Blocked'; attempt: Attempt; cause: string }
  /** A blocked Job that is no longer what we would create. */
  | { kind: 'Superseded'; attempt: Attempt; job: JobView }
  | { kind: 'Deployed' }
  | { kind: 'Ignored'; isDeployed: boolean }
  | { kind: 'Invalid'; reason: Reason; message: string }
  /** Without `retryAt`, it is not tried again until something changes. */
  | { kind: 'Failed'; retryAt?: number }
  /** Something is due, but an earlier Helm process may still be running. */
  | { kind: 'Draining'; message: string; until?: number }
  | { kind: 'Queued' }
  | { kind: 'Due'; attempt: Attempt; command: Command; isRetry: boolean }
  /** The HelmChart is being deleted and nothing holds it. `leftBecause` says why its release stays. */
  | { kind: 'Finished'; leftBecause?: string };

/** What the next attempt would be about. */
type Goal = Omit<Attempt, 'number' | 'jobName' | 'startedAt' | 'outcome'>;

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 300_000;
/** A CRD's deletion shows in discovery a moment after it reaches the HelmCharts. Timestamps drop their fraction. */
const DISCOVERY_LAG_MS = 1500;

export function stateOf(observed: Observed, progress: Progress, ledger: Ledger): State {
  const goal = goalOf(observed, ledger);
  switch (progress.kind) {
    case 'Starting':
    case 'Running':
      // Interrupting Helm could leave the release half changed, so a newer spec waits its turn.
      return { kind: 'Running', attempt: progress.attempt, hasStarted: progress.kind === 'Running' };
    case 'Blocked':
      return { ...progress, kind: isOutdated(observed, progress, goal, ledger) ? 'Superseded' : 'Blocked' };
    case 'Settled':
    case 'Ended':
    case 'Refused':
    case 'Lost':
      return goal.action === 'Uninstall' ? whenDeleted(observed, goal, ledger) : whenWanted(observed, goal, ledger);
  }
}

function whenWanted(observed: Observed, goal: Goal, ledger: Ledger): State {
  const { attempt, release } = ledger;
  const hasMoved = !!release?.digest && keyOf(release) !== keyOf(goal.release);
  const isDeployed = attempt?.outcome?.result === 'Succeeded' && hasSameInputs(attempt, goal) && !hasMoved;

  if (observed.chart.spec.ignore) return { kind: 'Ignored', isDeployed };
  if (isDeployed) return { kind: 'Deployed' };
  if (hasMoved) {
    const message = `The release is ${keyOf(release)}, but the spec now names ${keyOf(goal.release)}`;
    return { kind: 'Invalid', reason: 'ReleaseMoved', message };
  }
  return run(observed, goal, ledger);
}

function whenDeleted(observed: Observed, goal: Goal, ledger: Ledger): State {
  const { chart, now, crdIsBeingDeleted, refusal } = observed;
  const finish = (leftBecause?: string): State => draining(observed, ledger) ?? { kind: 'Finished', leftBecause };

  if (!ledger.release) return finish();
  if (crdIsBeingDeleted) return finish('the HelmChart CRD is being deleted');
  if (refusal?.namespaceIsBeingDeleted)
    return finish("no Job can run while the HelmChart's namespace is being deleted");
  if (chart.metadata.finalizers?.includes('foregroundDeletion')) {
    // Until then, the garbage collector would delete the uninstall Job as well.
    return { kind: 'Draining', message: 'Waiting for the foreground deletion of earlier Jobs' };
  }
  const until = Date.parse(chart.metadata.deletionTimestamp ?? '') + DISCOVERY_LAG_MS;
  if (now < until) return { kind: 'Draining', message: 'The release is about to be uninstalled', until };
  return run(observed, goal, ledger);
}

function run(observed: Observed, goal: Goal, ledger: Ledger): State {
  const { chart, now, defaults } = observed;
  const last = ledger.attempt;
  const isRetry = !!last && isSameRequest(last, goal);
  if (isRetry && last.outcome?.result === 'Failed') {
    const retryAt = retryTime(last, last.outcome, ledger);
    if (retryAt === undefined || now < retryAt) return { kind: 'Failed', retryAt };
  }

  const number = last ? last.number + Number(!hasNoJob(last)) : 1;
  const attempt = { ...goal, number, jobName: jobName(chart, number), startedAt: iso(now) };
  try {
    const command = commandFor(chart, attempt, ledger.release, defaults);
    const turn: State = observed.slotIsFree ? { kind: 'Due', attempt, command, isRetry } : { kind: 'Queued' };
    return draining(observed, ledger) ?? turn;
  } catch (error) {
    if (error instanceof InvalidInput) return { kind: 'Invalid', reason: error.reason, message: error.message };
    throw error;
  }
}

function retryTime({ action }: Attempt, { reason = '', at }: Outcome, { failures = 1 }: Ledger): number | undefined {
  // A deletion never gives up: nobody would be watching its status.
  if (action === 'Apply' && isFailureReason(reason) && failureInfo(reason).permanent) return undefined;
  return Date.parse(at) + backoff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
}

function draining(observed: Observed, { attempt }: Ledger): State | undefined {
  const atWork = stillAtWork(observed);
  if (atWork) return { kind: 'Draining', message: `Waiting for ${atWork.metadata.name} to end` };
  const until = Date.parse(attempt?.outcome?.quietAt ?? '');
  const message = `Job ${attempt?.jobName} was not seen to exit: waiting until it cannot be running`;
  return observed.now < until ? { kind: 'Draining', message, until } : undefined;
}

function goalOf({ chart }: Observed, { attempt, release }: Ledger): Goal {
  const { generation, deletionTimestamp } = chart.metadata;
  const digests = digestsOf(chart, attempt?.run);
  if (!deletionTimestamp) return { action: 'Apply', generation, release: placeOf(chart), ...digests };
  const { name, namespace } = release ?? placeOf(chart);
  return { action: 'Uninstall', generation, release: { name, namespace }, run: digests.run };
}

function hasSameInputs(attempt: Attempt, goal: Goal): boolean {
  return attempt.action === goal.action && attempt.digest === goal.digest && attempt.run === goal.run;
}

/** Any edit, even of a field that shapes no release, may be the fix for a Job that failed or cannot start. */
function isSameRequest(attempt: Attempt, goal: Goal): boolean {
  return hasSameInputs(attempt, goal) && attempt.generation === goal.generation;
}

function isOutdated(
  { chart, now, defaults }: Observed,
  { attempt, job }: Progress & { kind: 'Blocked' },
  goal: Goal,
  { release }: Ledger,
): boolean {
  // Started any later, the Job could reach its deadline before Helm reached its timeout.
  const isLate = now > Date.parse(attempt.startedAt) + 1000 * (timeoutOf(chart, defaults) + 60);
  return isLate || !isSameRequest(attempt, goal) || job.image !== imageFor(chart, goal.action, release, defaults);
}
