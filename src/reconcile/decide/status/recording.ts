/** How the start and the end of an attempt are entered in the record. */
import type { HelmChart } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import { ACTIONS } from '../../../api/runner/actions.js';
import type { Attempt, Outcome } from '../../../api/status/memory.js';
import { readRecord, withLatest, type Release, type StatusRecord } from '../../../api/status/record.js';
import { digest as digestOf } from '../../../job/digest.js';
import { GRACE_SECONDS } from '../../../job/pod/pod.js';
import { deployedIn, type Result } from '../../../job/read/result.js';
import { intervalStart } from '../checks/checks.js';
import { inputsOf, isRestored, requestOf, withTrigger } from '../goal.js';
import { releaseFor } from '../intent/cause.js';
import type { Observed, PassError } from '../observed.js';
import type { Progress } from '../progress.js';
import { recordCheck } from './findings.js';
import { historyAfter } from './history.js';
import { failureWithoutRunner, fieldsWithNoEffect, noReport, WITHOUT_RUNNER } from './plain-helm.js';

/** A pod that was deleted by force is gone from the API at once, but its processes get their grace period. */
const KILLED_WITHIN_MS = 1000 * (GRACE_SECONDS + 2);

/** The failures after which an approval no longer holds, and a new plan is made. */
const VOID_THE_PLAN = ['PlanOutdated', 'ChartNotFound'];

const SUPERSEDED = 'its rollout was not watched to the end, since a newer change was waiting';

type Ended = Attempt & { outcome: Outcome };

/** The record as a new decision starts from it. */
export function recordIn(chart: HelmChart): StatusRecord {
  const record = readRecord(chart);
  // A restored plan was made for a release that may have changed since, and its diff has gone with its Job.
  const plan = isRestored(chart, record.attempt) ? undefined : record.plan;
  return { ...record, plan, blocked: undefined };
}

/** For an attempt whose Job is about to be created. */
export function recordStart(
  record: StatusRecord,
  { attempt, isRetry }: { attempt: Attempt; isRetry: boolean },
  predatesNullSupport: boolean | undefined,
): StatusRecord {
  const { cause, pending } = attempt.trigger;
  const intervalStartedAt = isRetry || cause === 'Drift' ? intervalStart(record) : undefined;
  const started = withLatest({ ...record, intervalStartedAt }, attempt);
  if (pending) return started;
  return {
    ...started,
    failures: isRetry ? record.failures : undefined,
    plan: attempt.approved && record.plan,
    noticed: attempt.action === 'Check' ? record.noticed : undefined,
    release: releaseFor(attempt, record),
    predatesNullSupport,
  };
}

export function recordProgress(observed: Observed, progress: Progress): StatusRecord {
  const { chart, now } = observed;
  const record = recordIn(chart);
  switch (progress.kind) {
    case 'Settled':
      return record;
    case 'Starting':
    case 'Blocked':
    case 'Running':
      return withLatest(record, progress.attempt);
    case 'Lost':
      return withLatest(
        { ...record, release: releaseAfterFailure(record.release, progress.attempt, {}) },
        { ...progress.attempt, outcome: { result: 'Lost', at: iso(now), quietAt: iso(now + KILLED_WITHIN_MS) } },
      );
    case 'Ended': {
      const next = recordEnd(record, progress, observed);
      // Status was lost, and a later Job may have come and gone. With no digest, this one vouches for no spec.
      const mayBeOutdated = !record.attempt && progress.attempt.generation !== chart.metadata.generation;
      const unvouched = { digest: undefined, base: undefined };
      return mayBeOutdated ? { ...next, attempt: next.attempt && { ...next.attempt, ...unvouched } } : next;
    }
  }
}

/** For an attempt whose Job could not be created. */
export function recordRejection(
  record: StatusRecord,
  attempt: Attempt,
  { message, mayHaveLanded }: PassError,
  now: number,
): { next: StatusRecord; ended: Ended } {
  const quietAt = mayHaveLanded ? iso(now + KILLED_WITHIN_MS) : undefined;
  const outcome = { result: 'Failed', reason: 'JobRejected', message, at: iso(now), quietAt } as const;
  const release = mayHaveLanded ? releaseAfterFailure(record.release, attempt, {}) : record.release;
  const ended = { ...attempt, outcome };
  return { next: close(record, { release }, ended), ended };
}

/** For a Job that is deleted before it has started. With a `cause`, that still holds, and no other Job replaces it. */
export function recordCancellation(record: StatusRecord, attempt: Attempt, now: number, cause?: string): StatusRecord {
  const outcome = {
    result: 'Cancelled',
    at: iso(now),
    ...(cause && { reason: 'JobBlocked', message: cause }),
  } as const;
  const ended = { ...attempt, outcome };
  return cause && attempt.action === 'Check' ? recordCheck(record, ended, undefined) : withLatest(record, ended);
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

function recordEnd(
  record: StatusRecord,
  { attempt, result, sawExit }: Progress & { kind: 'Ended' },
  observed: Observed,
): StatusRecord {
  const { chart, now } = observed;
  const { report } = result;
  const failure = report ? result.failure : failureWithoutRunner(result.failure, attempt, observed);
  const skipped = report ? [] : fieldsWithNoEffect(attempt, chart);
  if (report?.kind === 'Superseded') {
    const outcome = {
      result: 'Cancelled',
      message: SUPERSEDED,
      partlyApplied: report.partlyApplied,
      at: iso(now),
    } as const;
    return close(record, afterFailure(record, attempt, result), { ...attempt, outcome });
  }
  if (!failure) {
    const message = report ? undefined : noReport([...WITHOUT_RUNNER, ...skipped]);
    const ended: Ended = { ...attempt, outcome: { result: 'Succeeded', message, at: iso(now) } };
    const { attempt: closed = ended, ...changes } = afterSuccess(record, ended, report);
    return close(record, changes, closed, report);
  }
  const remark = skipped.length > 0 && failure.reason !== 'JobInterrupted' ? `. ${noReport(skipped)}` : '';
  const outcome: Outcome = {
    result: 'Failed',
    ...failure,
    message: failure.message + remark,
    ...(report?.kind === 'Failed' && { rolledBack: report.rolledBack, tried: report.tried }),
    partlyApplied: report?.partlyApplied,
    at: iso(now),
    quietAt: sawExit ? undefined : iso(now + KILLED_WITHIN_MS),
  };
  return close(record, afterFailure(record, attempt, { failure, report }), { ...attempt, outcome }, report);
}

function afterFailure({ release: known, plan, check }: StatusRecord, attempt: Attempt, result: Result): StatusRecord {
  if (!ACTIONS[attempt.action].changesRelease) return {};
  const { report, failure } = result;
  const release = releaseAfterFailure(known, attempt, result);
  const isUntouched = report && !report.partlyApplied && release?.revision === known?.revision;
  return {
    release,
    plan: VOID_THE_PLAN.includes(failure?.reason ?? '') ? undefined : plan,
    // What the last check found of the objects may no longer be true.
    check: isUntouched || check?.release ? check : undefined,
  };
}

function afterSuccess(
  { release: known }: StatusRecord,
  attempt: Ended,
  report: Result['report'],
): Omit<StatusRecord, 'attempt'> & { attempt?: Ended } {
  const { digest, sourceDigest, jobName } = attempt;
  const release = { ...attempt.release, ...deployedIn(report), digest, sourceDigest };
  switch (attempt.action) {
    case 'Apply':
      return { release, plan: undefined, check: undefined };
    case 'Uninstall':
      return { release: undefined };
    case 'Rollback':
      // The chart that is deployed now may not be one that the spec's source gives, so nothing is pinned to it.
      return {
        release: { ...release, digest: known?.digest ?? digest, sourceDigest: undefined },
        check: undefined,
      };
    case 'Check':
      return {};
    case 'Plan':
      if (report?.kind !== 'Planned')
        return { attempt: { ...attempt, base: inputsOf(attempt) }, release, check: undefined };
      // No earlier approval may match the id, even if lost status has let the Job's name come round again.
      return {
        plan: {
          ...report.plan,
          id: digestOf([jobName, attempt.startedAt, requestOf(attempt), report.plan.chartDigest]).slice(0, 12),
          jobName,
          request: requestOf(attempt),
        },
      };
  }
}

/** Unless the runner says that it left nothing, there may be a release to uninstall later. */
function releaseAfterFailure(known: Release | undefined, attempt: Attempt, { report }: Result): Release | undefined {
  if (report?.owned === false || !ACTIONS[attempt.action].changesRelease) return known;
  const isSame = known && keyOf(known) === keyOf(attempt.release);
  const release = { ...(isSame && known), ...attempt.release, ...deployedIn(report) };
  // A revision that fails its tests is deployed all the same, and its version is no pin for the source before it.
  const isOtherChart = release.chartVersion !== known?.chartVersion || release.commit !== known?.commit;
  return isOtherChart && attempt.sourceDigest !== known?.sourceDigest
    ? { ...release, sourceDigest: undefined }
    : release;
}

function close(before: StatusRecord, changes: StatusRecord, attempt: Ended, report?: Result['report']): StatusRecord {
  const record = { ...before, ...changes };
  if (ACTIONS[attempt.action].isRoutine) {
    const checked = recordCheck(record, attempt, report);
    return { ...checked, history: historyAfter(checked, before.release, attempt, report) };
  }
  const { failures = 0 } = record;
  const { outcome } = attempt;
  const succeeded = outcome.result === 'Succeeded';
  return {
    ...withLatest(record, withTrigger(attempt, { repeats: undefined })),
    intervalStartedAt: succeeded ? undefined : record.intervalStartedAt,
    failures: { Succeeded: undefined, Failed: failures + 1, Cancelled: record.failures, Lost: record.failures }[
      outcome.result
    ],
    history: historyAfter(record, before.release, attempt, report),
  };
}
