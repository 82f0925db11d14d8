/** The two ways between a Job and the controller, through a real kubelet and with the rights that the chart gives. */
import { expect, test } from '@jest/globals';
import { useSandbox } from '../support/sandbox.js';
import { holding } from '../support/verbatim.js';
import { NO_IMAGE, saysMeanwhile, workload } from '../support/workloads.js';

const { namespace } = useSandbox('rollout');

test('status names a bad image while the Job waits, and a fix does not wait for the timeout', async () => {
  const chart = await namespace.applyChart('fixed', {
    ...holding(workload('Deployment', 'fixed', { container: NO_IMAGE })),
    timeout: '1h',
  });
  const { jobName } = await saysMeanwhile(chart, /Deployment fixed: .*ErrImageNeverPull/);
  expect(await namespace.jobLog(jobName)).toMatch(/^Warning \w+ on Pod fixed-/m);

  await chart.apply(holding(workload('Deployment', 'fixed')));

  expect((await chart.ready()).history.map(({ result }) => result)).toEqual(['Succeeded', 'Cancelled']);
  expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
});
