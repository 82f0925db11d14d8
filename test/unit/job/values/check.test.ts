import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { SPEC } from '../../../../src/job/validation/field.js';
import { checkValues } from '../../../../src/job/values/check.js';
import { SEEDED } from '../../builders.js';

const check = (text: string) => checkValues(SPEC.at('valuesContent'), text);
const lists = (levels: number) => `a: ${'['.repeat(levels)}1${']'.repeat(levels)}`;
const maps = (levels: number) =>
  Array.from({ length: levels }, (_, level) => `${' '.repeat(level)}a:`).join('\n') + ' 1';

test.each([
  ['a comment alone', '# nothing'],
  ['a null', '---\nnull'],
  ['UTF-16', Buffer.from('\ufeffa: 1', 'utf16le').toString()],
  ['a repeated key', 'a: 1\na: 2'],
  ['an anchor and a merge', 'a: &x {b: 1}\nc:\n  <<: *x'],
  ['a dotted key below the top', 'annotations:\n  example.test: x'],
  ['an error that Helm does not share', 'a: [\n1]'],
  ['nesting of 100 levels', lists(99)],
])('%s is left to Helm', (_, text) => expect(check(text)).toEqual([]));

test.each(['b: {{ hunter2 }}', '[hunter2]: 1', '~: 1', 'b: [.inf]', '<<: 3'])('%j is refused at its line', (text) => {
  expect(() => check(`a: 1\n${text}`)).toThrow(
    /^spec.valuesContent: line 2 is not YAML that Helm reads: (?!.*hunter2)/,
  );
});

test.each(['hunter2', '- hunter2', 'password:hunter2', '12345'])('%j is refused as no map, and not quoted', (text) => {
  expect(() => check(text)).toThrow(/^spec.valuesContent: must be a map of values, such as "replicaCount: 2"$/);
});

test('a colon in a plain value is refused by line, without quoting the value', () => {
  expect(() => check('a: 1\nb: hunter2: x')).toThrow(/^spec.valuesContent: line 2 is not YAML(?!.*hunter2)/);
});

test.each([101, 100_000])('%i lists inside a map are too deep', (levels) => {
  expect(() => check(lists(levels))).toThrow('limit of 100 levels');
});

test('maps may nest 100 levels, and not 101', () => {
  expect(check(maps(100))).toEqual([]);
  expect(() => check(maps(101))).toThrow('limit of 100 levels');
});

test('a dotted key at the top is shown in its nested form', () => {
  expect(check('image.tag: x')).toEqual([
    { reason: 'DottedKey', path: ['spec', 'valuesContent'], message: expect.stringContaining('image: {tag: ...}') },
  ]);
});

test('at most three dotted keys are named', () => expect(check('a.a: 1\na.b: 1\na.c: 1\na.d: 1')).toHaveLength(3));

test('well-formed YAML is never refused', () => {
  const values = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }));
  fc.assert(
    fc.property(values, (map) => void check(stringify(map))),
    SEEDED,
  );
});

test('a key that is indented too far is reported on its own line', () => {
  expect(() => check('a: 1\n b: 2')).toThrow('line 2 ');
});
