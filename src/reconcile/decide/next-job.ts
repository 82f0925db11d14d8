/** Sets what a HelmChart calls for against the Job under way, the last failure and the other charts. */
import { keyOf } from '../../api/key.js';
import { ACTIONS } from '../../api/runner/actions.js';
import { makesRevision } from '../../api/runner/request.js';
import type { Attempt, FailedJob } from '../../api/status/memory.js';
import { latestIn, type StatusRecord } from '../../api/status/record.js';
import { commandFor } from '../../job/command.js';
import { imageFor, timeoutOf } from '../../job/defaults.js';
import { jobName } from '../../job/names.js';
import { InvalidInput, orInvalid } from '../../job/validation/invalid.js';
import { checkDueAt, checkGoal } from './checks/checks.js';
import { editDueAt } from './checks/edits.js';
import { isSameRequest, withTrigger, type Goal } from './goal.js';
import { releaseFor } from './intent/cause.js';
import { intentOf } from './intent/intent.js';
import type { Observed } from './observed.js';
import { hasNoJob, stillAtWork, type Progress } from './progress.js';
import { retryOf } from './retry.js';
import { invalid, type AtRest, type AtWork, type Intent, type State } from './state.js';
import { cannotStart } from './status/messages.js';
import { iso } from './status/recording.js';
import { claimOf } from './step.js';
import { deferralOf } from './timing.js';

/** How long a Job that cannot start may keep a release from another HelmChart. */
const BLOCKED_CLAIM_MS = 15_000;
/** How soon a Job that could not start, and could not stay, is tried again while others still cannot. */
const WITHDRAWN_MS = 60_000;
/** How long a check may wait for its turn before status says so. */
const OVERDUE_MS = 15_000;

/** An intent that takes the last failure into account. Status shows `meanwhile` while the Job is due or runs. */
type Wanted = Exclude<Intent, { kind: 'Run' }> | { kind: 'Run'; goal: Goal; isRetry?: boolean; meanwhile?: AtRest };

export function stateOf(observed: Observed, progress: Progress, record: StatusRecord): State {
  const wanted = wantedOf(observed, record);
  switch (progress.kind) {
    case 'Starting':
    case 'Running': {
      // Interrupting Helm could leave the release half changed, so a newer change ends only a wait or a soak.
      const { attempt, kind } = progress;
      return {
        kind: 'Running',
        attempt,
        hasStarted: kind === 'Running',
        beside: stateShownDuring(attempt, wanted),
        report: observed.report,
        isOvertaken: makesRevision(attempt) && overtakes(observed, record, wanted, attempt),
        until: 'until' in wanted ? wanted.until : undefined,
      };
    }
    case 'Blocked':
      return {
        ...progress,
        kind: fateOf(observed, progress, wanted, record),
        beside: stateShownDuring(progress.attempt, wanted),
      };
    case 'Settled':
    case 'Ended':
    case 'Lost':
      if (wanted.kind === 'Finished') return lingering(observed, record) ?? wanted;
      return wanted.kind === 'Run' ? start(observed, wanted, record) : checking(observed, wanted, record);
  }
}

/** The wait for a Helm process that outlives its attempt, if there may be one. */
export function lingering(observed: Observed, record: StatusRecord): (AtRest & { kind: 'Waiting' }) | undefined {
  const atWork = stillAtWork(observed);
  if (atWork) return { kind: 'Waiting', message: `Waiting for ${atWork.metadata.name} to end` };
  const attempt = latestIn(record);
  const { reason, message: cause, quietAt = '' } = attempt?.outcome ?? {};
  const message =
    reason === 'JobRejected'
      ? `Job ${attempt?.jobName} is about to be tried again, after: ${cause}`
      : `Job ${attempt?.jobName} was not seen to exit: waiting until it cannot be running`;
  const until = Date.parse(quietAt);
  return observed.now < until ? { kind: 'Waiting', message, until } : undefined;
}

function wantedOf(observed: Observed, record: StatusRecord): Wanted {
  const wanted = afterLastAttempt(observed, record);
  const deferral = wanted.kind === 'Run' && deferralOf(observed, record, wanted.goal);
  if (!deferral) return wanted;
  // A failure must not pass for a chart that only waits.
  const { jobName = '', action = 'Apply', outcome } = record.attempt ?? {};
  const until = deferral.kind === 'Held' ? undefined : deferral.opensAt;
  if (!wanted.isRetry || outcome?.result !== 'Failed') return { ...deferral, until };
  const failed = { kind: 'Failed', job: { jobName, action, outcome } } as const;
  return deferral.kind === 'Held'
    ? { ...failed, retry: { notBecause: `the HelmChart is held (${deferral.because})` } }
    : { ...failed, retry: { at: until }, until, remark: 'Its retry waits for a window' };
}

function afterLastAttempt(observed: Observed, record: StatusRecord): Wanted {
  const last = record.attempt;
  const intent = intentOf(observed, record);
  if (intent.kind !== 'Run' || !last || !isSameRequest(last, intent.goal)) return intent;

  const { jobName, action, outcome, trigger } = last;
  if (outcome?.result === 'Cancelled' && outcome.reason === 'JobBlocked') {
    const until = Date.parse(outcome.at) + WITHDRAWN_MS;
    const [message, claim] = [cannotStart(last, outcome.message), claimOf('WaitToPark', last)];
    if (observed.now < until && !observed.turnFor(last.release).parkingIsFree)
      return { kind: 'Unmet', reason: 'JobBlocked', message, until, claim };
  }
  const again = (job: FailedJob | undefined): Wanted => ({
    kind: 'Run',
    goal: withTrigger(intent.goal, { repeats: job }),
    isRetry: true,
    meanwhile: job && { kind: 'Failed', job, retry: { isSlow: true } },
  });
  if (outcome?.result !== 'Failed') return again(trigger.repeats);

  const job = { jobName, action, outcome };
  const retry = retryOf(observed.chart.spec, action, outcome, record.failures);
  if (!retry.at || observed.now < retry.at) return { kind: 'Failed', job, retry, until: retry.at };
  return again(retry.isSlow ? job : undefined);
}

/** A change that has to wait, as for a hold, does not: the rollout would be given up with nothing to take its place. */
function overtakes(observed: Observed, record: StatusRecord, wanted: Wanted, attempt: Attempt): boolean {
  if (wanted.kind !== 'Run') return wanted.kind === 'Finished';
  // Whether it would be planned first does not change what is asked for.
  const goal: Goal = wanted.goal.action === 'Plan' ? { ...wanted.goal, action: 'Apply' } : wanted.goal;
  return !isSameRequest(attempt, goal) && !deferralOf(observed, record, goal);
}

/** Checks and slow retries do not change the Ready condition. This is the state that it shows while one runs. */
function stateShownDuring({ action }: Attempt, wanted: Wanted): AtRest | undefined {
  if (wanted.kind === 'Run') return wanted.meanwhile;
  return ACTIONS[action].isRoutine && wanted.kind !== 'Finished' ? wanted : undefined;
}

/** Whatever keeps a check from starting leaves the chart in its state. */
function checking(observed: Observed, state: AtRest, record: StatusRecord): State {
  const goal = checkGoal(observed, state, record);
  if (!goal) return state;
  const { now } = observed;
  const until = (time: number): AtRest => ({ ...state, until: Math.min(state.until ?? Infinity, time) });
  const dueAt = Math.min(checkDueAt(observed, record), editDueAt(observed, record));
  if (now < dueAt) return until(dueAt);

  const next = start(observed, { goal }, record);
  if (next.kind === 'Due') return { ...next, beside: state };
  if (next.kind === 'Stalled' || next.kind === 'Unmet')
    return { ...state, remark: `No check can run: ${next.message}` };
  const { claim } = next;
  if (now < dueAt + OVERDUE_MS) return { ...until(dueAt + OVERDUE_MS), claim };
  return claim ? { ...state, claim, remark: 'A check is overdue: it waits for a free slot' } : state;
}

function start(
  observed: Observed,
  { goal, isRetry = false, meanwhile }: Omit<Wanted & { kind: 'Run' }, 'kind'>,
  record: StatusRecord,
): AtRest | (AtWork & { kind: 'Due' }) {
  const last = latestIn(record);
  const number = last ? last.number + Number(!hasNoJob(last)) : 1;
  const attempt = { ...goal, number, jobName: jobName(observed.chart, number), startedAt: iso(observed.now) };
  const command = orInvalid(() => commandFor(observed, attempt, releaseFor(goal, record)));
  if (command instanceof InvalidInput)
    return invalid(command, ACTIONS[goal.action].rendersChart ? observed : undefined);
  const wait = lingering(observed, record) ?? queued(observed, goal);
  if (!wait) return { kind: 'Due', attempt, command, isRetry, beside: meanwhile };
  return meanwhile ? { ...meanwhile, claim: wait.claim } : wait;
}

function queued({ turnFor }: Observed, goal: Goal): AtRest | undefined {
  const { releaseIsFree, shareIsFree, slotIsFree } = turnFor(goal.release);
  const message = 'Waiting for a free slot: MAX_CONCURRENT_JOBS Jobs are running';
  if (ACTIONS[goal.action].isRoutine && !shareIsFree)
    return { kind: 'Queued', message, claim: claimOf('WaitForShare', goal) };
  if (!releaseIsFree) {
    const message = `Waiting for another HelmChart that names release ${keyOf(goal.release)}`;
    return { kind: 'Queued', message, claim: claimOf('WaitForRelease', goal) };
  }
  return slotIsFree ? undefined : { kind: 'Queued', message, claim: claimOf('WaitForSlot', goal) };
}

/** What becomes of a Job that cannot start. */
function fateOf(
  observed: Observed,
  { attempt, job }: Progress & { kind: 'Blocked' },
  wanted: Wanted,
  record: StatusRecord,
): 'Blocked' | 'Superseded' | 'Withdrawn' {
  const { chart, now, defaults, turnFor } = observed;
  if (wanted.kind === 'Finished') return 'Superseded';
  const goal = wanted.kind === 'Run' ? wanted.goal : checkGoal(observed, wanted, record);
  if (!goal || !isSameRequest(attempt, goal)) return 'Superseded';

  const { releaseIsWanted, parkingIsFree } = turnFor(attempt.release);
  const age = now - Date.parse(attempt.startedAt);
  // Started any later, the Job could reach its deadline before Helm reached its timeout.
  const isLate = age > 1000 * (timeoutOf(chart, defaults) + 60);
  const isInTheWay = age > BLOCKED_CLAIM_MS && releaseIsWanted;
  if (isLate || isInTheWay || job.image !== imageFor(chart, attempt.action, record.release, defaults))
    return 'Superseded';
  return parkingIsFree ? 'Blocked' : 'Withdrawn';
}
