/** What a HelmChart's next attempt would be about, and how that compares with its last. */
import { placeOf } from '../api/chart.js';
import type { Attempt } from '../api/status.js';
import { digestsOf, runOf } from '../job/inputs.js';
import type { Ledger } from './ledger.js';
import type { Observed } from './observed.js';

export type Goal = Omit<Attempt, 'number' | 'jobName' | 'startedAt' | 'outcome'>;

/** Throws InvalidInput if the values cannot be gathered, which an uninstall does not need. */
export function goalOf({ chart, related }: Observed, { attempt, release }: Ledger): Goal {
  const { generation, deletionTimestamp } = chart.metadata;
  if (!deletionTimestamp)
    return { action: 'Apply', generation, release: placeOf(chart), ...digestsOf(chart, related, attempt?.run) };
  const { name, namespace } = release ?? placeOf(chart);
  return { action: 'Uninstall', generation, release: { name, namespace }, run: runOf(chart, attempt?.run) };
}

export function hasSameInputs(attempt: Attempt, goal: Goal): boolean {
  return attempt.action === goal.action && attempt.digest === goal.digest && attempt.run === goal.run;
}

/** Any edit, even of something that shapes no release, may be the fix for a Job that failed or cannot start. */
export function isSameRequest(attempt: Attempt, goal: Goal): boolean {
  return (
    hasSameInputs(attempt, goal) && attempt.generation === goal.generation && attempt.accessDigest === goal.accessDigest
  );
}
