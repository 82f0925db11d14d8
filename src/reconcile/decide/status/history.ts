/** The entries of `status.history`. */
import type { RunnerOutcome } from '../../../api/runner/outcome.js';
import type { Attempt, Outcome } from '../../../api/status/memory.js';
import type { Release, StatusRecord } from '../../../api/status/record.js';
import type { HistoryEntry } from '../../../api/status/status.js';

/** The two are counted apart, so that no run of failures, plans or repairs pushes out a change of the release. */
const KEPT = { revisions: 10, others: 5 };

type Ended = Attempt & { outcome: Outcome };

/** `before` is the release as it was when the attempt ended, and `record` has it as it is now. */
export function historyAfter(
  record: StatusRecord,
  before: Release | undefined,
  attempt: Ended,
  report: RunnerOutcome | undefined,
): HistoryEntry[] | undefined {
  const details = attempt.action === 'Check' ? repairsIn(record) : detailsOf(record, attempt, report);
  if (!details) return record.history;
  const { jobName, action, generation, trigger, outcome, approved } = attempt;
  const entry: HistoryEntry = {
    jobName,
    action,
    generation,
    trigger: trigger.cause,
    result: outcome.reason ?? outcome.result,
    fromVersion: before?.chartVersion,
    ...(approved?.consent && {
      plan: approved.id,
      approvedBy: approved.consent.by,
      approvedInAdvance: approved.consent.isInAdvance,
    }),
    ...details,
    finishedAt: outcome.at,
  };
  const all = [entry, ...(record.history ?? [])];
  const kept = [
    ...all.filter(deployed).slice(0, KEPT.revisions),
    ...all.filter((each) => !deployed(each)).slice(0, KEPT.others),
  ];
  return all.filter((each) => kept.includes(each));
}

function detailsOf(
  { release, plan }: StatusRecord,
  { action, outcome, approved }: Ended,
  report: RunnerOutcome | undefined,
): Partial<HistoryEntry> {
  if (outcome.result !== 'Succeeded') return { chartVersion: outcome.tried?.chartVersion ?? approved?.chartVersion };
  if (action === 'Plan') return report?.kind === 'Planned' ? { chartVersion: plan?.chartVersion, plan: plan?.id } : {};
  return {
    revision: release?.revision,
    chartVersion: release?.chartVersion,
    ...(report?.kind === 'Applied' && report.changed),
  };
}

/** A check is entered only if it has repaired something. */
function repairsIn({ check, release }: StatusRecord): Partial<HistoryEntry> | undefined {
  const { corrected, count = 0 } = check?.drift ?? {};
  return corrected && count > 0 ? { chartVersion: release?.chartVersion, add: 0, change: count, remove: 0 } : undefined;
}

function deployed({ action, result }: HistoryEntry): boolean {
  return result === 'Succeeded' && (action === 'Apply' || action === 'Rollback');
}
