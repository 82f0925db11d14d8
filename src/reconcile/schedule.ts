/** Sets what a HelmChart calls for against the Job under way, the last failure and the other charts. */
import { keyOf } from '../api/key.js';
import { commandFor } from '../job/command.js';
import { imageFor, timeoutOf } from '../job/defaults.js';
import { InvalidInput, orInvalid } from '../job/invalid.js';
import { jobName } from '../job/names.js';
import { isSameRequest, type Goal } from './goal.js';
import { intentOf } from './intent.js';
import { iso, type Ledger } from './ledger.js';
import type { Observed } from './observed.js';
import { hasNoJob, stillAtWork, type Progress } from './progress.js';
import { retryOf } from './retry.js';
import { invalid, type AtRest, type Intent, type State } from './state.js';

/** How long a Job that cannot start may keep a release from another HelmChart. */
const BLOCKED_CLAIM_MS = 15_000;
/** How soon a check that had to yield looks for a slot again. */
const CHECK_YIELD_MS = 5000;

export function stateOf(observed: Observed, progress: Progress, ledger: Ledger): State {
  const intent = intentOf(observed, ledger);
  const isBackground =
    ledger.attempt?.action === 'Check' &&
    (intent.kind === 'Deployed' ||
      (intent.kind === 'Ignored' && intent.isDeployed) ||
      (intent.kind === 'Run' && intent.goal.action === 'Check'));
  switch (progress.kind) {
    case 'Starting':
    case 'Running':
      // Interrupting Helm could leave the release half changed, so a newer spec waits its turn.
      return { kind: 'Running', attempt: progress.attempt, hasStarted: progress.kind === 'Running', isBackground };
    case 'Blocked':
      return {
        ...progress,
        kind: isOutdated(observed, progress, intent, ledger) ? 'Superseded' : 'Blocked',
        isBackground,
      };
    case 'Settled':
    case 'Ended':
    case 'Refused':
    case 'Lost':
      if (intent.kind === 'Finished') return lingering(observed, ledger) ?? intent;
      if (intent.kind !== 'Run') return intent;
      return intent.goal.action === 'Check'
        ? startCheck(observed, intent.goal, ledger)
        : startOrRetry(observed, intent.goal, ledger);
  }
}

/** The wait for a Helm process that outlives its attempt, if there may be one. */
export function lingering(observed: Observed, { attempt }: Ledger): (AtRest & { kind: 'Waiting' }) | undefined {
  const atWork = stillAtWork(observed);
  if (atWork) return { kind: 'Waiting', message: `Waiting for ${atWork.metadata.name} to end` };
  const until = Date.parse(attempt?.outcome?.quietAt ?? '');
  const message = `Job ${attempt?.jobName} was not seen to exit: waiting until it cannot be running`;
  return observed.now < until ? { kind: 'Waiting', message, until } : undefined;
}

function startOrRetry(observed: Observed, goal: Goal, ledger: Ledger): State {
  const last = ledger.attempt;
  const isRetry = !!last && isSameRequest(last, goal);
  if (isRetry && last.outcome?.result === 'Failed') {
    const retry = retryOf(observed.chart.spec, last.action, last.outcome, ledger.failures);
    if (!retry.at || observed.now < retry.at) return { kind: 'Failed', retry };
  }
  return start(observed, goal, ledger, isRetry);
}

/** A check never joins the line, and whatever keeps it from starting leaves the chart Ready. */
function startCheck(observed: Observed, goal: Goal, ledger: Ledger): State {
  const later = { kind: 'Deployed', until: observed.now + CHECK_YIELD_MS } as const;
  if (!observed.turnFor(goal.release).slotIsSpare) return later;
  const state = start(observed, goal, ledger, false);
  if (state.kind === 'Stalled' || state.kind === 'Unmet')
    return { kind: 'Deployed', remark: `No check can run: ${state.message}` };
  return state.kind === 'Due' ? state : later;
}

function start(observed: Observed, goal: Goal, ledger: Ledger, isRetry: boolean): State {
  const last = ledger.attempt;
  const number = last ? last.number + Number(!hasNoJob(last)) : 1;
  const attempt = { ...goal, number, jobName: jobName(observed.chart, number), startedAt: iso(observed.now) };
  const command = orInvalid(() => commandFor(observed, attempt, ledger.release));
  if (command instanceof InvalidInput) return invalid(command);
  const due = { kind: 'Due', attempt, command, isRetry, isBackground: goal.action === 'Check' } as const;
  return lingering(observed, ledger) ?? queued(observed, goal) ?? due;
}

function queued({ turnFor }: Observed, { release }: Goal): State | undefined {
  const { releaseIsFree, slotIsFree } = turnFor(release);
  if (!releaseIsFree) {
    const message = `Waiting for another HelmChart that names release ${keyOf(release)}`;
    return { kind: 'Queued', message, claim: { kind: 'WaitForRelease', release } };
  }
  const message = 'Waiting for a free slot: MAX_CONCURRENT_JOBS Jobs are running';
  return slotIsFree ? undefined : { kind: 'Queued', message, claim: { kind: 'WaitForSlot', release } };
}

function isOutdated(
  observed: Observed,
  { attempt, job }: Progress & { kind: 'Blocked' },
  intent: Intent,
  { release }: Ledger,
): boolean {
  const { chart, now, defaults, turnFor } = observed;
  if (intent.kind !== 'Run' || !isSameRequest(attempt, intent.goal)) return true;
  const age = now - Date.parse(attempt.startedAt);
  // Started any later, the Job could reach its deadline before Helm reached its timeout.
  const isLate = age > 1000 * (timeoutOf(chart, defaults) + 60);
  const isInTheWay = age > BLOCKED_CLAIM_MS && turnFor(attempt.release).releaseIsWanted;
  return isLate || isInTheWay || job.image !== imageFor(chart, attempt.action, release, defaults);
}
