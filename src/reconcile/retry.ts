import { failureInfo, isFailureReason } from '../api/reasons.js';
import type { Spec } from '../api/spec.js';
import type { Attempt, Outcome } from '../api/status.js';
import { backoff } from '../runtime/backoff.js';

/** When a failed attempt is tried again, or why it is not. */
export type Retry = { at: number; notBecause?: never } | { at?: never; notBecause: string };

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 300_000;

export function retryOf(spec: Spec, action: Attempt['action'], outcome: Outcome, failures = 1): Retry {
  const at = Date.parse(outcome.at) + backoff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
  // A deletion never gives up: nobody would be watching its status.
  if (action === 'Uninstall') return { at };

  const { reason = '' } = outcome;
  const kind = isFailureReason(reason) ? failureInfo(reason).retry : undefined;
  if (outcome.rolledBack) return { notBecause: 'the release would flap between two revisions' };
  if (kind === 'never') return { notBecause: 'it would fail in the same way' };
  if (kind !== 'always' && action === 'Rollback') return { notBecause: 'a rollback is tried once' };
  if (kind !== 'always' && spec.failurePolicy === 'abort') return { notBecause: 'failurePolicy is abort' };
  if (failures > (spec.backOffLimit ?? Infinity))
    return { notBecause: `backOffLimit (${spec.backOffLimit}) is used up` };
  return { at };
}
