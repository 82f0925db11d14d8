import { expect, test } from '@jest/globals';
import { lockOf } from '../../../../job-image/src/release/lock.js';
import type { Revision } from '../../../../job-image/src/release/record/history.js';
import { LABEL } from '../../../../src/api/names.js';
import type { RunnerRequest } from '../../../../src/api/runner/request.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { aChart, aCommand, START } from '../../builders.js';

const applying = (spec: Partial<Spec> = {}) => aCommand(aChart(spec)).request;
const uninstalling = aCommand(aChart(), { action: 'Uninstall' }).request;
const TIMEOUT_MS = 1000 * applying().timeoutSeconds;

/** From `status` or `status@job`, oldest first. A revision with a Job carries this HelmChart's labels. */
function history(text: string, moreLabels: Record<string, string> = {}): Revision[] {
  const metadata = { name: '', uid: '', resourceVersion: '', creationTimestamp: new Date(START).toISOString() };
  return (text.match(/\S+/g) ?? [])
    .map((word, index) => {
      const [status = '', job] = word.split('@');
      const labels = { ...(job && { ...applying().labels, [LABEL.job]: job }), ...moreLabels };
      return { number: index + 1, status, labels, metadata };
    })
    .reverse();
}

test.each(['', 'deployed', 'failed', 'superseded', 'uninstalled', 'pending-install failed'])(
  'the history "%s" is not locked',
  (text) => expect(lockOf(history(text), applying(), START)).toEqual({ kind: 'None' }),
);

const rollback = applying({ failurePolicy: 'rollback' });
const reinstall = applying({ failurePolicy: 'reinstall' });

test.each<[string, string, string, RunnerRequest]>([
  ['our install', 'Abandoned', 'pending-install@a', applying()],
  ['our upgrade', 'Abandoned', 'deployed@a pending-upgrade@b', applying()],
  ["our upgrade of a person's release", 'Abandoned', 'deployed pending-upgrade@a', applying()],
  ['our rollback', 'Abandoned', 'deployed@a failed@b pending-rollback@a', rollback],
  ['our uninstall', 'Abandoned', 'uninstalling@a', uninstalling],
  ['our reinstall', 'Abandoned', 'deployed@a uninstalling@b', reinstall],
  ['another pod of this very Job', 'Held', `pending-install@${applying().labels[LABEL.job]}`, applying()],
  ["a person's install", 'Held', 'pending-install', applying()],
  ["a person's upgrade, which inherits our labels,", 'Held', 'deployed@a pending-upgrade@a', applying()],
  ["a person's rollback of a good revision", 'Held', 'superseded@a deployed@b pending-rollback@a', rollback],
  ["a person's rollback of their own failure", 'Held', 'deployed@a failed@a pending-rollback@a', rollback],
  ['a rollback that the spec does not ask for', 'Held', 'deployed@a failed@b pending-rollback@a', applying()],
  ["a person's uninstall", 'Held', 'uninstalling@a', applying()],
  ["an uninstall of a person's release", 'Held', 'uninstalling', reinstall],
  ['a status that Helm has yet to invent', 'Held', 'pending-audit', applying()],
])('the lock of %s is %s', (_, kind, text, request) => {
  expect(lockOf(history(text), request, START).kind).toBe(kind);
  expect(lockOf(history(text), request, START + TIMEOUT_MS).kind).toBe('Abandoned');
});

test("another HelmChart's lock is held", () => {
  const revisions = history('pending-install@a', { [LABEL.chartNamespace]: 'elsewhere' });
  expect(lockOf(revisions, applying(), START).kind).toBe('Held');
});

test("a lock's age counts from Helm's last write", () => {
  const revisions = history('uninstalling', { modifiedAt: String(START / 1000 + 60) });
  expect(lockOf(revisions, applying(), START + TIMEOUT_MS)).toMatchObject({
    kind: 'Held',
    until: new Date(START + 60_000 + TIMEOUT_MS),
  });
});
