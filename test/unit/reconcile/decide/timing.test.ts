/** What a HelmChart that waits for a window says, and when it is looked at again. */
import { expect, test } from '@jest/globals';
import { decide } from '../../../../src/reconcile/decide/decide.js';
import { anExit, START } from '../../builders.js';
import { after, edit, pass, pod, seconds, type Change } from './situations.js';

const NOON = '2030-01-01T12:00:00.000Z';
const HOUR = 3_600_000;
const job = [pass, pod(anExit(0, { owned: true, deployed: { revision: 1, chartVersion: '1.0.0' } })), pass];
const waiting = (spec = {}) => [
  ...job,
  edit({ set: { a: 1 }, windows: [{ start: '0 12 * * *', duration: '1h' }], ...spec }),
];

test.each<[string, Change[], number]>([
  ['no interval', waiting(), 12],
  ['a check that is due later', waiting({ interval: '24h' }), 12],
  ['a check that is due sooner', waiting({ interval: '1h' }), 1],
  ['a check that has just run', [...waiting({ interval: '1h' }), pass, seconds(7200), ...job], 3],
])("with %s, status gives the window's own time", (_, story, wakeHour) => {
  const observed = after(...story, pass);
  const { nextWindowAt, conditions } = observed.chart.status;

  expect([nextWindowAt, conditions[0].message]).toEqual([NOON, expect.stringContaining(NOON)]);
  expect(Math.floor((decide(observed).wakeAt - START) / HOUR)).toBe(wakeHour);
});
