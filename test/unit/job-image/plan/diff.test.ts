import { expect, test } from '@jest/globals';
import { differences } from '../../../../job-image/src/objects/json-patch.js';
import type { KubeObject } from '../../../../job-image/src/objects/manifest.js';
import { unifiedDiff } from '../../../../job-image/src/plan/diff.js';
import { summarize } from '../../../../job-image/src/plan/summary.js';

const redact = (text: string) => text.replaceAll('hunter2', '[redacted]');
const an = (kind: string, more: object = {}, metadata: object = {}) =>
  ({ apiVersion: 'v1', kind, metadata: { name: 'a', ...metadata }, ...more }) as KubeObject;

const summaryOf = (...differences) => summarize({ differences, kept: [], refused: [], untried: [] }, [], redact);

test.each<[string, object, string[], number | undefined]>([
  ['its version labels', {}, [], 1],
  ['those and its content', { data: { a: 'b' } }, [], undefined],
  ['those, and an edit that is undone', {}, ['/data/a'], undefined],
  ['those of its pods too', { spec: { template: { metadata: { labels: { chart: 'a-2' } } } } }, [], undefined],
])('an object that changes in %s', (_, more, fields, relabel) => {
  const labelled = (version) => ({ labels: { 'helm.sh/chart': `a-${version}`, 'app.kubernetes.io/version': version } });
  const summary = summaryOf({
    action: 'Change',
    before: an('Pod', {}, labelled('1')),
    after: an('Pod', more, labelled('2')),
    fields,
  });
  expect([summary.change, summary.relabel, summary.changes.length]).toEqual([1, relabel, relabel ? 0 : 1]);
});

test.each([
  ['a value', 'old-secret', 'new-secret', ['-value: <hidden>', '+value: <hidden> (changed)']],
  ['a line', 'a=1\nb=old-secret\n', 'a=1\nb=new-secret\n', ['-  b=<hidden>', '+  b=<hidden> (changed)']],
])('a diff marks %s in which only a secret changes', (_, old, next, lines) => {
  const [before, after] = [old, next].map((value) => an('Pod', { value }));
  const diff = unifiedDiff({ action: 'Change', before, after }, (text) => text.replace(/\w+-secret/g, '<hidden>'));
  expect(diff.match(/^[-+](?![-+]).*/gm)).toEqual(lines);
});

test('the removal of a data object leads a list that is cut short, and a secret in a name is hidden', () => {
  const pods = Array.from({ length: 30 }, (_, index) => ({
    action: 'Remove',
    before: an('Pod', {}, { name: `p${index}` }),
  }));
  const claim = { action: 'Remove', before: an('PersistentVolumeClaim', {}, { name: 'hunter2' }), destructive: true };
  const { add, remove, changes } = summaryOf({ action: 'Add', after: an('Pod') }, ...pods, claim);
  expect([add, remove, changes.length]).toEqual([1, 31, 25]);
  expect(changes[0]).toEqual({ action: 'Remove', object: 'PersistentVolumeClaim [redacted]', destructive: true });
  expect(changes.filter(({ destructive }) => destructive)).toHaveLength(1);
});

test.each(['data', 'stringData'])("a diff tells which keys of a Secret's %s differ, and no value", (field) => {
  const before = an('Secret', { [field]: { same: 'value1', changed: 'value2', gone: 'value3' } });
  const after = an('Secret', { [field]: { same: 'value1', changed: 'value4', added: 'value5' } });
  const diff = unifiedDiff({ action: 'Change', before, after }, redact);
  expect(diff).not.toContain('value');
  expect(diff.match(/^[-+] .*/gm)).toEqual([
    ...['-  changed: (hidden)', '-  gone: (hidden)'],
    ...['+  added: (hidden)', '+  changed: (hidden, changed)'],
  ]);
});

test.each<[string, unknown, unknown, object[]]>([
  ['equal objects', { a: [1], b: {} }, { b: {}, a: [1] }, []],
  ['a changed field', { a: { b: 1, c: 1 } }, { a: { b: 2, c: 1 } }, [{ op: 'replace', path: '/a/b', value: 2 }]],
  ['a missing field', {}, { a: { b: 1 } }, [{ op: 'add', path: '/a', value: { b: 1 } }]],
  ['a surplus field', { a: 1 }, {}, [{ op: 'remove', path: '/a' }]],
  ['a changed item', [{ a: 1 }, { a: 1 }], [{ a: 1 }, { a: 2 }], [{ op: 'replace', path: '/1/a', value: 2 }]],
  ['a list of another length', { a: [1] }, { a: [1, 2] }, [{ op: 'replace', path: '/a', value: [1, 2] }]],
  ['a list in place of a map', { a: [] }, { a: {} }, [{ op: 'replace', path: '/a', value: {} }]],
  ['a null', { a: null }, { a: {} }, [{ op: 'replace', path: '/a', value: {} }]],
  ['a key with a slash and a tilde', { 'a/~b': 1 }, {}, [{ op: 'remove', path: '/a~1~0b' }]],
  ['a key that every object inherits', {}, { constructor: 'x' }, [{ op: 'add', path: '/constructor', value: 'x' }]],
])('the patch that repairs %s', (_, live, wanted, expected) => expect(differences(live, wanted)).toEqual(expected));

test.each([{}, null])('annotations that were %j and are gone are no part of a diff', (annotations) => {
  const [before, after] = [an('Service', {}, { annotations }), an('Service', {}, { labels: { a: 'b' } })];
  expect(unifiedDiff({ action: 'Change', before, after }, redact).match(/^[-+] .*/gm)).toEqual([
    '+  labels:',
    '+    a: b',
  ]);
});
