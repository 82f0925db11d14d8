import { ACTIONS } from '../../api/runner/actions.js';
import type { Spec } from '../../api/spec/spec.js';
import type { Attempt, Outcome } from '../../api/status/memory.js';
import { failureInfo, isFailureReason } from '../../api/status/reasons.js';
import { backoff } from '../../runtime/backoff.js';

/** When a failed attempt is tried again, or why it is not. A chart whose retry `isSlow` is Stalled meanwhile. */
export type Retry = { at?: number; isSlow?: boolean; notBecause?: string };

const QUICK_MS = [5000, 300_000] as const;
const SLOW_MS = [30_000, 900_000] as const;

export function retryOf(spec: Spec, action: Attempt['action'], outcome: Outcome, failures = 1): Retry {
  const { reason = '', mayHeal } = outcome;
  const after = ([first, longest]: readonly [number, number]): number =>
    Date.parse(outcome.at) + backoff(failures, first, longest);
  const { retries } = ACTIONS[action];
  // No limit is used up by a Job that never was.
  if (retries === 'All' || reason === 'JobRejected') return { at: after(QUICK_MS) };

  const kind = isFailureReason(reason) ? failureInfo(reason).retry : undefined;
  const stalls = kind === 'never' || kind === 'slowly';
  const causes = {
    'the release would flap between two revisions': outcome.rolledBack && spec.failurePolicy !== 'rollbackAndRetry',
    // Only the runner can tell whether the cluster had a part in it.
    'it would fail in the same way': stalls && !mayHeal,
    'a rollback is tried once': kind !== 'always' && retries === 'Outages',
    'failurePolicy is abort': kind !== 'always' && spec.failurePolicy === 'abort',
    [`backOffLimit (${spec.backOffLimit}) is used up`]: failures > (spec.backOffLimit ?? Infinity),
  };
  const notBecause = Object.keys(causes).find((cause) => causes[cause]);
  if (notBecause) return { notBecause };
  return stalls ? { at: after(SLOW_MS), isSlow: true } : { at: after(QUICK_MS) };
}
