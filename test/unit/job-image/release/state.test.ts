import { expect, test } from '@jest/globals';
import type { Revision } from '../../../../job-image/src/release/record/history.js';
import { amendmentsOf, checkNotLocked, stateOf } from '../../../../job-image/src/release/state.js';
import { LABEL } from '../../../../src/api/names.js';
import { START } from '../../builders.js';
import { aRequest, history } from '../builders.js';

const creationTimestamp = new Date(START).toISOString();
const dated = (text: string) =>
  history(text).map((each) => ({ ...each, metadata: { name: `v${each.number}`, creationTimestamp } }) as Revision);
const release = (text: string, seconds = 0, request = aRequest()) =>
  stateOf(dated(text), request, START + 1000 * seconds);

test.each([
  ['', 'Absent'],
  ['uninstalled:a1', 'Absent'],
  ['deployed', 'Unmanaged'],
  ['deployed failed:a1', 'Unmanaged'],
  ['deployed:a1+ pending-upgrade', 'Locked'],
  ['failed:a1', 'Failed'],
  ['deployed:a1+ failed:a2', 'Failed'],
  ['deployed:a1+ pending-upgrade:a2', 'Failed'],
  ['deployed:a1+', 'InSync'],
  ['deployed:a2+', 'OutOfSync'],
  ['superseded:a1+ deployed', 'OutOfSync'],
])('a release with the history "%s" is %s', (text, state) => expect(release(text).state).toBe(state));

test("another HelmChart's revision of the same inputs is current, so a successor needs none of its own", () => {
  const renamed = aRequest('a1', { labels: { ...aRequest().labels, [LABEL.chart]: 'renamed' } });
  expect(release('deployed:a1+', 0, renamed)).toMatchObject({ state: 'Unmanaged', current: { number: 1 } });
});

test("a person's lock stops a Job until the timeout has passed", () => {
  const text = 'deployed:a1+ pending-upgrade';
  expect(() => checkNotLocked(release(text, 299))).toThrow(expect.objectContaining({ reason: 'ReleaseLocked' }));
  expect(() => checkNotLocked(release(text, 300))).not.toThrow();
});

test('Helm is to see an abandoned revision as failed, and the last good one as marked', () => {
  const found = release('deployed:a1 pending-upgrade:a2');
  expect(amendmentsOf({ ...found, lastGood: found.revisions[1] })).toEqual([
    { name: 'v2', failure: 'Interrupted while pending-upgrade' },
    { name: 'v1', labels: { [LABEL.good]: '1' } },
  ]);
});

test('a release that is in order needs no amendment', () => {
  const found = release('deployed:a1+');
  expect(amendmentsOf({ ...found, lastGood: found.current })).toEqual([]);
});
