import { expect, test } from '@jest/globals';
import { startGate } from './support/gate.js';
import { condition } from './support/helm-chart.js';
import { useSandbox } from './support/sandbox.js';

const { namespace } = useSandbox('queue', { maxConcurrentJobs: 1 });

test('charts beyond the cap on Jobs say that they are queued, and then run one at a time', async () => {
  const gate = await startGate();
  const running = await namespace.applyChart('running', gate.spec);
  await gate.reached();

  const waiting = await Promise.all(['second', 'third'].map((name) => namespace.applyChart(name)));
  for (const chart of waiting) {
    const status = await chart.reaches('Queued');
    expect(status.status).toBe('Queued');
    expect(condition(status, 'Ready').status).toBe('Unknown');
  }
  expect(await namespace.list('jobs')).toHaveLength(1);

  gate.open();
  await Promise.all([running, ...waiting].map((chart) => chart.ready()));

  const pods = await namespace.list('pods', '--selector=job-name', '--sort-by=.metadata.creationTimestamp');
  const created = pods.map((pod) => Date.parse(pod.metadata.creationTimestamp));
  const finished = pods.map((pod) => Date.parse(pod.status.containerStatuses[0].state.terminated.finishedAt));
  expect(created[1]).toBeGreaterThanOrEqual(finished[0]);
  expect(created[2]).toBeGreaterThanOrEqual(finished[1]);
});
