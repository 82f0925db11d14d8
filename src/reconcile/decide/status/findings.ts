/** How what a check has found is entered in the record. One that has failed may have found something all the same. */
import type { Findings, RunnerOutcome } from '../../../api/runner/outcome.js';
import type { Attempt, Outcome } from '../../../api/status/memory.js';
import { withLatest, type StatusRecord } from '../../../api/status/record.js';
import { deployedIn } from '../../../job/read/result.js';
import { withTrigger } from '../goal.js';

type Report = (Findings & Pick<RunnerOutcome, 'deployed' | 'warnings'>) | undefined;

export function findingsIn(outcome: RunnerOutcome | undefined): Findings {
  return outcome?.kind === 'Checked' || outcome?.kind === 'Failed' ? outcome : {};
}

/** `attempt` is the check, with its outcome. */
export function recordCheck(
  record: StatusRecord,
  attempt: Attempt & { outcome: Outcome },
  outcome: RunnerOutcome | undefined,
): StatusRecord {
  const found = outcome && { ...findingsIn(outcome), deployed: deployedIn(outcome), warnings: outcome.warnings };
  const report = attempt.trigger.cause === 'Drift' ? withoutUpgradeTrigger(found) : found;
  const { at, result, message } = attempt.outcome;
  const error = result === 'Succeeded' ? undefined : message;
  const check = { at, error, warning: report?.warnings?.[0]?.message, drift: report?.drift };
  const ended = withLatest(record, attempt);
  if (attempt.trigger.pending) return recordCheckOfPendingChange(ended, attempt, check, report);

  const hasSeenRelease = !error || !!report?.release || !!report?.deployed;
  if (!hasSeenRelease) return { ...ended, check: { ...check, release: record.check?.release } };
  const { release, digest, sourceDigest } = attempt;
  return {
    ...ended,
    release: { ...record.release, ...release, ...report?.deployed, digest, sourceDigest, outdated: report?.outdated },
    check: { ...check, release: report?.release },
  };
}

/** Someone else's revision may be an emergency rollback, so only a check that was due anyway may lead to an upgrade. */
function withoutUpgradeTrigger(report: Report): Report {
  return report && { ...report, outdated: undefined };
}

/** For a check of a release that is not at the spec. It vouches for no inputs. */
function recordCheckOfPendingChange(
  record: StatusRecord,
  attempt: Attempt,
  check: NonNullable<StatusRecord['check']>,
  report: Report,
): StatusRecord {
  const { release: known } = record;
  const wasMissing = record.check?.release === 'Missing';
  const { deployed, release: found, outdated } = report ?? {};
  const isAnothers = !!deployed && !!known?.revision && (wasMissing || deployed.revision !== known.revision);
  const finding = found ?? (isAnothers ? 'Changed' : record.check?.release);
  const release = known && { ...known, ...deployed };
  const next = { ...record, release, check: { ...check, release: finding } };

  // The plan or the failure was about a chart that the source no longer gives.
  if (outdated === 'Chart') {
    const outdatedRelease = release && { ...release, outdated };
    return withLatest(
      { ...next, release: outdatedRelease, plan: undefined },
      withTrigger(attempt, { pending: undefined }),
    );
  }
  // A plan is true only of the revision that it was made against.
  const hasMoved = isAnothers || (found === 'Missing' && !wasMissing);
  return hasMoved ? { ...next, plan: undefined } : next;
}
