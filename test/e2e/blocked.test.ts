/** What keeps the controller from starting a Job is in status, and holds up no other chart. */
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { CHECKED, makeCheckDue } from '../support/attempts.js';
import { startGate } from '../support/gate.js';
import { CHART_LABEL, condition } from '../support/helm-chart.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { eventually } from '../support/wait.js';
import { addBrokenWebhook } from '../support/webhook.js';

const namespace = useNamespace('blocked');
const limited = useNamespace('limited');
const watched = [namespace.name, limited.name];
useController(namespace, { maxConcurrentJobs: 1, watchNamespaces: watched, runner: { namespaces: watched } });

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
  const { message, nextRetryAt, attempt } = await chart.reaches('JobRejected');
  expect(message).toContain('jobs.example.test');
  expect(Date.parse(nextRetryAt) - Date.parse(attempt.outcome.at)).toBeGreaterThanOrEqual(5000);

  await repair();
  await chart.ready();
});

test('a Secret that cannot be read is named, and the slot is free', async () => {
  const { rules } = await limited.get('role', 'helm-controller');
  const separate = rules.flatMap((rule) => rule.resources.map((each) => ({ ...rule, resources: [each] })));
  const withoutGet = (rule) =>
    rule.resources[0] === 'secrets' ? { ...rule, verbs: rule.verbs.filter((verb) => verb !== 'get') } : rule;
  await limited.patch('role/helm-controller', { rules: separate.map(withoutGet) });

  const chart = await limited.applyChart('unread', {
    valuesSecrets: [await applySecret(limited, 'unread', { 'values.yaml': 'a: 1' })],
  });
  expect((await chart.reaches('ControllerBlocked')).message).toMatch(/Secret unread cannot be read.*forbidden/);
  await namespace.installChart('unhindered');

  await limited.patch('role/helm-controller', { rules });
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

test('no more Jobs wait for a node than may run at once', async () => {
  const job = { nodeSelector: { 'example.test/pool': 'none' } };
  const charts = await Promise.all(['one', 'two', 'three'].map((name) => namespace.applyChart(name, { job })));
  await Promise.all(charts.map((chart) => chart.reaches('JobBlocked')));

  await eventually(async () =>
    expect(await namespace.list('pods', `--selector=${CHART_LABEL} in (one,two,three)`)).toHaveLength(1),
  );
});
