/** The part of status that is the controller's memory, and how an attempt's end is entered in it. */
import { keyOf } from '../api/chart.js';
import type { Spec } from '../api/spec.js';
import type { Attempt, HistoryEntry, Outcome, Release, Status } from '../api/status.js';
import { fieldsNeedingRunner } from '../job/command.js';
import { GRACE_SECONDS } from '../job/pod.js';
import type { Result } from '../job/result.js';
import type { Observed } from './observed.js';
import type { Progress } from './progress.js';

export type Ledger = Pick<Status, 'attempt' | 'release' | 'failures' | 'history'>;

const HISTORY_LENGTH = 5;
/** A pod that was deleted by force is gone from the API at once, but its processes get their grace period. */
const KILLED_WITHIN_MS = 1000 * (GRACE_SECONDS + 2);

export function record({ chart, now }: Observed, progress: Progress): Ledger {
  const { attempt, release, failures, history } = chart.status ?? {};
  const ledger = { attempt, release, failures, history };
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
      return mayBeOutdated ? { ...next, attempt: next.attempt && { ...next.attempt, digest: undefined } } : next;
    }
  }
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}

function recordEnd(ledger: Ledger, ended: Progress & { kind: 'Ended' }, spec: Spec, now: number): Ledger {
  const { attempt, result, sawExit } = ended;
  const { failure, report } = result;
  const skipped =
    report || attempt.action === 'Uninstall' ? [] : fieldsNeedingRunner(spec).map((field) => `${field} had no effect`);
  if (failure) {
    const remark = skipped.length > 0 && failure.reason !== 'JobInterrupted' ? `. ${noReport(skipped)}` : '';
    return close({ ...ledger, release: releaseAfterFailure(ledger.release, attempt, result) }, attempt, {
      result: 'Failed',
      reason: failure.reason,
      message: failure.message + remark,
      rolledBack: report?.rolledBack,
      at: iso(now),
      quietAt: sawExit ? undefined : iso(now + KILLED_WITHIN_MS),
    });
  }
  const { digest, sourceDigest } = attempt;
  const release = { ...attempt.release, ...report?.deployed, digest, sourceDigest };
  return close({ ...ledger, release: attempt.action === 'Apply' ? release : undefined }, attempt, {
    result: 'Succeeded',
    message: report ? undefined : noReport(['the revision and chart version are unknown', ...skipped]),
    at: iso(now),
  });
}

function noReport(consequences: string[]): string {
  return `The Job left no report, as when its image has no runner: ${consequences.join('; ')}.`;
}

/** Unless the runner says that it left nothing, there may be a release to uninstall later. */
function releaseAfterFailure(known: Release | undefined, attempt: Attempt, { report }: Result): Release | undefined {
  if (report?.owned === false) return known;
  const isSame = known && keyOf(known) === keyOf(attempt.release);
  return { ...(isSame && known), ...attempt.release, ...report?.deployed };
}

function close({ release, failures = 0, history = [] }: Ledger, attempt: Attempt, outcome: Outcome): Ledger {
  const succeeded = outcome.result === 'Succeeded';
  const entry: HistoryEntry = {
    jobName: attempt.jobName,
    action: attempt.action,
    generation: attempt.generation,
    result: outcome.reason ?? outcome.result,
    ...(succeeded && { revision: release?.revision, chartVersion: release?.chartVersion }),
    finishedAt: outcome.at,
  };
  return {
    attempt: { ...attempt, outcome },
    release,
    failures: succeeded ? undefined : failures + 1,
    history: [entry, ...history].slice(0, HISTORY_LENGTH),
  };
}
