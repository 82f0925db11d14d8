import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { valuesFlags } from '../../../../src/api/runner/helm-arguments.js';
import type { Spec } from '../../../../src/api/spec/spec.js';
import { assignmentsOf } from '../../../../src/job/values/set.js';
import { SEEDED } from '../../builders.js';

const flags = (spec: Partial<Spec>) => valuesFlags({ values: [], set: assignmentsOf({ chart: 'nginx', ...spec }) });
const nested = (levels: number): unknown => (levels === 0 ? 'x' : { a: nested(levels - 1) });

test.each<[string, Partial<Spec>, string[]]>([
  ['no values give no flags', {}, []],
  ['a whole number is set again as an integer', { set: { a: 2000000 } }, ['--set-json=a=2000000', '--set=a=2000000']],
  ['a fraction is set once', { set: { a: 1.5 } }, ['--set-json=a=1.5']],
  [
    'true, false and null are typed in set',
    { set: { a: 'true', b: 'false', c: 'null' } },
    ['--set-json=a=true', '--set-json=b=false', '--set-json=c=null'],
  ],
  ['digits in a string stay a string', { set: { a: '007' } }, ['--set-json=a="007"']],
  ['strings inside a list are not typed', { set: { a: ['true'] } }, ['--set-json=a=["true"]']],
  ['nothing is typed in setString', { setString: { a: 'true' } }, ['--set-json=a="true"']],
  [
    'a nested integer is reached by an escaped path',
    { set: { a: [{ 'b.c': 1 }] } },
    ['--set-json=a=[{"b.c":1}]', '--set=a[0].b\\.c=1'],
  ],
  ['an integer that no path reaches is set once', { set: { a: { '': 1 } } }, ['--set-json=a={"":1}']],
  ['a parent is set before its child', { set: { 'a.b': 'x', a: {} } }, ['--set-json=a={}', '--set-json=a.b="x"']],
  [
    'setString wins over an integer in set',
    { set: { a: 1 }, setString: { a: 'x' } },
    ['--set-json=a=1', '--set-json=a="x"'],
  ],
  ['an escaped dot stays in its key', { set: { 'a\\.b[1]': 'x' } }, ['--set-json=a\\.b[1]="x"']],
  [
    'a map is set key by key',
    { set: { a: { b: 'true', c: { d: 'x' } } } },
    ['--set-json=a.b="true"', '--set-json=a.c.d="x"'],
  ],
  ['a leading brace is escaped', { set: { '{a': 'x' } }, ['--set-json=\\{a="x"']],
])('%s', (_, spec, expected) => expect(flags(spec)).toEqual(expected));

test.each(['', 'a.', '.a', 'a..b', 'a=b', 'a,b', 'a[x]', 'a[-1]', '[0]', 'a\\', 'a\0'])(
  'the key %j is refused',
  (key) => {
    expect(() => flags({ set: { [key]: 'x' } })).toThrow(`spec.set[${JSON.stringify(key)}]: not a Helm path`);
  },
);

test.each<[string, Partial<Spec>, RegExp]>([
  ['a number that would lose digits', { set: { a: 2 ** 53 } }, /put it in quotes/],
  ['a key inside a plain value', { set: { a: 'x', 'a.b': 1 } }, /"a.b"\]: cannot be set inside spec.set.a,/],
  ['nesting of 101 levels', { set: { a: nested(100) } }, /limit of 100 levels/],
  ['one large field', { setString: { a: 'x'.repeat(60_000) } }, /^spec.setString: .* limit of 60000/],
  [
    'a pair of fields too large together',
    { set: { a: 'x'.repeat(31_000) }, setString: { b: 'x'.repeat(31_000) } },
    /as flags/,
  ],
])('%s is refused', (_, spec, message) => expect(() => flags(spec)).toThrow(message));

test('nesting of 100 levels is accepted', () => expect(flags({ set: { a: nested(99) } })).toHaveLength(1));

test('any string is carried whole, in an argument without a NUL', () => {
  const property = fc.property(fc.string({ unit: 'binary-ascii' }), (text) => {
    const [flag = ''] = flags({ setString: { a: text } });
    expect(flag).not.toContain('\0');
    expect(JSON.parse(flag.slice('--set-json=a='.length))).toBe(text);
  });
  fc.assert(property, SEEDED);
});
