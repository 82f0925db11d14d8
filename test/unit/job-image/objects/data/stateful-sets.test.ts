import { expect, test } from '@jest/globals';
import {
  afterUpgrade,
  isLostByScaling,
  ordinalOf,
  type StatefulSet,
} from '../../../../../job-image/src/objects/data/stateful-sets.js';

const set = (replicas?: number, whenScaled?: string, more: object = {}): StatefulSet => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name: 'db' },
  spec: {
    replicas,
    persistentVolumeClaimRetentionPolicy: { whenScaled },
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
    ...more,
  },
});
const lost = (live: StatefulSet, wanted: StatefulSet) =>
  [0, 1, 2, 3].filter((ordinal) => isLostByScaling(live, wanted, `data-db-${ordinal}`));

test.each([
  ['data-db-0', 0],
  ['data-db-12', 12],
  ['data-db', undefined],
  ['data-db-2-0', undefined],
  ['logs-db-0', undefined],
])('the claim %s is for pod %s', (claim, ordinal) => expect(ordinalOf(set(), claim)).toBe(ordinal));

test.each([
  ['scaling down under Delete', set(3, 'Delete'), set(1, 'Delete'), [1, 2]],
  ['scaling to zero', set(undefined, 'Delete'), set(0, 'Delete'), [0]],
  ['scaling down under Retain', set(3, 'Retain'), set(1, 'Retain'), []],
  ['scaling up', set(1, 'Delete'), set(3, 'Delete'), []],
  ['scaling down while turning to Delete', set(3), set(2, 'Delete'), [2]],
  ['scaling down while turning to Retain', set(3, 'Delete'), set(2, 'Retain'), []],
  ['moving the first ordinal', set(2, 'Delete'), set(2, 'Delete', { ordinals: { start: 1 } }), [0]],
  ['turning to Delete while pods are leaving', { ...set(1), status: { replicas: 3 } }, set(1, 'Delete'), [1, 2]],
  ['no change while pods are leaving anyway', { ...set(1, 'Delete'), status: { replicas: 3 } }, set(1, 'Delete'), []],
])('the claims that are lost by %s', (_, live, wanted, ordinals) => expect(lost(live, wanted)).toEqual(ordinals));

test.each([
  ['undoes a scaling by hand', set(1, 'Delete'), set(1, 'Delete'), [1, 2]],
  ['leaves the replicas to others', set(undefined, 'Delete'), set(undefined, 'Delete'), []],
  ['drops the replicas, which go back to one', set(3, 'Delete'), set(undefined, 'Delete'), [1, 2]],
  ['scales down under a policy that was set by hand', set(3), set(2), [2]],
  ['scales down and drops the policy', set(3, 'Delete'), set(2), []],
  ['adopts and scales down', undefined, set(2), [2]],
])('the claims that are lost by an upgrade that %s', (_, stored, next, ordinals) => {
  const live = set(3, 'Delete');
  expect(lost(live, afterUpgrade(live, stored, next))).toEqual(ordinals);
});
