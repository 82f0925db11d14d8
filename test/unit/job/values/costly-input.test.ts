import { expect, test } from '@jest/globals';
import { SPEC } from '../../../../src/job/validation/field.js';
import { checkValues } from '../../../../src/job/values/check.js';
import { valuesOf } from '../../../../src/job/values/values.js';
import { Renderer } from '../../../../src/template/render.js';
import { unrelated } from '../../builders.js';

test('a values text of too many tokens is left to Helm', () => {
  const text = `a.b: [${'1,'.repeat(100_000)}1]`;
  expect(checkValues(SPEC, text)).toEqual([]);
  expect(checkValues(SPEC, 'a.b: [1]')).toHaveLength(1);
});

test('an entry that is named many times is refused by the total, before it is read', () => {
  const objects = [{ kind: 'Secret', name: 's', uid: 'u', data: { k: 'x'.repeat(900_000) } } as const];
  const spec = { valuesSecrets: [{ name: 's', keys: ['k', 'k', 'k'] }] };
  expect(() => valuesOf(spec, { ...unrelated, objects })).toThrow('all values together: 2700000 bytes');
});

test('a deeply nested template is refused before it is parsed', () => {
  const template = `{{not ${'(not '.repeat(5000)}1${')'.repeat(5000)}}}`;
  expect(() => new Renderer(() => ({}), 100).render(template)).toThrow('limit of 100 blocks and parentheses');
});
