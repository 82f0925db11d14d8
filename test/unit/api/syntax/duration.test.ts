import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseDuration } from '../../../../src/api/syntax/duration.js';
import { SEEDED } from '../../builders.js';

test.each([
  [300, 300],
  ['300', 300],
  ['90s', 90],
  ['1h30m', 5400],
  ['1.5m', 90],
  ['.5h', 1800],
  ['1500ms', 2],
  ['1ns', 1],
  ['24h', 86_400],
])('the timeout %j is %i seconds', (timeout, seconds) => expect(parseDuration(timeout)).toBe(seconds));

test.each([0, -1, 1.5, 86_401, '', '0s', '-5m', '24h1s', '1d', '5 m', '5M', 'm', '1m30', '5m\n'])(
  'the timeout %j is refused',
  (timeout) => expect(parseDuration(timeout)).toBeUndefined(),
);

test('hours, minutes and seconds add up', () => {
  const property = fc.property(fc.nat(23), fc.nat(59), fc.integer({ min: 1, max: 59 }), (h, m, s) => {
    expect(parseDuration(`${h}h${m}m${s}s`)).toBe(3600 * h + 60 * m + s);
  });
  fc.assert(property, SEEDED);
});
