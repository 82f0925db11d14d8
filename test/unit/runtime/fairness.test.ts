import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Slots } from '../../../src/runtime/slots.js';
import { SEEDED } from '../builders.js';

const groupOf = (key: string) => key.charAt(0);

/** Keys that act as charts do: they ask on arrival, and after that only when they are woken. */
class Crowd {
  readonly holders: string[] = [];
  readonly waiting: string[] = [];
  /** Each grant, with who held a slot and who was left waiting. */
  readonly grants: { key: string; holders: string[]; waiting: string[] }[] = [];
  readonly #woken = new Set<string>();
  readonly #slots: Slots;

  constructor(size: number) {
    this.#slots = new Slots(size, (key) => this.#woken.add(key), groupOf);
  }

  arrive(key: string) {
    this.waiting.push(key);
    this.#woken.add(key);
    this.#settle();
  }

  finish(index = 0) {
    const [key] = this.holders.splice(index % this.holders.length, 1);
    if (key) this.#slots.leave(key);
    this.#settle();
  }

  #settle() {
    for (const key of this.#woken) {
      this.#woken.delete(key);
      if (!this.waiting.includes(key)) continue;
      if (this.#slots.isFreeFor(key)) this.#grant(key);
      else this.#slots.wait(key);
    }
  }

  #grant(key: string) {
    this.waiting.splice(this.waiting.indexOf(key), 1);
    this.grants.push({ key, holders: [...this.holders], waiting: [...this.waiting] });
    this.holders.push(key);
    this.#slots.hold(key);
  }
}

/** A letter is an arrival in that group, and a number says which holder finishes. */
const moves = fc.array(fc.oneof(fc.constantFrom(...'aaabbc'), fc.constantFrom(...'abc'), fc.nat(3)), {
  maxLength: 60,
  size: 'max',
});

function always(check: (crowd: Crowd, size: number) => void, sizes = fc.integer({ min: 1, max: 4 })) {
  const property = fc.property(sizes, moves, (size, steps) => {
    const crowd = new Crowd(size);
    steps.forEach((step, index) => (typeof step === 'string' ? crowd.arrive(step + index) : crowd.finish(step)));
    check(crowd, size);
  });
  fc.assert(property, SEEDED);
}

test.each([
  ['groups take turns at one slot', 1, 'a1 a2 a3 a4 b1 b2 c1', 'a1 b1 c1 a2 b2 a3 a4'],
  ['a group that is alone may use every slot, until another comes', 2, 'a1 a2 a3 a4 b1 b2', 'a1 a2 b1 a3 b2 a4'],
])('%s', (_, size, arrivals, order) => {
  const crowd = new Crowd(size);
  for (const key of arrivals.split(' ')) crowd.arrive(key);
  while (crowd.holders.length > 0) crowd.finish();
  expect(crowd.grants.map(({ key }) => key).join(' ')).toBe(order);
});

test('no slot is idle while a key waits, and none is given twice', () =>
  always(({ holders, waiting }, size) =>
    expect(holders).toHaveLength(Math.min(size, holders.length + waiting.length)),
  ));

test('a slot never goes to a group that holds more than one that waits', () =>
  always(({ grants }) => {
    for (const { key, holders, waiting } of grants) {
      const held = (member: string) => holders.filter((holder) => groupOf(holder) === groupOf(member)).length;
      expect(waiting.filter((other) => held(other) < held(key))).toEqual([]);
    }
  }));

test('within a group, keys are served in order of arrival', () =>
  always(({ grants }) => {
    const arrival = (key: string) => Number(key.slice(1));
    for (const { key, waiting } of grants)
      expect(waiting.filter((other) => groupOf(other) === groupOf(key) && arrival(other) < arrival(key))).toEqual([]);
  }));

test('with one slot, no group is served twice in a row while another waits', () =>
  always(({ grants }) => {
    const overtaking = grants.filter(
      ({ key, waiting }, index) =>
        groupOf(key) === groupOf(grants[index - 1]?.key ?? '') &&
        waiting.some((other) => groupOf(other) !== groupOf(key)),
    );
    expect(overtaking).toEqual([]);
  }, fc.constant(1)));
