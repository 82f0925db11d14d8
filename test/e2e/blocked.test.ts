/** What keeps the controller from starting a Job is in status, and holds up no other chart. */
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { IMAGES } from '../support/environment.js';
import { CHART_LABEL } from '../support/helm-chart.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { eventually } from '../support/wait.js';

const namespace = useNamespace('blocked');
const neighbour = useNamespace('neighbour');
const watched = [namespace.name, neighbour.name];
const controller = useController(namespace, {
  maxConcurrentJobs: 1,
  watchNamespaces: watched,
  runner: { namespaces: watched },
});

/** A change of a Role takes a moment to be in force. */
async function untilRefused(refused: string, [resource, subresource = '']: string[]) {
  const account = `--as=system:serviceaccount:${namespace.name}:helm-controller`;
  const ask = (verb: string) =>
    neighbour.kubectl('auth', 'can-i', verb, resource, `--subresource=${subresource}`, account);
  await eventually(() => expect(ask(refused)).rejects.toThrow('failed (1)'));
  expect(await ask('watch')).toBe('yes\n');
}

test('a Secret that cannot be read is named, and the slot is free', async () => {
  const { rules } = await neighbour.get('role', 'helm-controller');
  const separate = rules.flatMap((rule) => rule.resources.map((each) => ({ ...rule, resources: [each] })));
  const withoutGet = (rule) =>
    rule.resources[0] === 'secrets' ? { ...rule, verbs: rule.verbs.filter((verb) => verb !== 'get') } : rule;
  await neighbour.patch('role/helm-controller', { rules: separate.map(withoutGet) });
  await untilRefused('get', ['secrets']);

  const chart = await neighbour.applyChart('unread', {
    valuesSecrets: [await applySecret(neighbour, 'unread', { 'values.yaml': 'a: 1' })],
  });
  expect((await chart.reaches('ControllerBlocked')).message).toMatch(/Secret unread cannot be read.*forbidden/);
  await namespace.installChart('unhindered');

  await neighbour.patch('role/helm-controller', { rules });
  await chart.ready();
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
    await untilRefused('patch', resource.split('/'));
    const name = resource.replace('/', '-');

    const refused = await neighbour.applyChart(name);
    await eventually(async () =>
      expect(await controller.logs()).toMatch(new RegExp(`"${neighbour.name}/${name}".*forbidden`)),
    );
    if (resource === 'helmcharts') expect((await refused.reaches('ControllerBlocked')).message).toContain('forbidden');
    expect((await refused.event('ControllerBlocked')).message).toContain('forbidden');
    await namespace.installChart(name);

    await setRules(rules);
    await refused.ready();
  },
);

test('pods that cannot start hold no slot, and a corrected `job` replaces its pod', async () => {
  const [unpullable, unschedulable] = await Promise.all([
    namespace.applyChart('unpullable', { jobImage: IMAGES.missing }),
    namespace.applyChart('unschedulable', { job: { nodeSelector: { 'example.test/pool': 'none' } } }),
  ]);
  await Promise.all([unpullable.reaches('JobBlocked'), unschedulable.reaches('JobBlocked')]);

  await neighbour.installChart('unhindered');

  await unschedulable.apply({ job: undefined });
  await unschedulable.ready();
  // It must not keep the only place for a Job that cannot start.
  await unpullable.apply({ jobImage: undefined });
  await unpullable.ready();
});

test('no more Jobs wait for a node than may run at once', async () => {
  const job = { nodeSelector: { 'example.test/pool': 'none' } };
  const charts = await Promise.all(['one', 'two', 'three'].map((name) => namespace.applyChart(name, { job })));
  await Promise.all(charts.map((chart) => chart.reaches('JobBlocked')));

  await eventually(async () => {
    const stored = await Promise.all(charts.map(({ name }) => namespace.get('helmchart', name)));
    const kept = stored.filter(({ status }) => !status.internal.attempt.outcome).map(({ metadata }) => metadata.name);
    const pods = await namespace.list('pods', `--selector=${CHART_LABEL} in (one,two,three)`);
    expect(kept).toHaveLength(1);
    expect(pods.map(({ metadata }) => metadata.labels[CHART_LABEL])).toEqual(kept);
  });
});
