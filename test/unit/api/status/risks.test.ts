import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { approvedBy, isApproved, isLoss, riskDigestsOf, type FoundRisk } from '../../../../src/api/status/risks.js';
import type { ProposedPlan } from '../../../../src/api/status/status.js';
import { SEEDED } from '../../builders.js';

const risk = (kind: string, object: string, details?: string[]): FoundRisk => ({ kind, object, message: '', details });
const claim = risk('DataDeleted', 'PersistentVolumeClaim db');
const namespace = (...volumes: string[]) => risk('DataDeleted', 'Namespace data', volumes);
const major = risk('MajorVersion', 'Chart web', ['1.0.0', 'web', '2.0.0']);
const values = risk('ValuesDropped', 'Release apps/web', ['a']);

test('only deleted data and dropped values are losses', () => {
  expect([claim, values, major, risk('Refused', 'a')].map(isLoss)).toEqual([true, true, false, false]);
});

test.each<[string, FoundRisk[], FoundRisk, boolean]>([
  ['the same risk', [claim, major], claim, true],
  ['the same risk in other words', [claim], { ...claim, message: 'other' }, true],
  ['any risk, if it had none', [], major, false],
  ['another object', [claim], risk('DataDeleted', 'PersistentVolumeClaim logs'), false],
  ['another risk to the same object', [risk('Refused', claim.object)], claim, false],
  ['a volume that has appeared since', [namespace('a')], namespace('a', 'b'), false],
  ['a volume in a namespace that had none', [namespace()], namespace('a'), false],
])('whether the approval of a plan covers %s', (_, planned, found, expected) => {
  expect(isApproved(found, riskDigestsOf(planned))).toBe(expected);
});

test('nothing is approved without a plan', () => expect(isApproved(major)).toBe(false));

// These digests are in the status of running clusters, so they must never be computed anew.
test.each([
  ['78aceac08a', claim],
  ['9f2d6354f5', major],
  ['d11e4d3ede', namespace('a', 'b')],
])('the stored digest %s still approves its risk', (riskDigests, found) => {
  expect(isApproved(found, approvedBy({ riskDigests, changes: [] } as ProposedPlan))).toBe(true);
});

test('a plan that was stored without digests approves the data that it names, and no other loss', () => {
  const changes = [
    { action: 'Remove', object: 'Namespace data', destructive: true },
    { action: 'Remove', object: claim.object },
  ];
  const approved = approvedBy({ changes } as ProposedPlan);
  const covered = [namespace('a'), major, claim, values].map((each) => isApproved(each, approved));
  expect(covered).toEqual([true, true, false, false]);
});

test("a plan's digests are short, whatever the number and the order of its risks", () => {
  const property = fc.property(fc.uniqueArray(fc.string(), { maxLength: 60, size: 'max' }), (names) => {
    const risks = names.map((name) => risk('DataDeleted', name));
    const digests = riskDigestsOf(risks);
    expect(riskDigestsOf(risks.toReversed())).toBe(digests);
    expect(digests.length).toBeLessThan(360);
    expect(riskDigestsOf([...risks, major])).not.toBe(digests);
    if (risks.length <= 32) expect(risks.filter((each) => !isApproved(each, digests))).toEqual([]);
  });
  fc.assert(property, SEEDED);
});
