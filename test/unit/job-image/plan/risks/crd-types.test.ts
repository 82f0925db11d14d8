import { expect, test } from '@jest/globals';
import { lossesOf, prunedFrom, servedIn } from '../../../../../job-image/src/plan/risks/crds.js';

const head = { apiVersion: 'v1', kind: 'Any', metadata: { name: 'any' } };
const crdWith = (type: string) => {
  const openAPIV3Schema = { type: 'object', properties: { size: { type } } };
  return { ...head, spec: { versions: [{ name: 'v1', served: true, schema: { openAPIV3Schema } }] } };
};

test.each([
  ['string', 'object', 'big', true],
  ['number', 'integer', 1.5, true],
  ['integer', 'number', 1, false],
  ['string', 'string', 'big', false],
])('a field that goes from %s to %s, in an object that has %j, is lost: %s', (from, to, size, isLost) => {
  expect(lossesOf(crdWith(from), crdWith(to))).toEqual(isLost ? ['the field size of v1'] : []);
  expect(prunedFrom({ ...head, size } as never, servedIn(crdWith(to))[0])).toEqual(isLost ? ['size'] : []);
});
