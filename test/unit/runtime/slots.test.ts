import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Slots } from '../../../src/runtime/slots.js';
import { SEEDED } from '../builders.js';

function slotsWith(size: number, holders: string[], line: string[] = []) {
  const woken: string[] = [];
  const slots = new Slots(size, (key) => woken.push(key));
  for (const key of holders) slots.hold(key);
  for (const key of line) slots.wait(key);
  return { slots, woken };
}

test.each([
  ['a newcomer gets a spare slot', 2, ['a'], [], 'b', true],
  ['a newcomer gets none when all are held', 1, ['a'], [], 'b', false],
  ['a newcomer does not jump the line', 1, [], ['a'], 'b', false],
  ['the first in line gets a free slot', 1, [], ['a', 'b'], 'a', true],
  ['the second in line does not', 1, [], ['a', 'b'], 'b', false],
  ['a holder may go again if nobody waits', 1, ['a'], [], 'a', true],
  ['a holder may not go again if somebody waits', 1, ['a'], ['b'], 'a', false],
])('%s', (_, size, holders, line, key, isFree) => {
  expect(slotsWith(size, holders, line).slots.isFreeFor(key)).toBe(isFree);
});

test('work beyond the cap has to end before anyone is woken', () => {
  const { slots, woken } = slotsWith(1, ['a', 'b'], ['c', 'd']);
  slots.leave('a');
  expect(woken).toEqual([]);
  slots.leave('b');
  expect(woken).toEqual(['c']);
});

test('a key that leaves the line passes its turn on', () => {
  const { slots, woken } = slotsWith(1, ['a'], ['b', 'c']);
  slots.leave('a');
  slots.leave('b');
  expect(woken).toEqual(['b', 'c']);
});

test('keys that ask first never exceed the cap', () => {
  const moves = fc.array(fc.tuple(fc.constantFrom(...'abcde'), fc.boolean()), { maxLength: 40, size: 'max' });
  const property = fc.property(fc.integer({ min: 1, max: 3 }), moves, (size, steps) => {
    const { slots } = slotsWith(size, []);
    const holders = new Set<string>();
    for (const [key, wants] of steps) {
      holders.delete(key);
      if (!wants) slots.leave(key);
      else if (!slots.isFreeFor(key)) slots.wait(key);
      else {
        slots.hold(key);
        holders.add(key);
      }
      if (holders.size > size) return false;
    }
    return true;
  });
  fc.assert(property, SEEDED);
});
