import { expect, test } from '@jest/globals';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { objectDiffsIn } from '../../../src/cli/output/plan.js';
import { rowsOf } from '../../../src/page/data/diff-rows.js';
import { draw, groupsOf, NODE } from '../../../src/page/data/graph.js';
import { SEEDED } from '../builders.js';

function patchOf(before: string[], after: string[], name = 'ConfigMap web') {
  const [from, to] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(''));
  const patch = createTwoFilesPatch(name, name, from, to, undefined, undefined, { context: 1000 });
  return patch.slice(patch.indexOf('--- '));
}

test('each side of the rows is the text of that side, with its line numbers', () => {
  const lines = fc.array(fc.constantFrom('a: 1', 'b: 2', '- item', '  c: 3'), { maxLength: 12 });
  const property = fc.property(lines, lines, (before, after) => {
    fc.pre(String(before) !== String(after));
    const rows = rowsOf([{ object: 'web', text: patchOf(before, after) }]);
    const sideOf = (name: string) => rows.flatMap((row) => (row[name] ? `${row[name].number} ${row[name].text}` : []));
    expect([sideOf('before'), sideOf('after')]).toEqual(
      [before, after].map((side) => side.map((text, at) => `${at + 1} ${text}`)),
    );
  });
  fc.assert(property, SEEDED);
});

test('a hunk that is shorter than it says is still shown', () => {
  const rows = rowsOf([{ object: 'web', text: '--- a\n+++ a\n@@ -1,9 +1,9 @@\n-old\n+new\n' }]);
  expect(rows.at(-1)).toMatchObject({ before: { text: 'old' }, after: { text: 'new' } });
});

test("a plan's log is split into its objects and its remarks", () => {
  const log = [patchOf(['a'], ['b'], 'Secret one'), patchOf(['c'], [], 'Role two'), 'Job x is a hook that will run.'];
  const { diffs, remarks } = objectDiffsIn(log.join('\n').split('\n'));
  expect([diffs.map(({ object }) => object), remarks]).toEqual([['Secret one', 'Role two'], [log[2]]]);
  expect(rowsOf(diffs).map(({ kind }) => kind)).toEqual(['Object', 'Lines', 'Object', 'Lines']);
});

test('charts that have nothing to do with each other are drawn apart, and a cycle is drawn too', () => {
  const [chain, cycle] = groupsOf([
    ['db', 'api'],
    ['x', 'y'],
    ['api', 'web'],
    ['y', 'x'],
    ['x', 'x'],
  ]);
  const leftOf = Object.fromEntries(draw(chain).nodes.map(({ key, left }) => [key, left]));
  expect([leftOf.api - leftOf.db > NODE.width, leftOf.web - leftOf.api > NODE.width]).toEqual([true, true]);
  expect(draw(cycle).edges.map(({ path }) => path.includes('NaN'))).toEqual([false, false, false]);
});
