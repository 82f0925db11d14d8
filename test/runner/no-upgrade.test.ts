import { expect, test } from '@jest/globals';
import type { Chart } from '../support/chart.js';
import { condition } from '../support/helm-chart.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('no-upgrade');

const causeless: [string, (chart: Chart) => Promise<unknown>][] = [
  ['a new label', (chart) => namespace.kubectl('label', `helmchart/${chart.name}`, 'team=platform')],
  ['a new annotation', (chart) => chart.annotate('example.test/note', 'hello')],
  ['applying the same file', (chart) => chart.apply()],
  ['a new timeout', (chart) => chart.apply({ timeout: '1h' })],
  [
    'toggling ignore',
    async (chart) => {
      await chart.apply({ ignore: true });
      expect(condition(await chart.reaches('Ignored'), 'Ready').status).toBe('True');
      await chart.apply({ ignore: false });
    },
  ],
  [
    'deleting the finished Job',
    async (chart) => namespace.kubectl('delete', 'job', (await chart.ready()).jobName, '--cascade=foreground'),
  ],
];

test.concurrent.each(causeless)('%s starts no Job, and the spec stays as it was written', async (title, act) => {
  const name = title.toLowerCase().replaceAll(' ', '-');
  const chart = await namespace.installChart(name, { valuesContent: 'colour:  red # kept\n', set: { size: 'large' } });

  await act(chart);
  await chart.settled();

  expect(await chart.jobs()).toHaveLength(1);
  expect(await chart.revisions()).toEqual(['deployed']);
  expect((await namespace.get('helmchart', name)).spec).toEqual({ ignore: false, ...chart.spec });
});

test.concurrent('an ignored chart is neither installed nor upgraded until ignore is lifted', async () => {
  const expectHeldBack = async (jobs) => {
    const status = await chart.reaches('Ignored');
    expect(status.status).toBe('Ignored');
    expect(condition(status, 'Ready').status).not.toBe('True');
    expect(await chart.jobs()).toHaveLength(jobs);
  };

  const chart = await namespace.applyChart('ignored', { ignore: true });
  await expectHeldBack(0);
  await chart.apply({ ignore: false });
  await chart.ready();

  await chart.apply({ ignore: true, set: { colour: 'red' } });
  await expectHeldBack(1);
  expect(await chart.values()).toMatchObject({ colour: 'blue' });

  await chart.apply({ ignore: false });
  await chart.ready();
  expect(await chart.values()).toMatchObject({ colour: 'red' });
});
