/** What shows without a Job, because the controller watches Helm's records. */
import { expect, test } from '@jest/globals';
import { annotate, CHECKED, edit, makeCheckDue, warning } from '../support/attempts.js';
import { condition, RUN_ANNOTATION } from '../support/helm-chart.js';
import { helmByHand, REFUSED_VALUES } from '../support/releases.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('departures');

test.concurrent.each([
  ['uninstall', 'ReleaseMissing', (name) => namespace.helm('uninstall', name)],
  ['keep-history', 'ReleaseMissing', (name) => namespace.helm('uninstall', name, '--keep-history')],
  ['rollback', 'ReleaseChanged', (name) => namespace.helm('rollback', name, '1')],
  [
    'failed-upgrade',
    'ReleaseChanged',
    (name) => expect(helmByHand(namespace, name, { values: REFUSED_VALUES })).rejects.toThrow(),
  ],
])(
  'with no interval, %s by hand shows as %s with no Job, until run deploys the spec again',
  async (name, reason, byHand) => {
    const chart = await namespace.installChart(name);

    await byHand(name);

    expect(condition(await chart.reaches(reason), 'Drifted').status).toBe('True');
    await warning(chart, 'DriftDetected');
    expect(await chart.jobs()).toHaveLength(1);
    const status = await annotate(chart, RUN_ANNOTATION, 'again');
    expect([status.reason, condition(status, 'Drifted')]).toEqual(['Deployed', undefined]);
  },
);

test.concurrent('a check that could find nothing starts no Job, and one that could does', async () => {
  const chart = await namespace.installChart('pinned', { version: '0.1.0', ...CHECKED });
  await edit(chart, { set: { step: 'second' } });
  await makeCheckDue(chart);
  await chart.settled();
  expect(await chart.jobs()).toHaveLength(2);

  // Only a check can tell that this revision is as good as ours.
  await namespace.helm('rollback', 'pinned', '2');
  const status = await chart.until('be checked', ({ check, release }) => !!check && release.revision === 3);
  expect(condition(status, 'Ready').reason).toBe('Deployed');
});
