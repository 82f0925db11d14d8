import { expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { condition } from '../support/helm-chart.js';
import { fromPod, total } from '../support/metrics.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { eventually } from '../support/wait.js';

const namespace = useNamespace('queue');
const neighbour = useNamespace('neighbour');
const watched = [namespace.name, neighbour.name];
const controller = useController(namespace, {
  maxConcurrentJobs: 1,
  watchNamespaces: watched,
  runner: { namespaces: watched },
});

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

test('pods that cannot start hold no slot, and a corrected `job` replaces its pod', async () => {
  const [unpullable, unschedulable] = await Promise.all([
    namespace.applyChart('unpullable', { jobImage: IMAGES.missing }),
    namespace.applyChart('unschedulable', { job: { nodeSelector: { 'example.test/pool': 'none' } } }),
  ]);
  await Promise.all([unpullable.reaches('JobBlocked'), unschedulable.reaches('JobBlocked')]);

  await neighbour.installChart('unhindered');

  await unschedulable.apply({ job: undefined });
  await unschedulable.ready();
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
  const metrics = await (await fromPod(await controller.pod(), '/metrics')).text();
  expect(total(metrics, 'jobs_running')).toBe(1);
  expect(total(metrics, 'job_queue_wait_seconds_count')).toBeGreaterThanOrEqual(2);
  shut.open();
});

test.each(['helmcharts', 'helmcharts/status'])(
  'a chart holds no slot while writes to %s are refused',
  async (resource) => {
    const { rules } = await neighbour.get('role', 'helm-controller');
    const setRules = (given) =>
      neighbour.kubectl('patch', 'role/helm-controller', '--type=merge', `--patch=${JSON.stringify({ rules: given })}`);
    const separate = rules.flatMap((rule) => rule.resources.map((each) => ({ ...rule, resources: [each] })));
    await setRules(
      separate.map((rule) => (rule.resources[0] === resource ? { ...rule, verbs: ['get', 'list', 'watch'] } : rule)),
    );
    const name = resource.replace('/', '-');

    const refused = await neighbour.applyChart(name);
    await eventually(async () =>
      expect(await controller.logs()).toMatch(new RegExp(`"${neighbour.name}/${name}".*forbidden`)),
    );
    if (resource === 'helmcharts') expect((await refused.reaches('ControllerBlocked')).message).toContain('forbidden');
    await namespace.installChart(name);

    await setRules(rules);
    await refused.ready();
  },
);
