import { expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { startRepository } from '../support/repository.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('failures');

const failed = (chart, times) =>
  chart.until(`fail ${times} times`, (status) => status.failures === times && status.nextRetryAt !== undefined);

const createdAt = (job) => Date.parse(job.metadata.creationTimestamp);

/** Job timestamps are whole seconds. */
const retryAt = (status) => Math.floor(Date.parse(status.nextRetryAt) / 1000) * 1000;

test.concurrent('a repository that is down is retried ever more slowly, and recovery needs no help', async () => {
  const repository = await startRepository();
  await repository.publish('0.1.0');
  repository.goDown();
  const chart = await namespace.applyChart('outage', { repo: repository.url });

  const first = await failed(chart, 1);
  expect(condition(first, 'Ready')).toMatchObject({
    reason: 'SourceUnavailable',
    message: expect.stringContaining('503'),
  });
  const second = await failed(chart, 2);
  repository.comeBack();
  const recovered = await chart.ready();

  const jobs = await chart.jobs();
  expect(jobs).toHaveLength(3);
  expect(retryAt(first) - createdAt(jobs[0])).toBeGreaterThanOrEqual(5_000);
  expect(retryAt(second) - createdAt(jobs[1])).toBeGreaterThanOrEqual(10_000);
  expect(createdAt(jobs[1])).toBeGreaterThanOrEqual(retryAt(first));
  expect(createdAt(jobs[2])).toBeGreaterThanOrEqual(retryAt(second));
  expect(trueConditions(recovered)).toEqual(['Ready']);
  expect(recovered.nextRetryAt).toBeUndefined();
});

test.concurrent('an edit does not wait for the next retry', async () => {
  const chart = await namespace.applyChart('impatient', { chart: 'misspelt' });
  // The third delay is long enough to tell the two apart on a slow machine.
  const waiting = await failed(chart, 3);

  await chart.apply({ chart: 'echo' });
  await chart.ready();

  expect(createdAt((await chart.jobs()).at(-1))).toBeLessThan(retryAt(waiting));
});

test.concurrent(
  'after an edit to a missing version, the old Ready satisfies no wait, and status says why',
  async () => {
    const chart = await namespace.installChart('stale', { version: '0.1.0' });

    await chart.apply({ version: '9.9.9' });
    const wait = namespace.kubectl('wait', '--for=condition=Ready', 'helmchart/stale', '--timeout=3s');
    await expect(wait).rejects.toThrow('timed out');

    await chart.kubectlWait('Failed');
    const status = await chart.reaches('ChartNotFound');
    expect(status).toMatchObject({ status: 'Failed', observedGeneration: 2, release: { chartVersion: '0.1.0' } });
    expect(condition(status, 'Ready').status).toBe('False');
    expect(status.message).toContain('9.9.9');
    expect(status.message).toContain(status.jobName);
    for (const type of ['Ready', 'Reconciling', 'Stalled', 'Failed']) {
      expect(condition(status, type).observedGeneration).toBe(2);
    }
  },
);

test.concurrent('a workload that never becomes ready fails at the timeout, and a fix upgrades it', async () => {
  const chart = await namespace.applyChart('unready', { chart: 'hello', timeout: 3, set: { image: IMAGES.missing } });

  const status = await chart.reaches('WorkloadNotReady');
  expect(trueConditions(status)).toContain('Failed');
  // Not pending: the Job's deadline left Helm the time to record its own timeout.
  expect((await chart.revisions())[0]).toBe('failed');

  await chart.apply({ timeout: undefined, set: undefined });
  await chart.ready();
});

test.concurrent('a template error is quoted in status, and the chart can still be deleted', async () => {
  const chart = await namespace.applyChart('template', { chart: 'gated' });

  const status = await chart.reaches('RenderFailed');
  expect(status.message).toMatch(/gate\.\w+ is required/);
  expect(status.message).toContain(status.jobName);

  await chart.delete();
});
