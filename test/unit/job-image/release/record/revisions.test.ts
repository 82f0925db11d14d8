import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  baseOf,
  currentOf,
  lastGoodOf,
  pinOf,
  presumedPin,
  prunable,
  sourceAfterRollback,
} from '../../../../../job-image/src/release/record/revisions.js';
import { verified } from '../../../../../job-image/src/release/verify.js';
import { LABEL } from '../../../../../src/api/names.js';
import { SEEDED } from '../../../builders.js';
import { aRequest, history, stored } from '../../builders.js';

const withLabel = (request, name, value) => ({ ...request, labels: { ...request.labels, [name]: value } });

test.each([
  ['', undefined],
  ['superseded deployed', 2],
  ['deployed failed pending-upgrade', 1],
  ['failed failed', 2],
  ['superseded uninstalled', undefined],
])('after "%s", Helm compares an upgrade with revision %s', (text, number) => {
  expect(baseOf(history(text))?.number).toBe(number);
});

test.each([
  ['our own', 'deployed:a1+', 1],
  ['one whose tests have failed', 'superseded:a1+ deployed:a1', 2],
  ["a plain Helm Job's", 'deployed~a1', 1],
  ["a plain Helm Job's that has inherited our marks", 'superseded:a2+ deployed~a1', 2],
  ['one of other values', 'deployed:a2+', undefined],
  ['one that a failed upgrade has followed', 'deployed:a1+ failed:a2', undefined],
  ["a person's", 'superseded:a1+ deployed', undefined],
  ["a person's, with ours pruned", 'pruned:a1+ deployed', undefined],
  ["a person's, after a plain Helm Job's", 'superseded~a1 deployed', undefined],
])('of %s (%s), the current revision is %s', (_, text, number) => {
  expect(currentOf(history(text), aRequest())?.number).toBe(number);
});

test('a new run annotation makes no revision current', () => {
  expect(currentOf(history('deployed:a1+'), withLabel(aRequest(), LABEL.run, 'new'))).toBeUndefined();
});

const tested = (phase) => ({ hooks: [{ events: ['test'], last_run: { phase } }] });

test.each([
  ['a marked one', 'superseded:a1+ deployed:a2+ failed:a3', {}, 2],
  ['a failed one that a failed rollback has superseded', 'superseded:a1+ superseded:a2 failed', {}, 1],
  ['only such a one', 'superseded:a1 failed', {}, undefined],
  ["a plain Helm Job's deployed one", 'superseded~a1 deployed~a2', {}, 2],
  ["a plain Helm Job's whose test passed", 'deployed~a1', tested('Succeeded'), 1],
  ["a plain Helm Job's whose test never ran", 'deployed~a1', tested(''), 1],
  ["a plain Helm Job's whose test failed", 'superseded~a1 deployed~a2', tested('Failed'), undefined],
  ["a plain Helm Job's whose test was cut short", 'deployed~a1', tested('Running'), undefined],
  ['one whose test failed', 'superseded:a1+ deployed:a2', tested('Failed'), 1],
  ['one that has yet to be tested', 'superseded:a1+ deployed:a2', tested(''), 1],
  ["a person's deployed one", 'superseded:a1+ deployed', {}, 2],
])('with %s (%s)', (_, text, record, number) => {
  const revisions = history(text);
  const base = stored(baseOf(revisions), record);
  expect(lastGoodOf(revisions, base, aRequest('a9', { options: { test: true } }))?.number).toBe(number);
});

test.each([
  ['an edit of a value', 'deployed:a1+', 'a2', 1],
  ['another source', 'deployed:a1+', 'b1', undefined],
  ['a source whose successor failed its tests', 'superseded:a1+ deployed:b1', 'a1', 1],
  ['a source whose successor worked', 'superseded:a1+ deployed:b1+', 'a1', undefined],
  ['a newer chart that failed its tests', 'superseded:a1+ deployed:a1', 'a2', 2],
  ['a newer chart that failed', 'deployed:a1+ failed:a1', 'a2', 1],
  ['a failed first install', 'failed:a1', 'a1', undefined],
  ["a person's upgrade", 'superseded:a1+ deployed+', 'a2', 1],
  ["a plain Helm Job's revision of the same inputs", 'deployed~a1', 'a1', 1],
  ["a plain Helm Job's that has inherited the source's mark", 'pruned:a1+ deployed~b1', 'a2', undefined],
])('after %s (%s), the inputs %s take the chart of revision %s', (_, text, inputs, number) => {
  expect(pinOf(history(text), aRequest(inputs))?.number).toBe(number);
});

test('a new run annotation keeps the version, unless it asks for the latest', () => {
  const run = withLabel(aRequest('a2'), LABEL.run, 'new');
  expect(pinOf(history('deployed:a1+'), run)?.number).toBe(1);
  expect(pinOf(history('deployed:a1+'), { ...run, asksForLatest: true })).toBeUndefined();
});

test.each([
  ["the controller's pin", '', '1.2.0', {}, '1.2.0'],
  ["a controller's pin that is outside the range", '', '2.0.0', {}, undefined],
  ["a plain Helm Job's revision, with status lost", 'deployed~a1', '1.x', {}, '1.0.0'],
  ['the same, outside the range', 'deployed~a1', '2.x', { source: { range: '2.x' } }, undefined],
  ['the same, where status shows that the source is new', 'deployed~a1', '1.x', { hasDeployed: true }, undefined],
  ['a revision that is marked with another source', 'deployed:b1+', '1.x', {}, undefined],
  ['a copy of such a revision', 'superseded:b1+ deployed', '1.x', {}, undefined],
  ['a copy of a pruned revision of this source', 'pruned:a1+ deployed', '1.x', {}, '1.0.0'],
  ["a person's release of another chart", 'deployed', '1.x', {}, undefined],
])('with no pin on the release, %s', (_, text, asked, more, version) => {
  expect(presumedPin(asked, stored(history(text)[0]), aRequest('a2', more as object))?.version).toBe(version);
});

test.each([
  ['within the range', 'superseded:b1+', '1.0.0', 'a'],
  ["within the range, of a plain Helm Job's", 'superseded~b1', '1.0.0', 'a'],
  ['outside the range', 'superseded:b1+', '2.0.0', 'b'],
])('the source that a rollback to a version %s pins', (_, text, version, source) => {
  expect(sourceAfterRollback(history(text)[0], { version }, aRequest())).toBe(source);
});

test('a commit pins only the source that it came from, and a version is no pin for Git', () => {
  const inGit = { source: { digest: 'a', range: '1.x', isGit: true } };
  const [target] = history('superseded:b1+');

  expect(sourceAfterRollback(target, { version: '1.0.0', commit: 'c'.repeat(40) }, aRequest())).toBe('b');
  expect(sourceAfterRollback(target, { version: '1.0.0' }, aRequest('a1', inGit as object))).toBe('b');
  expect(presumedPin('1.x', stored(history('deployed~a1')[0]), aRequest('a2', inGit as object))).toBeUndefined();
});

test.each([
  ['deployed:a1+', 'c'.repeat(40)],
  ['deployed:b1+', undefined],
])('the commit in status, if it is that of %s, pins the source a to %s', (text, pin) => {
  const { revision, record } = stored(history(text)[0]);
  const metadata = { ...record.chart.metadata, annotations: { 'helm.kubedex.com/commit': 'c'.repeat(40) } };
  const request = aRequest('a2', { hasDeployed: true, source: { digest: 'a', range: 'main', isGit: true } } as object);

  expect(presumedPin('c'.repeat(40), { revision, record: { ...record, chart: { metadata } } }, request)?.commit).toBe(
    pin,
  );
});

const adopting = (more: object = {}) =>
  aRequest('a1', { location: { chart: 'app' }, source: { digest: 'a', range: '' }, ...more });

test.each([
  ['keeps the version that it finds', 'deployed', adopting(), '1.0.0'],
  ['does so from a registry too', 'deployed', adopting({ location: { chart: 'oci://example.test/app' } }), '1.0.0'],
  ['does so within its range', 'deployed', adopting({ source: { digest: 'a', range: '1.x' } }), '1.0.0'],
  ['leaves a version outside its range', 'deployed', adopting({ source: { digest: 'a', range: '2.x' } }), undefined],
  ['takes no version from another chart', 'deployed', adopting({ location: { chart: 'other' } }), undefined],
  ['takes none from a revision that failed', 'failed', adopting(), undefined],
  ['takes none once it has deployed', 'deployed', adopting({ hasDeployed: true }), undefined],
  ['takes none for a Git source', 'deployed', adopting({ source: { digest: 'a', range: '', isGit: true } }), undefined],
  ['stays for a run annotation', 'deployed', withLabel(adopting(), LABEL.run, 'new'), '1.0.0'],
  ['moves on for the latest', 'deployed', withLabel(adopting({ asksForLatest: true }), LABEL.run, 'new'), undefined],
])("a HelmChart that adopts a person's release %s", (_, text, request, version) => {
  expect(presumedPin(request.source.range, stored(history(text)[0]), request)?.version).toBe(version);
});

test.each([
  ['superseded:a1+ superseded:a2+ deployed:a3+', 2, [1]],
  ['superseded:a1+ deployed:a2 failed:a3 failed:a3 failed:a3', 3, [3, 4]],
  ['superseded:a1+ deployed:a2 failed:a3', 1, []],
  ['failed:a1 failed:a1 failed:a1', 0, []],
])('of "%s", maxHistory %i prunes %j', (text, max, numbers) => {
  expect(prunable(history(text), max).map(({ number }) => number)).toEqual(numbers);
});

test('no history loses its newest, its deployed or its last good revision or the first failure since, or keeps more', () => {
  const words = fc.array(
    fc.constantFrom('failed:a1', 'superseded:a1', 'superseded:a1+', 'deployed:a1', 'deployed:a1+'),
  );
  const property = fc.property(words, fc.integer({ min: 1, max: 6 }), (all, max) => {
    const revisions = history(all.join(' '));
    const pruned = prunable(revisions, max).map(({ number }) => number - 1);
    const good = all.findLastIndex((word) => word.endsWith('+'));
    const deployed = all.findLastIndex((word) => word.startsWith('deployed'));
    const spared = new Set([all.length - 1, good, deployed, good + 1].filter((index) => index in all));
    expect(pruned.filter((index) => spared.has(index))).toEqual([]);
    expect(all.length - pruned.length).toBe(Math.max(Math.min(max, all.length), spared.size));
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['', 'it stored no revision 2'],
  ['deployed:a1', 'it stored no revision 2'],
  ['deployed:a1 pending-upgrade:a2', 'revision 2 is stored as pending-upgrade'],
  ['superseded:a1 deployed', 'someone else has made revision 2'],
  ['superseded:a1 superseded:a2 deployed', 'someone else has made revision 3'],
])('Helm\'s success is not believed if it leaves "%s"', (text, message) => {
  expect(() => verified(history(text), 2, { [LABEL.job]: 'job-2' })).toThrow(message);
});

test("Helm's success is believed if the revision is deployed and bears the Job's labels", () => {
  expect(verified(history('superseded:a1 deployed:a2'), 2, { [LABEL.job]: 'job-2' }).number).toBe(2);
});
