import { expect, test } from '@jest/globals';
import { separated } from '../../job-image/src/chart/crds.js';
import { compare, formerSecrets, summarize, unifiedDiff } from '../../job-image/src/objects/diff.js';
import { differences } from '../../job-image/src/objects/drift.js';
import type { LiveObject } from '../../job-image/src/objects/manifest.js';

const redact = (text: string) => text.replaceAll('hunter2', '[redacted]');
const an = (kind: string, more: object = {}, metadata: object = {}) =>
  ({ apiVersion: 'v1', kind, metadata: { name: 'a', ...metadata }, ...more }) as LiveObject;
const planOf = (before: LiveObject[], after: LiveObject[]) => summarize(compare(before, after, 'apps'), redact);
const kept = { annotations: { 'helm.sh/resource-policy': 'keep' } };

test.each<[string, LiveObject[], LiveObject[], string[]]>([
  ['the same objects in another order', [an('Pod'), an('Secret')], [an('Secret'), an('Pod')], []],
  ['a new field', [an('Pod')], [an('Pod', { spec: {} })], ['Change Pod a']],
  ['a rename', [an('Pod')], [an('Pod', {}, { name: 'b' })], ['Remove Pod a', 'Add Pod b']],
  ['another API version', [an('X', { apiVersion: 'g/v1' })], [an('X', { apiVersion: 'g/v2' })], ['Change X a']],
  ['another group', [an('X', { apiVersion: 'g/v1' })], [an('X', { apiVersion: 'h/v1' })], ['Remove X a', 'Add X a']],
  ['the namespace spelled out', [an('Pod')], [an('Pod', {}, { namespace: 'apps' })], ['Change Pod a']],
  ['another namespace', [an('Pod')], [an('Pod', {}, { namespace: 'b' })], ['Remove Pod a', 'Add Pod b/a']],
  ['dropping what Helm keeps', [an('PersistentVolumeClaim', {}, kept)], [], []],
  ['a secret in a name', [], [an('Pod', {}, { name: 'hunter2' })], ['Add Pod [redacted]']],
])('the plan for %s', (_, before, after, expected) => {
  expect(planOf(before, after).changes.map(({ action, object }) => `${action} ${object}`)).toEqual(expected);
});

test.each(['PersistentVolumeClaim', 'CustomResourceDefinition', 'Namespace'])(
  'the removal of a %s is flagged, and leads a list that is cut short',
  (kind) => {
    const pods = Array.from({ length: 30 }, (_, index) => an('Pod', {}, { name: `p${index}` }));
    const { remove, changes } = planOf([...pods, an(kind)], []);
    expect([remove, changes.length]).toEqual([31, 25]);
    expect(changes.map(({ destructive }) => destructive).lastIndexOf(true)).toBe(0);
  },
);

test.each(['data', 'stringData'])("a diff tells which keys of a Secret's %s differ, and no value", async (field) => {
  const before = an('Secret', { [field]: { same: 'value1', changed: 'value2', gone: 'value3' } });
  const after = an('Secret', { [field]: { same: 'value1', changed: 'value4', added: 'value5' } });
  const diff = await unifiedDiff({ before, after }, redact);
  expect(diff).not.toContain('value');
  expect(diff.match(/^[-+] .*/gm)).toEqual([
    ...['-  changed: (hidden)', '-  gone: (hidden)'],
    ...['+  changed: (hidden, changed)', '+  added: (hidden)'],
  ]);
});

test.each<[string, unknown, unknown, string[]]>([
  ['whose successor is secret is hidden', { a: { b: 'old' } }, { a: { b: 'hunter2' } }, ['old']],
  ['with no successor is hidden', { a: ['old', 1234] }, { a: null }, ['old', '1234']],
  ['whose successor is a map is hidden', { a: 'old' }, { a: { b: 1 } }, ['old']],
  ['whose successor is plain is shown', { a: 'old', b: 1 }, { a: 'new', b: false }, []],
])('a former value %s', (_, before, after, expected) => {
  expect(formerSecrets(before, after, redact)).toEqual(expected);
});

test('once the secrets have moved to other keys, every former value that changes is hidden', () => {
  expect(formerSecrets({ a: 'old', b: 'same' }, { a: 'plain', b: 'same' }, redact, true)).toEqual(['old']);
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

test.each([
  ['YAML files', 'a: 1\nb:\n  a: 1\nb: 2\na: 2', 'a: 1\nb:\n  a: 1\n---\nb: 2\na: 2'],
  ['files that are apart already', '---\na: 1\n---\na: 2', '---\na: 1\n---\na: 2'],
  ['JSON among YAML', 'a: 1\n{"a": 2}\n{"a": 3}\na: 4', 'a: 1\n---\n{"a": 2}\n---\n{"a": 3}\n---\na: 4'],
])('CRDs in %s end up a document each', (_, printed, expected) => expect(separated(printed)).toBe(expected));

test('a former secret that is a large number is also hidden as Helm prints it', () => {
  expect(formerSecrets({ pin: 73519842 }, {}, redact)).toEqual(['73519842', '7.3519842e+07']);
});
