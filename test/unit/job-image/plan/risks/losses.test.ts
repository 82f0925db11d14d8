import { expect, test } from '@jest/globals';
import type { Review } from '../../../../../job-image/src/plan/review.js';
import { droppedKeys, lossRisksOf } from '../../../../../job-image/src/plan/risks/losses.js';
import { aRequest, existing, history, stored } from '../../builders.js';

const risksIn = (review: object, chartName = 'app') =>
  lossRisksOf(
    { release: {}, next: {}, losses: [], immutables: { recreations: [] }, ...review } as Review,
    aRequest(),
    chartName,
  );
const [a, b] = ['a', 'b'].map((name) => existing('PersistentVolumeClaim', name));

test.each([
  ['a claim', { object: a, data: [a] }, 'is deleted, with its data', undefined],
  ['a StatefulSet', { object: existing('StatefulSet'), data: [b, a] }, 'is deleted, with 2 claims: b, a', [a.id, b.id]],
  [
    'a CRD',
    { object: existing('CustomResourceDefinition'), data: [existing('Widget')] },
    'is deleted, with 1 object',
    [],
  ],
  [
    'a claim by scaling',
    { object: a, data: [a], scaledDown: 'StatefulSet db' },
    'is deleted, with its data, as StatefulSet db is scaled down',
    undefined,
  ],
])('the loss of %s says how much goes, and is approved by its volumes', (_, loss, message, details) => {
  expect(risksIn({ losses: [loss] })).toEqual([
    { kind: 'DataDeleted', object: `${loss.object.kind} a`, message, details },
  ]);
});

test.each<[string, object, object, object, string[]]>([
  ['a key that goes', { a: { b: 1, c: 1 } }, { a: { c: 1 } }, {}, ['a.b']],
  ['a map that goes', { a: { b: 1, c: [1] } }, {}, {}, ['a.b', 'a.c']],
  ['a value that changes', { a: 1, b: [1, 2] }, { a: false, b: [] }, {}, []],
  ['a map that is replaced on purpose', { a: { b: 1 } }, { a: null }, {}, []],
  ['a value that is the default anyway', { a: [1], b: 1 }, {}, { a: [1], b: 2 }, ['b']],
  ['a key that every object inherits', { constructor: 1 }, {}, {}, ['constructor']],
])('the values that are dropped with %s', (_, before, after, defaults, keys) => {
  expect(droppedKeys(before, after, defaults)).toEqual(keys);
});

function adoption(state = 'Unmanaged', text = 'deployed') {
  const [holder] = history(text);
  return { release: { state, holder, base: stored(holder, { config: { a: 'hunter2', b: 1, c: 1, d: 1, e: 1 } }) } };
}

test("an adoption that would drop a person's values names their keys, and no value", () => {
  expect(risksIn(adoption())).toEqual([
    {
      kind: 'ValuesDropped',
      object: 'Release apps/web',
      message: 'has values that this HelmChart lacks, and would lose them: a, b, c, d, and 1 more',
      details: ['a', 'b', 'c', 'd', 'e'],
    },
  ]);
});

test.each([
  ["the HelmChart's own release", adoption('OutOfSync'), 'app'],
  ['a release that bears its name', adoption('Unmanaged', 'deployed:a1'), 'app'],
  ['another chart', adoption(), 'other'],
  ['an adoption that has them all', { ...adoption(), next: { config: { a: 2, b: 2, c: 2, d: 2, e: 2 } } }, 'app'],
])('values are no loss for %s', (_, review, chartName) => expect(risksIn(review, chartName)).toEqual([]));
