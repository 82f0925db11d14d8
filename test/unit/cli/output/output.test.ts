import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { keyOf } from '../../../../src/api/key.js';
import { headline } from '../../../../src/api/status/changes.js';
import type { Changes } from '../../../../src/api/status/status.js';
import { diffIn, listChanges, paintDiff } from '../../../../src/cli/output/plan.js';
import { age, beside, painter, table, wantsColour, type Paint } from '../../../../src/cli/output/text.js';
import { branchesOf } from '../../../../src/cli/output/tree.js';
import { toYaml } from '../../../../src/cli/output/yaml.js';
import { aChart, SEEDED, START } from '../../builders.js';

const tagged: Paint = (style, text) => `<${style}>${text}`;

test.each([
  [true, {}, true],
  [true, { NO_COLOR: '' }, true],
  [true, { NO_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [undefined, {}, false],
])('on a terminal (%s) with %j, colour is %s', (isTerminal, env, wanted) =>
  expect(wantsColour(isTerminal, env)).toBe(wanted),
);

test('colour does not shift a column', () =>
  expect(
    table([
      ['NAME', 'AGE'],
      [painter(true)('red', 'a'), '1s'],
    ]),
  ).toBe('NAME   AGE\n\x1b[31ma\x1b[39m      1s'));

test.each([
  ['wraps between words', 'one two three four five six', 23, 'L: one two three four\n   five six'],
  ['keeps its own lines', 'one\ntwo', Infinity, 'L: one\n   two'],
  ['cannot steer the terminal', '\x1b[2Jone', Infinity, 'L: one'],
])('a message %s', (_, text, width, printed) => expect(beside('L: ', text, width)).toBe(printed));

test.each([
  [-5, '0s'],
  [119, '119s'],
  [120, '2m'],
  [7200, '2h'],
  [200_000, '2d'],
])('%d seconds are %s', (seconds, text) =>
  expect(age(new Date(START).toISOString(), START + 1000 * seconds)).toBe(text),
);

test.each<[string, Record<string, string[]>, string[]]>([
  ['a chain', { a: [], b: ['a'], c: ['b'] }, ['c', '└─ b', '   └─ a']],
  ['a missing dependency', { a: ['x'], b: [] }, ['a', '└─ x', 'b']],
  ['a cycle', { a: ['b'], b: ['a'] }, ['a', '└─ b', '   └─ a (cycle)']],
  [
    'a shared branch',
    { a: ['b', 'c'], b: ['c'], c: ['d'] },
    ['a', '├─ b', '│  └─ c', '│     └─ d', '└─ c (see above)'],
  ],
])('the tree draws %s', (_, graph, lines) => {
  const charts = Object.entries(graph).map(([name, needs]) =>
    aChart({ dependsOn: needs.map((name) => ({ name })) }, { name }),
  );
  const branches = branchesOf(charts, new Map(charts.map((chart) => [keyOf(chart.metadata), chart])));
  const line = ({ prefix, key, cut }: (typeof branches)[number]) => prefix + key.slice(5) + (cut ? ` (${cut})` : '');
  expect(branches.map(line)).toEqual(lines);
});

const DIFF = ['--- ConfigMap a', '+++ ConfigMap a', '@@ -1 +1 @@', ' data:', '-  x: 1', '+  x: 2'];
const changes = (change: number): Changes => ({ add: 0, change, remove: 0, changes: [] });

test.each([
  ["leaves out Helm's own output", ['Pulled: a', ...DIFF, ''], 1, DIFF],
  ['is empty if nothing changes', ['No object changes.'], 0, []],
  ['is not shown if the log is gone', [], 1, undefined],
  ['is not shown if only its end is left', DIFF, 2, undefined],
])('the diff %s', (_, log, count, lines) => expect(diffIn(log, changes(count))).toEqual(lines));

test('a diff has the colours of git', () =>
  expect(paintDiff(DIFF, tagged).match(/^(<\w+>)?/gm)).toEqual(['<bold>', '<bold>', '<cyan>', '', '<red>', '<green>']));

test('a list of changes flags lost data, and counts what status had no room for', () => {
  const removal = { action: 'Remove', object: 'Namespace a', destructive: true } as const;
  expect(listChanges({ ...changes(2), remove: 1, changes: [removal] }, tagged)).toBe(
    '<red>- Namespace a (DELETES DATA)\nand 2 more',
  );
});

test("a plan's headline names the data that it deletes", () => {
  const removal = { action: 'Remove', object: 'Namespace a', destructive: true } as const;
  const plan = { ...changes(0), remove: 1, changes: [removal], id: 'p', chartVersion: '1', jobName: '', request: '' };
  expect(headline(plan)).toBe('Plan p, chart version 1: 0 to add, 0 to change, 1 to remove. IT DELETES Namespace a.');
});

test.each([
  ['nginx', 'nginx'],
  ['https://a.test/b', 'https://a.test/b'],
  ['on', '"on"'],
  ['0755', '"0755"'],
  ['1.10', '"1.10"'],
  ['a\x85', '"a\\u0085"'],
  ['a\nb\n', '|\n  a\n  b'],
])('the string %j is written as %j', (text, written) => expect(toYaml({ k: text })).toBe(`k: ${written}\n`));

test('any values are read back from their YAML', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aN0 \n\t\r:#-"\\é\x85\u2028') });
  fc.assert(
    fc.property(fc.dictionary(text, fc.oneof(text, fc.array(text)), { noNullPrototype: true }), (values) => {
      const { content } = parse(toYaml({ content: toYaml(values) }), { version: '1.1' });
      expect(parse(content, { version: '1.1' })).toEqual(values);
    }),
    SEEDED,
  );
});
