import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { nextOpening } from '../../../src/job/windows.js';
import { SEEDED } from '../builders.js';

const nightly = (start: string, duration = '1h') => ({ start, duration, timeZone: 'Europe/Berlin' });
const opening = (at: string, ...windows) => {
  const time = nextOpening({ windows }, Date.parse(at));
  return time ? new Date(time).toISOString().replace(':00.000', '') : 'open';
};

// In 2030, Berlin's clocks go from 2:00 to 3:00 on 31 March, and from 3:00 to 2:00 on 27 October.
test.each([
  ['before it', '2030-01-01T02:59:59Z', nightly('0 4 * * *'), '2030-01-01T03:00Z'],
  ['at its start', '2030-01-01T03:00:00Z', nightly('0 4 * * *'), 'open'],
  ['in its last second', '2030-01-01T03:59:59Z', nightly('0 4 * * *'), 'open'],
  ['at its end', '2030-01-01T04:00:00Z', nightly('0 4 * * *'), '2030-01-02T03:00Z'],
  ['with no zone', '2030-01-01T00:00:00Z', { start: '0 4 * * *', duration: 60 }, '2030-01-01T04:00Z'],
  ['late in a weekend', '2030-01-06T20:00:00Z', nightly('0 0 * * SAT', '48h'), 'open'],
  ['before the clocks go forward', '2030-03-30T12:00:00Z', nightly('0 4 * * *'), '2030-03-31T02:00Z'],
  ['for a time that is skipped', '2030-03-30T12:00:00Z', nightly('30 2 * * *'), '2030-03-31T01:00Z'],
  ['before the clocks go back', '2030-10-26T12:00:00Z', nightly('0 4 * * *'), '2030-10-27T03:00Z'],
  ['for a time that comes twice', '2030-10-26T12:00:00Z', nightly('30 2 * * *', '10m'), '2030-10-27T00:30Z'],
  ['when it comes again', '2030-10-27T01:35:00Z', nightly('30 2 * * *', '10m'), '2030-10-28T01:30Z'],
  [
    'two hours after 1:00, when the clock says 4:00',
    '2030-03-31T02:00:00Z',
    nightly('0 1 * * *', '2h'),
    '2030-03-31T23:00Z',
  ],
])('%s', (_, now, window, expected) => {
  expect(opening(now, window)).toBe(expected);
});

test('the first of several counts, and none means always', () => {
  expect(opening('2030-01-01T00:00:00Z', nightly('0 9 * * *'), nightly('0 5 * * *'))).toBe('2030-01-01T04:00Z');
  expect(opening('2030-01-01T00:00:00Z')).toBe('open');
});

test('around a clock change, a window is open at the time that was given for it', () => {
  const days = fc.constantFrom('2030-03-31', '2030-10-27').map((day) => Date.parse(day) - 7_200_000);
  const starts = fc.constantFrom('30 2 * * *', '0 3 * * *', '*/20 * * * *', '15 1-3 * * *');
  const property = fc.property(days, fc.nat(6 * 3600), starts, (day, seconds, start) => {
    const spec = { windows: [nightly(start, '5m')] };
    const now = day + 1000 * seconds;
    const next = nextOpening(spec, now) ?? now;
    expect([next >= now, nextOpening(spec, next)]).toEqual([true, undefined]);
  });
  fc.assert(property, SEEDED);
});

test.each([
  [{ start: 'nightly' }, 'start: must be a cron expression'],
  [{ start: '0 0 2 * * *' }, 'start: must be a cron expression'],
  [{ start: '2030-01-01T02:00:00' }, 'start: must be a cron expression'],
  [{ start: '0 0 31 2 *' }, 'start: names a day that never comes'],
  [{ timeZone: 'Berlin' }, 'timeZone: must be the name'],
  [{ duration: '169h' }, 'duration: must be above zero'],
])('%j is named', (change, message) => {
  expect(() => opening('2030-01-01', nightly('0 2 * * *'), { ...nightly('0 2 * * *'), ...change })).toThrow(
    `spec.windows[1].${message}`,
  );
});
