import { expect, test } from '@jest/globals';
import { isOurs, labelsCameFrom, owningRevision } from '../../../../job-image/src/release/ownership.js';
import type { Revision } from '../../../../job-image/src/release/record/history.js';
import { LABEL } from '../../../../src/api/names.js';
import type { RunnerRequest } from '../../../../src/api/runner/request.js';

/** Takes revisions oldest first, as `status` or `status:job`, and returns them newest first as Helm's are read. */
function history(text: string): Revision[] {
  return (text.match(/\S+/g) ?? [])
    .map((word, index) => {
      const [status, job] = word.split(':');
      return { number: index + 1, status, labels: job ? { [LABEL.job]: job } : {} } as Revision;
    })
    .reverse();
}

test.each([
  ['no release', '', undefined],
  ['an adoption', 'superseded deployed:a', 2],
  ['a failed adoption', 'deployed failed:a', 1],
  ['an interrupted adoption', 'deployed pending-upgrade:a', 1],
  ['a failed adoption of a failed release', 'failed failed:a failed:b', 1],
  ['a failed adoption of a superseded release', 'superseded superseded failed:a', 2],
  ['a failed adoption that a person repaired', 'superseded failed:a deployed:a', 1],
  ["a person's upgrade of our release", 'superseded:a deployed:a', 2],
  ['a rollback', 'superseded:a failed:b deployed:a', 3],
  ['a first install that keeps failing', 'failed:a failed:b', 1],
  ['an uninstall under way', 'superseded uninstalling:a', 2],
  ['an uninstall that kept its history', 'superseded uninstalled', 2],
  ['failed installs over kept history', 'uninstalled failed:a failed:b', 2],
])('after %s (%s), the owner is read from revision %s', (_, revisions, number) => {
  expect(owningRevision(history(revisions))?.number).toBe(number);
});

test.each([
  ['superseded deployed', undefined],
  ['superseded:a deployed:b', undefined],
  ['superseded:a superseded:a deployed:a', 1],
  ['superseded:a failed:b deployed:b', 2],
])('in %s, the newest revision has copied the labels of revision %s', (text, number) => {
  const revisions = history(text);
  expect(labelsCameFrom(revisions[0] as Revision, revisions)?.number).toBe(number);
});

const mine = { [LABEL.chart]: 'web', [LABEL.chartNamespace]: 'apps', [LABEL.job]: 'web-2' };

test.each([
  ['an earlier Job of this HelmChart', { ...mine, [LABEL.job]: 'web-1' }, true],
  ['another HelmChart', { ...mine, [LABEL.chart]: 'api' }, false],
  ['a namesake in another namespace', { ...mine, [LABEL.chartNamespace]: 'other' }, false],
  ['a person', {}, false],
])('whether a revision made by %s is ours', (_, labels, expected) => {
  expect(isOurs({ labels } as Revision, { labels: mine } as unknown as RunnerRequest)).toBe(expected);
});

test.each([
  [false, false],
  [true, true],
])('if status records a deployment is %s, that a revision under another UID is ours is %s', (hasDeployed, expected) => {
  const request = { labels: { ...mine, [LABEL.chartUid]: 'new' }, hasDeployed } as unknown as RunnerRequest;
  expect(isOurs({ labels: { ...mine, [LABEL.chartUid]: 'old' } } as unknown as Revision, request)).toBe(expected);
});
