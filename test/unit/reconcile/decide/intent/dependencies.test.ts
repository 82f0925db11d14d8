import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { dependenciesOf, type HelmChart } from '../../../../../src/api/chart.js';
import { keyOf } from '../../../../../src/api/key.js';
import {
  blockingDependents,
  unmetDependency,
  type Charts,
} from '../../../../../src/reconcile/decide/intent/dependencies.js';
import { aChart, SEEDED } from '../../../builders.js';

const deleted = { deletionTimestamp: '2030-01-01T00:00:00Z' };

/** A chart that was Ready at generation 1, and depends on the charts that the letters of `needs` name. */
function node(name: string, needs = '', metadata: Partial<HelmChart['metadata']> = {}): HelmChart {
  const ready = { type: 'Ready', reason: 'Deployed', message: '', observedGeneration: 1, lastTransitionTime: '' };
  return {
    ...aChart({ dependsOn: [...needs].map((each) => ({ name: each })) }, { name, ...metadata }),
    status: { observedGeneration: 1, conditions: [{ ...ready, status: 'True' }] },
  };
}

const graph = (all: HelmChart[]): Charts => ({
  get: (key) => all.find(({ metadata }) => keyOf(metadata) === key),
  dependentsOf: (key) => all.filter((chart) => dependenciesOf(chart).includes(key)),
});

test.each<[string, HelmChart, HelmChart[], string?, string?]>([
  ['no dependencies', node('a'), [], undefined, undefined],
  ['a diamond that is Ready', node('a', 'bc'), [node('b', 'd'), node('c', 'd'), node('d')], undefined, undefined],
  ['a cycle further down', node('a', 'b'), [node('b', 'c'), node('c', 'b')], undefined, undefined],
  ['two that are missing', node('a', 'bcd'), [node('c')], 'DependencyMissing', 'apps/b, apps/d'],
  ['a namesake elsewhere', node('a', 'b'), [node('b', '', { namespace: 'other' })], 'DependencyMissing', 'apps/b'],
  ['one with no status', node('a', 'b'), [aChart({}, { name: 'b' })], 'DependencyNotReady', 'apps/b'],
  ['one edited since it was Ready', node('a', 'b'), [node('b', '', { generation: 2 })], 'DependencyNotReady', 'apps/b'],
  ['one that is being deleted', node('a', 'b'), [node('b', '', deleted)], 'DependencyNotReady', 'apps/b'],
  ['itself', node('a', 'a'), [], 'DependencyCycle', 'apps/a -> apps/a'],
  ['two cycles', node('a', 'bc'), [node('b', 'c'), node('c', 'a')], 'DependencyCycle', ': apps/a -> apps/c -> apps/a'],
])('what keeps a chart from running, given %s', (_, chart, others, reason, text) => {
  expect(unmetDependency(chart, graph([chart, ...others]))).toEqual(
    reason && { reason, message: expect.stringContaining(text ?? '') },
  );
});

test.each<[string, string, HelmChart[], string[]]>([
  ['only a dependency', 'b', [node('b')], []],
  ['dependents', '', [node('c', 'a'), node('b', 'a')], ['apps/b', 'apps/c']],
  ['a dependent that is being uninstalled', '', [node('b', 'a', deleted)], ['apps/b']],
  ["a dependent that only another's finalizer holds", '', [node('b', 'a', { ...deleted, finalizers: ['x'] })], []],
  ['a cycle whose other chart stays', 'b', [node('b', 'a')], ['apps/b']],
  ['a cycle that is deleted, and a dependent outside it', 'b', [node('b', 'a', deleted), node('c', 'a')], ['apps/c']],
  ['itself', 'a', [], []],
])('what keeps a deleted chart from being uninstalled, given %s', (_, needs, others, expected) => {
  const chart = node('a', needs, deleted);
  expect(blockingDependents(chart, graph([chart, ...others]))).toEqual(expected);
});

test('of any charts that are all deleted, one can go first', () => {
  const names = [...'abcde'];
  fc.assert(
    fc.property(fc.array(fc.subarray(names), { minLength: 1, maxLength: names.length }), (needs) => {
      const all = needs.map((each, index) => node(names[index] ?? '', each.join(''), deleted));
      return all.some((chart) => blockingDependents(chart, graph(all)).length === 0);
    }),
    SEEDED,
  );
});
