/** Who gets the only slot for a Job, and what status says of a chart that has to wait. */
import { expect, test } from '@jest/globals';
import { CHECKED, makeCheckDue } from '../support/attempts.js';
import { startGate } from '../support/gate.js';
import { CHART_LABEL, condition } from '../support/helm-chart.js';
import { total } from '../support/metrics.js';
import { addBrokenWebhook } from '../support/webhook.js';
import { useController, useNamespace } from './support/harness.js';

const namespace = useNamespace('queue');
const neighbour = useNamespace('neighbour');
const limited = useNamespace('limited');
const controller = useController([namespace, neighbour, limited], { maxConcurrentJobs: 1 });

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

  // The times are whole seconds, so two pods may have been created at the same one.
  const [first, second, third] = (await namespace.list('pods', '--selector=job-name'))
    .map(({ metadata, status }) => ({
      created: Date.parse(metadata.creationTimestamp),
      finished: Date.parse(status.containerStatuses[0].state.terminated.finishedAt),
    }))
    .sort((a, b) => a.created - b.created || a.finished - b.finished);
  expect(second.created).toBeGreaterThanOrEqual(first.finished);
  expect(third.created).toBeGreaterThanOrEqual(second.finished);
});

test("a free slot goes to another namespace before it goes to the last holder's backlog", async () => {
  const [gate, shut] = await Promise.all([startGate(), startGate()]);
  await namespace.applyChart('holder', gate.spec);
  await gate.reached();
  // If it got the slot first, it would keep it.
  const backlog = await namespace.applyChart('backlog', shut.spec);
  await backlog.reaches('Queued');
  const latecomer = await neighbour.applyChart('latecomer');
  await latecomer.reaches('Queued');

  gate.open();
  await latecomer.ready();

  await shut.reached();
  const metrics = await controller.metrics();
  expect(total(metrics, 'jobs_running')).toBe(1);
  expect(total(metrics, 'job_queue_wait_seconds_count')).toBeGreaterThanOrEqual(2);
  shut.open();
  await backlog.ready();
});

test('a check that waits for a slot is said to be overdue, and then has its turn', async () => {
  const checked = await namespace.installChart('checked', CHECKED);
  const gate = await startGate();
  await namespace.applyChart('busy', gate.spec);
  await gate.reached();

  await makeCheckDue(checked);
  await checked.until('say so', (status) => condition(status, 'Ready').message.includes('A check is overdue'));

  gate.open();
  await checked.until('be checked', ({ check }) => !!check);
});

test('a webhook on Jobs that is down is named, and the retries back off', async () => {
  const labels = { [CHART_LABEL]: 'hooked' };
  const pod = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'none' }] };
  const job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'probe', labels },
    spec: { template: { spec: pod } },
  };
  const rule = { apiGroups: ['batch'], operations: ['CREATE'], resources: ['jobs'] };
  const { repair } = await addBrokenWebhook(namespace, {
    name: 'jobs',
    rule,
    labels,
    probe: () => namespace.tryToCreate(job),
  });

  const chart = await namespace.applyChart('hooked');
  const { message, nextRetryAt, history } = await chart.reaches('JobRejected');
  expect(message).toContain('jobs.example.test');
  expect(Date.parse(nextRetryAt) - Date.parse(history[0].finishedAt)).toBeGreaterThanOrEqual(5000);

  await repair();
  await chart.ready();
});

test('finished Jobs make room under a quota, for a change and for a deletion', async () => {
  const spec = { hard: { 'count/jobs.batch': 2 } };
  await limited.apply({ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'jobs' }, spec });
  await limited.kubectl('wait', '--for=jsonpath={.status.used}', 'resourcequota/jobs');
  const chart = await limited.installChart('quota');

  for (const colour of ['red', 'green']) {
    await chart.apply({ set: { colour } });
    await chart.ready();
  }
  expect(await chart.values()).toMatchObject({ colour: 'green' });
  await chart.delete();
});
