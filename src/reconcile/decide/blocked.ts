/** The one path for an error in observing or acting: the claim is set right, and status says why. All of this is pure. */
import { currentCondition, type HelmChart } from '../../api/chart.js';
import { FINALIZER } from '../../api/names.js';
import { ACTIONS } from '../../api/runner/actions.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, readRecord, withLatest, writeRecord } from '../../api/status/record.js';
import { isStoredAs } from '../../job/json.js';
import type { JobSummary } from '../../job/read/summaries.js';
import type { Observed, PassError } from './observed.js';
import { latestAttempt, progressOf, stillAtWork } from './progress.js';
import { mayBeStale, type Runs } from './stale-cache.js';
import { explained, failure, sentences } from './status/messages.js';
import { iso, recordIn, recordRejection } from './status/recording.js';
import { statusOf } from './status/status.js';
import { claimOf, type Claim, type Decision, type Event, type Step } from './step.js';

/** What is known when a pass has failed. Its inputs are not, since reading them may be what failed. */
export interface Failed extends Runs, Pick<Observed, 'now' | 'defaults'> {
  error: PassError;
  /** Why the first reaction to that error has failed too, if it has. */
  setback?: PassError;
  /** How many passes in a row have failed before this one. */
  failures: number;
  /** What the pass had decided. Without it, the Jobs and pods are only the cache's. */
  decision?: Decision;
  /** What the chart holds at present. */
  claim?: Claim;
  /** The finished Job of the namespace that is least worth keeping. */
  spareJob: () => JobSummary | undefined;
}

/** Most errors are over within the first, quick retries, and would only make Ready flicker. */
const UNREPORTED_FAILURES = 2;
/** An event that stands alone is repeated about every ten minutes, since it expires. */
const FAILURES_PER_EVENT = 60;
/** How long a quota takes to notice that a Job has gone. */
const QUOTA_LAG_MS = 2000;

export function whenBlocked(failed: Failed): Decision {
  const { chart, decision, error } = failed;
  const { finalizers = [], deletionTimestamp } = chart.metadata;
  if (deletionTimestamp && !finalizers.includes(FINALIZER)) return { steps: [] };

  const attempt = latestIn(readRecord(chart));
  if (error.stage === 'Job' && attempt && !attempt.outcome) return whenRejected(failed, attempt);
  const steps = failed.failures < UNREPORTED_FAILURES ? [] : report(failed);
  // Cleaning up comes last, so all else has happened as it was decided.
  if (error.stage === 'Cleanup') return { steps, claim: decision?.claim, wakeAt: decision?.wakeAt };
  return { steps, claim: claimLeft(failed) };
}

/** The attempt has no Job, and ends. The write starts another pass, which says so in the conditions. */
function whenRejected({ chart, claim, error, setback, now, spareJob }: Failed, attempt: Attempt): Decision {
  // Room may have been made already. The next pass finds the attempt without its Job.
  if (setback?.stage === 'Status') return { steps: [], claim };
  const record = readRecord(chart);
  // No deletion makes room under a limit of none, and a Job that cannot be deleted is none to spare.
  const mayMakeRoom = /exceeded quota: .*limited: (?!\S*=0$)/.test(error.message) && !setback;
  const job = mayMakeRoom && spareJob();
  if (job) {
    const times = { at: iso(now), quietAt: iso(now + QUOTA_LAG_MS) };
    const outcome = { result: 'Cancelled', reason: 'JobRejected', message: error.message, ...times } as const;
    const status = writeRecord(chart.status, withLatest(record, { ...attempt, outcome }));
    return {
      // In this order, the rejection is excused only if room was made.
      steps: [
        { kind: 'DeleteJob', job },
        { kind: 'SetStatus', status },
      ],
      claim: claimOf('Hold', attempt),
    };
  }

  const { next, ended } = recordRejection(record, attempt, error, now);
  const event = { type: 'Warning', ...failure(ended) } as const;
  return {
    steps: [
      { kind: 'SetStatus', status: writeRecord(chart.status, next) },
      { kind: 'CreateEvent', event },
    ],
    claim: error.mayHaveLanded ? claimOf('Hold', attempt) : undefined,
    ended,
  };
}

function report({ chart, decision, error, setback, failures, now, defaults }: Failed): Step[] {
  // An outdated CRD would accept the status only once it was no longer true.
  if (setback || error.isCrdOutdated) {
    const event = eventInPlaceOfStatus(error, setback ?? error);
    return failures % FAILURES_PER_EVENT === UNREPORTED_FAILURES ? [{ kind: 'CreateEvent', event }] : [];
  }
  const { blocked: earlier } = readRecord(chart);
  // A write of status starts another pass, so an error whose text differs each time would never let the chart rest.
  const blocked = earlier?.cause === error.stage ? earlier : { cause: error.stage, message: error.message };
  const why = explained('ControllerBlocked', blocked.message);
  const summary = { word: 'Blocked', ready: 'False', activity: 'Reconciling', ...why } as const;
  // Neither an old Job that stays nor a check that cannot start makes the conditions untrue.
  const isHarmless =
    error.stage === 'Cleanup' ||
    (error.stage === 'Inputs' && decision?.claim?.isRoutine) ||
    (decision && staysReady(chart, decision));
  const status = isHarmless
    ? writeRecord(chart.status, { ...readRecord(chart), blocked })
    : statusOf({ chart, now, defaults }, summary, { ...recordIn(chart), blocked });
  if (isStoredAs(status, chart.status)) return [];
  return [
    { kind: 'SetStatus', status },
    { kind: 'CreateEvent', event: { type: 'Warning', ...why } },
  ];
}

function eventInPlaceOfStatus(error: PassError, refusal: PassError): Event {
  const message = error.stage === 'Status' ? refusal.message : sentences(error.message, refusal.message);
  return refusal.isCrdOutdated
    ? { type: 'Warning', reason: 'ControllerBlocked', message: `${message}. Apply the CRDs of this version.` }
    : { type: 'Warning', ...explained('ControllerBlocked', message) };
}

/** Whether the chart is Ready, and would have been so had the pass not failed. */
function staysReady(chart: HelmChart, { steps }: Decision): boolean {
  const statuses = [chart.status, ...steps.flatMap((step) => (step.kind === 'SetStatus' ? step.status : []))];
  return statuses.every((status) => currentCondition({ ...chart, status }, 'Ready')?.status === 'True');
}

/** The error may last, so the chart keeps a slot only while its Helm runs, and its release while that is unsettled. */
function claimLeft(failed: Failed): Claim | undefined {
  const { claim, decision, now } = failed;
  const attempt = latestAttempt(failed);
  const progress = progressOf(failed);
  if (progress.kind === 'Blocked') return claimOf('Park', progress.attempt);
  if (attempt && stillAtWork(failed)) return claimOf('Hold', attempt);

  const hasUnrecordedResult = progress.kind !== 'Settled' && ACTIONS[progress.attempt.action].changesRelease;
  const mayStillRun = progress.kind === 'Lost' || now < Date.parse(attempt?.outcome?.quietAt ?? '');
  if (attempt && (hasUnrecordedResult || mayStillRun)) return claimOf('HoldRelease', attempt);
  const hadRelease = claim && !claim.kind.startsWith('Wait');
  return hadRelease && !decision && mayBeStale(failed, now) ? { ...claim, kind: 'HoldRelease' } : undefined;
}
