import { expect, test } from '@jest/globals';
import { applyGoal, requestOf } from '../../../../../src/reconcile/decide/goal.js';
import { intentOf } from '../../../../../src/reconcile/decide/intent/intent.js';
import { aChart, anObserved, unrelated } from '../../../builders.js';

test('Manual approval refuses the policy that deletes what no plan showed', () => {
  const observed = anObserved(aChart({ approval: 'Manual', failurePolicy: 'reinstall' }));
  expect(intentOf(observed, {})).toMatchObject({ kind: 'Stalled', reason: 'InvalidSpec' });
});

test('a HelmChartConfig that changes no value still voids a plan', () => {
  const observed = anObserved(aChart({ approval: 'Manual' }));
  const overlaid = { ...observed, related: { ...unrelated, config: { forceConflicts: false } } };
  expect(requestOf(applyGoal(overlaid, {}))).not.toBe(requestOf(applyGoal(observed, {})));
});
