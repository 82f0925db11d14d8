import { expect, test } from '@jest/globals';
import type { Spec } from '../../../../src/api/spec/spec.js';
import type { Attempt, Outcome } from '../../../../src/api/status/memory.js';
import { retryOf } from '../../../../src/reconcile/decide/retry.js';
import { aChart, START } from '../../builders.js';

/** The delay in seconds, or why there is no retry. */
function retry(spec: Partial<Spec>, outcome: Partial<Outcome>, failures = 1, action: Attempt['action'] = 'Apply') {
  const failed: Outcome = { result: 'Failed', reason: 'HelmFailed', at: new Date(START).toISOString(), ...outcome };
  const { at, notBecause } = retryOf(aChart(spec).spec, action, failed, failures);
  return at === undefined ? notBecause : (at - START) / 1000;
}

test('the delay doubles from 5 seconds to 5 minutes, and stays there', () => {
  const delays = [1, 2, 3, 4, 5, 6, 7, 8, 5000].map((failures) => retry({}, {}, failures));
  expect(delays).toEqual([5, 10, 20, 40, 80, 160, 300, 300, 300]);
});

const SAME = 'it would fail in the same way';
const FLAP = 'the release would flap between two revisions';

test.each<[string, Partial<Spec>, Partial<Outcome>, number, number | string]>([
  ['a permanent error is not retried', {}, { reason: 'ImmutableField' }, 1, SAME],
  ['one that may heal is retried slowly', {}, { reason: 'RenderFailed', mayHeal: true }, 1, 30],
  ['up to every 15 minutes', {}, { reason: 'ObjectExists', mayHeal: true }, 9, 900],
  [
    'but not under abort',
    { failurePolicy: 'abort' },
    { reason: 'ObjectExists', mayHeal: true },
    1,
    'failurePolicy is abort',
  ],
  [
    'a permanent error is not retried under reinstall',
    { failurePolicy: 'reinstall' },
    { reason: 'RenderFailed' },
    1,
    SAME,
  ],
  ["a newer controller's reason is retried", {}, { reason: 'Unheard' }, 1, 5],
  ['abort stops at the first failure', { failurePolicy: 'abort' }, {}, 1, 'failurePolicy is abort'],
  ['abort outlasts an outage', { failurePolicy: 'abort' }, { reason: 'SourceUnavailable' }, 1, 5],
  ['abort outlasts an eviction', { failurePolicy: 'abort' }, { reason: 'JobInterrupted' }, 1, 5],
  ['a rollback is final', { failurePolicy: 'rollback' }, { rolledBack: true }, 1, FLAP],
  ['even for a passing error', { failurePolicy: 'rollback' }, { reason: 'MissingAPI', rolledBack: true }, 1, FLAP],
  ['with nothing to roll back to, rollback retries', { failurePolicy: 'rollback' }, {}, 1, 5],
  ['backOffLimit 0 allows no retry', { backOffLimit: 0 }, {}, 1, 'backOffLimit (0) is used up'],
  ['backOffLimit 2 allows a second retry', { backOffLimit: 2 }, {}, 2, 10],
  ['and no third', { backOffLimit: 2 }, {}, 3, 'backOffLimit (2) is used up'],
  ['backOffLimit counts outages', { backOffLimit: 0 }, { reason: 'ChartNotFound' }, 1, 'backOffLimit (0) is used up'],
])('%s', (_, spec, outcome, failures, expected) => expect(retry(spec, outcome, failures)).toBe(expected));

test('an uninstall is retried whatever the spec and the error', () => {
  expect(retry({ failurePolicy: 'abort', backOffLimit: 0 }, { reason: 'RemovedAPI' }, 9, 'Uninstall')).toBe(300);
});
