import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { withLiveValues } from '../../../../job-image/src/objects/ignored.js';
import { bodyOf, edited, nameOf, objectsIn } from '../../../../job-image/src/objects/manifest.js';
import { readYaml } from '../../../../src/api/syntax/yaml.js';
import { SEEDED } from '../../builders.js';

const map = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const list = `apiVersion: v1\nkind: List\nitems:\n- &a {apiVersion: v1, kind: Pod, metadata: {name: a}}\n- {<<: *a, kind: Secret}\n`;

test.each([
  ['0400', 256],
  ['0o17', 15],
  ['0x1F', 31],
  ['0b11', 3],
  ['-010', -8],
  ['089', 89],
  ['1_000', 1000],
  ['1e3', 1000],
  ['.5', 0.5],
  ['on', true],
  ['N', false],
  ['~', null],
  ['', null],
  ['"0400"', '0400'],
  ['!!str 1', '1'],
  ['1:30', '1:30'],
  ['2030-01-01', '2030-01-01'],
  ['1.2.3', '1.2.3'],
  ['=', '='],
  ['!vault x', 'x'],
  ['!!binary aGk=', 'hi'],
])('the scalar %j is %j', (text, value) => expect(readYaml(`a: ${text}`)).toEqual({ a: value }));

test.each([
  [
    'documents, some empty',
    `---\n# Source: a\n${map('a')}---\n# only a note\n--- # b\n${map('b')}`,
    ['ConfigMap a', 'ConfigMap b'],
  ],
  ['a separator with no line break', `${map('a')}---${map('b')}`, ['ConfigMap a', 'ConfigMap b']],
  [
    'CRLF, blank lines and comments',
    map('a').replace('  name', '\n# note\n  name').replaceAll('\n', '\r\n'),
    ['ConfigMap a'],
  ],
  ['an indented document', map('a').replace(/^/gm, '  '), ['ConfigMap a']],
  ['JSON', '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"b"}}', ['Pod b/a']],
  ['flow metadata that closes at the margin', 'apiVersion: v1\nkind: Pod\nmetadata: {\nname: a\n}\n', ['Pod a']],
  [
    'a quoted text with too little indentation',
    map('a').replace('  name', '  annotations:\n    a: "one\n  two"\n  name'),
    ['ConfigMap a'],
  ],
  ['a List with anchors', list, ['Pod a', 'Secret a']],
  ['a name that is an alias', `data: {a: &n b}\n${map('*n')}`, ['ConfigMap b']],
  ['a key that is given twice', `${map('a')}metadata:\n  name: b\n`, ['ConfigMap b']],
  ['a manifest inside a value', `${map('a')}data:\n  inner: |\n    ---\n    kind: Pod\n`, ['ConfigMap a']],
  ['an object with no name', 'apiVersion: v1\nkind: Pod\nmetadata:\n  generateName: a\n', []],
])('the objects in %s', (_, manifest, names) => expect(objectsIn(manifest).map(nameOf)).toEqual(names));

test("an object's head is the same whether it is read alone or with the body", () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '\n', ':', '#', '*', '"', '---', 'kind: X', '\t') });
  const property = fc.property(text, text, fc.boolean(), (note, data, headFirst) => {
    const head = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', annotations: { note } } };
    const object = headFirst ? { ...head, data: { data } } : { data: { data }, ...head };
    const [read, ...others] = objectsIn(`---\n${stringify(object)}`);
    const { metadata } = bodyOf(read);
    expect([read.kind, read.metadata, others]).toEqual(['ConfigMap', metadata, []]);
  });
  fc.assert(property, SEEDED);
});

test("an edit takes an item out of a List, and leaves other documents' text alone", () => {
  const nameless = '# note\nkind: Pod\nmetadata: {generateName: a}\n';
  const result = edited(`${nameless}---\n${list}---\n${map('0400')}`, ({ kind, yaml }) => (kind === 'Pod' ? '' : yaml));
  expect(objectsIn(result).map(({ kind }) => kind)).toEqual(['Secret', 'ConfigMap']);
  for (const text of [nameless, map('0400')]) expect(result).toContain(text);
});

test.each([
  ['/spec/replicas', { spec: { replicas: 5, list: [{ 'a/b': 1 }], own: 1 } }],
  ['/spec/list/0/a~1b', { spec: { replicas: 1, list: [{ 'a/b': 2 }], own: 1 } }],
  ['/spec/own', undefined],
  ['/spec/foreign', undefined],
  ['/spec/list/length', undefined],
])('keeping the live value of %s', (path, expected) => {
  const rendered = { spec: { replicas: 1, list: [{ 'a/b': 1 }], own: 1 } };
  const live = { spec: { replicas: 5, list: [{ 'a/b': 2 }, {}], foreign: 1 } };
  expect(withLiveValues(rendered, live, [path])).toEqual(expected ?? rendered);
});
