/** No Job is made from a HelmChartConfig or from variables that the controller's watches have yet to update. */
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { startLink } from '../support/controller-link.js';
import { startController } from '../support/controller-process.js';
import { inCheckout } from '../support/environment.js';
import { createRunnerAccount } from '../support/runner-account.js';
import { useNamespace } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';
import { helmChartConfig, valuesConfigMap } from '../support/values-objects.js';
import { eventually } from '../support/wait.js';

const namespace = useNamespace('late');
const admin = useNamespace('late-variables');

/** Sets what the controller may do to the two kinds. It may never watch them, so without `list` it hears nothing. */
async function allow(...verbs: string[]) {
  const rest = [
    { apiGroups: ['', 'batch', 'coordination.k8s.io'], resources: ['*'], verbs: ['*'] },
    { apiGroups: ['helm.kubedex.com'], resources: ['helmcharts', 'helmcharts/status'], verbs: ['*'] },
  ];
  const role = (...rules: object[]) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: 'controller' },
    rules,
  });
  await namespace.apply(role(...rest, { apiGroups: ['helm.kubedex.com'], resources: ['helmchartconfigs'], verbs }));
  await admin.apply(role({ apiGroups: [''], resources: ['configmaps'], verbs }));
}

const setVariables = (text: string) => admin.apply(valuesConfigMap('variables', { 'variables.yaml': text }));

beforeAll(async () => {
  await Promise.all([
    createRunnerAccount(namespace),
    namespace.kubectl('create', 'serviceaccount', 'controller'),
    namespace.apply(helmChartConfig('removed', { values: { colour: 'stale' } })),
    setVariables('colour: stale'),
    allow('get', 'list'),
  ]);
  const binding = ['controller', '--role=controller', `--serviceaccount=${namespace.name}:controller`];
  await Promise.all([namespace, admin].map((each) => each.kubectl('create', 'rolebinding', ...binding)));
  const token = (await namespace.kubectl('create', 'token', 'controller')).trim();
  const link = await startLink(join(scratchDirectory(), 'kubeconfig'), token);
  const env = {
    ...link.env,
    WATCH_NAMESPACE: namespace.name,
    CLUSTER_VARIABLES: `${admin.name}/variables`,
    MAX_CONCURRENT_JOBS: '1',
  };
  const controller = startController(inCheckout('dist/helm-controller.js'), [], env);
  await controller.leads();

  await allow('get');
  await Promise.all([
    controller.prints(/cannot list resource ..helmchartconfigs/),
    controller.prints(/cannot list resource ..configmaps/),
  ]);
});

test('charts wait for a late watch and say why, hold no slot, and then run once with the right values', async () => {
  await Promise.all([
    namespace.apply(helmChartConfig('created', { values: { colour: 'fresh' } })),
    namespace.kubectl('delete', 'helmchartconfig/removed'),
    setVariables('colour: fresh'),
  ]);
  const charts = await Promise.all([
    namespace.applyChart('created'),
    namespace.applyChart('removed'),
    namespace.applyChart('rendered', { valuesTemplate: { colour: '{{cluster.colour}}' } }),
    namespace.applyChart('ignored', { ignoreWhen: '{{eq cluster.colour "fresh"}}' }),
  ]);
  const blocked = await Promise.all(charts.map((chart) => chart.reaches('ControllerBlocked')));
  expect(blocked.map(({ message }) => /HelmChartConfig|variables/.exec(message)?.[0])).toEqual([
    'HelmChartConfig',
    'HelmChartConfig',
    'variables',
    'variables',
  ]);

  const versions = () =>
    Promise.all(charts.map(async ({ name }) => (await namespace.get('helmchart', name)).metadata.resourceVersion));
  const before = await versions();
  await namespace.installChart('bystander');
  expect(await versions()).toEqual(before);

  await allow('get', 'list');
  const [created, removed, rendered, ignored] = charts;
  for (const [chart, colour] of [
    [created, 'fresh'],
    [removed, 'blue'],
    [rendered, 'fresh'],
  ] as const) {
    await chart.settled();
    expect(await chart.values()).toMatchObject({ colour });
    expect(await chart.jobs()).toHaveLength(1);
  }
  await ignored.reaches('Ignored');
  expect(await ignored.jobs()).toEqual([]);
});

test('a chart says so if its HelmChartConfig may not be read', async () => {
  await allow('list');
  const asController = `--as=system:serviceaccount:${namespace.name}:controller`;
  await eventually(() =>
    expect(namespace.kubectl('get', 'helmchartconfig/unread', asController)).rejects.toThrow('Forbidden'),
  );
  const chart = await namespace.applyChart('unread');

  expect((await chart.reaches('ControllerBlocked')).message).toContain('cannot get resource "helmchartconfigs"');
});
