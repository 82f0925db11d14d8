/** The part of status that is the controller's memory, and how an attempt's end is entered in it. */
import { keyOf } from '../api/key.js';
import type { Spec } from '../api/spec.js';
import type { Attempt, HistoryEntry, Outcome, Release, Status } from '../api/status.js';
import { digest as digestOf } from '../job/digest.js';
import { GRACE_SECONDS } from '../job/pod.js';
import type { Result } from '../job/result.js';
import { fieldsNeedingRunner } from '../job/runner-fields.js';
import { inputsOf, isRestored, requestOf } from './goal.js';
import type { Observed } from './observed.js';
import type { Progress } from './progress.js';

export type Ledger = Pick<Status, 'attempt' | 'release' | 'failures' | 'history' | 'plan' | 'check'>;

const HISTORY_LENGTH = 5;
/** A pod that was deleted by force is gone from the API at once, but its processes get their grace period. */
const KILLED_WITHIN_MS = 1000 * (GRACE_SECONDS + 2);

const NEEDS_RUNNER = {
  reason: 'Unsupported',
  message: 'spec.approval and spec.interval need an image with the runner',
} as const;

export function record({ chart, now }: Observed, progress: Progress): Ledger {
  const { attempt, release, failures, history, plan, check } = chart.status ?? {};
  // A restored plan was made for a release that may have changed since, and its diff has gone with its Job.
  const ledger = { attempt, release, failures, history, plan: isRestored(chart, attempt) ? undefined : plan, check };
  switch (progress.kind) {
    case 'Settled':
      return ledger;
    case 'Starting':
    case 'Blocked':
    case 'Running':
      return { ...ledger, attempt: progress.attempt };
    case 'Refused':
      return close(ledger, progress.attempt, {
        result: 'Failed',
        reason: 'JobRejected',
        message: progress.message,
        at: iso(now),
      });
    case 'Lost':
      return {
        ...ledger,
        attempt: {
          ...progress.attempt,
          outcome: { result: 'Lost', at: iso(now), quietAt: iso(now + KILLED_WITHIN_MS) },
        },
        release: releaseAfterFailure(release, progress.attempt, {}),
      };
    case 'Ended': {
      const next = recordEnd(ledger, progress, chart.spec, now);
      // Status was lost, and a later Job may have come and gone. With no digest, this one vouches for no spec.
      const mayBeOutdated = !attempt && progress.attempt.generation !== chart.metadata.generation;
      return mayBeOutdated
        ? { ...next, attempt: next.attempt && { ...next.attempt, digest: undefined, base: undefined } }
        : next;
    }
  }
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

function recordEnd(
  ledger: Ledger,
  { attempt, result, sawExit }: Progress & { kind: 'Ended' },
  spec: Spec,
  now: number,
): Ledger {
  const { report } = result;
  const failure = result.failure ?? (!report && changesNothing(attempt) ? NEEDS_RUNNER : undefined);
  const skipped =
    report || attempt.action !== 'Apply' ? [] : fieldsNeedingRunner(spec).map((field) => `${field} had no effect`);
  if (!failure) {
    const message = report ? undefined : noReport(['the revision and chart version are unknown', ...skipped]);
    const next = { ...ledger, ...afterSuccess(ledger, attempt, report, now) };
    return close(next, next.attempt, { result: 'Succeeded', message, at: iso(now) });
  }
  const remark = skipped.length > 0 && failure.reason !== 'JobInterrupted' ? `. ${noReport(skipped)}` : '';
  const plan = ['PlanOutdated', 'ApprovalRequired'].includes(failure.reason) ? undefined : ledger.plan;
  return close({ ...ledger, plan, release: releaseAfterFailure(ledger.release, attempt, result) }, attempt, {
    result: 'Failed',
    reason: failure.reason,
    message: failure.message + remark,
    rolledBack: report?.rolledBack,
    at: iso(now),
    quietAt: sawExit ? undefined : iso(now + KILLED_WITHIN_MS),
  });
}

function afterSuccess(
  { release: known }: Ledger,
  attempt: Attempt,
  report: Result['report'],
  now: number,
): Ledger & { attempt: Attempt } {
  const { digest, sourceDigest, jobName } = attempt;
  const release = { ...attempt.release, ...report?.deployed, digest, sourceDigest };
  switch (attempt.action) {
    case 'Apply':
      return { attempt, release, plan: undefined, check: undefined };
    case 'Uninstall':
      return { attempt, release: undefined };
    case 'Rollback':
      // The chart that is deployed now may not be one that the spec's source gives, so nothing is pinned to it.
      return {
        attempt,
        release: { ...release, digest: known?.digest ?? digest, sourceDigest: undefined },
        check: undefined,
      };
    case 'Check':
      return {
        // An older runner would apply the upgrade whatever it deletes, but it can plan it.
        attempt: { ...attempt, planFirst: (report?.outdated && !report.reviews) || undefined },
        release: {
          ...known,
          ...release,
          outdated: report?.outdated,
        },
        check: {
          at: iso(now),
          release: report?.release,
          drift: report?.drift,
          warning: report?.warnings?.[0]?.message,
        },
      };
    case 'Plan':
      if (!report?.plan) return { attempt: { ...attempt, base: inputsOf(attempt) }, release, check: undefined };
      // The Job's name makes each id new, so that no earlier approval can match it.
      return {
        attempt,
        plan: {
          ...report.plan,
          id: digestOf([jobName, attempt.startedAt]).slice(0, 12),
          jobName,
          request: requestOf(attempt),
        },
      };
  }
}

function changesNothing({ action }: Attempt): boolean {
  return action === 'Plan' || action === 'Check';
}

function noReport(consequences: string[]): string {
  return `The Job left no report, as when its image has no runner: ${consequences.join('; ')}.`;
}

/** Unless the runner says that it left nothing, there may be a release to uninstall later. */
function releaseAfterFailure(known: Release | undefined, attempt: Attempt, { report }: Result): Release | undefined {
  if (report?.owned === false || changesNothing(attempt)) return known;
  const isSame = known && keyOf(known) === keyOf(attempt.release);
  const release = { ...(isSame && known), ...attempt.release, ...report?.deployed };
  // A revision that fails its tests is deployed all the same, and its version is no pin for the source before it.
  const isOfOtherSource = release.chartVersion !== known?.chartVersion && attempt.sourceDigest !== known?.sourceDigest;
  return isOfOtherSource ? { ...release, sourceDigest: undefined } : release;
}

function close(ledger: Ledger, attempt: Attempt, outcome: Outcome): Ledger {
  const { release, failures = 0, history = [] } = ledger;
  const succeeded = outcome.result === 'Succeeded';
  if (attempt.action === 'Check') {
    const check = succeeded ? ledger.check : { at: outcome.at, error: outcome.message, release: ledger.check?.release };
    return { ...ledger, attempt: { ...attempt, outcome }, check };
  }
  const entry: HistoryEntry = {
    jobName: attempt.jobName,
    action: attempt.action,
    generation: attempt.generation,
    result: outcome.reason ?? outcome.result,
    ...(succeeded && attempt.action !== 'Plan' && { revision: release?.revision, chartVersion: release?.chartVersion }),
    finishedAt: outcome.at,
  };
  return {
    ...ledger,
    attempt: { ...attempt, outcome },
    failures: succeeded ? undefined : failures + 1,
    history: [entry, ...history].slice(0, HISTORY_LENGTH),
  };
}
