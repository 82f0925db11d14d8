/** A Job is made from what the API server holds, however far the controller's watches lag. */
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { startLink } from './support/controller-link.js';
import { startController } from './support/controller-process.js';
import { inCheckout } from './support/environment.js';
import { createRunnerAccount } from './support/runner-account.js';
import { useNamespace } from './support/sandbox.js';
import { scratchDirectory } from './support/scratch.js';
import { helmChartConfig, valuesConfigMap } from './support/values-objects.js';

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
    setVariables('region: stale'),
    allow('get', 'list'),
  ]);
  const binding = ['controller', '--role=controller', `--serviceaccount=${namespace.name}:controller`];
  await Promise.all([namespace, admin].map((each) => each.kubectl('create', 'rolebinding', ...binding)));
  const token = (await namespace.kubectl('create', 'token', 'controller')).trim();
  const link = await startLink(join(scratchDirectory(), 'kubeconfig'), token);
  const env = { ...link.env, WATCH_NAMESPACE: namespace.name, CLUSTER_VARIABLES: `${admin.name}/variables` };
  const controller = startController(inCheckout('dist/helm-controller.js'), [], env);
  await controller.leads();

  await allow('get');
  await Promise.all([
    controller.prints(/cannot list resource ..helmchartconfigs/),
    controller.prints(/cannot list resource ..configmaps/),
  ]);
});

test.concurrent.each<[string, string, () => Promise<unknown>, string]>([
  [
    'a HelmChartConfig was created',
    'created',
    () => namespace.apply(helmChartConfig('created', { values: { colour: 'fresh' } })),
    'fresh',
  ],
  ['a HelmChartConfig was deleted', 'removed', () => namespace.kubectl('delete', 'helmchartconfig/removed'), 'blue'],
])('one Job runs, with the right values, if %s unseen', async (_, name, change, colour) => {
  await change();
  const chart = await namespace.installChart(name);
  await chart.settled();

  expect(await chart.values()).toMatchObject({ colour });
  expect(await chart.jobs()).toHaveLength(1);
});

test.concurrent('variables that changed unseen are rendered, and keep a Job from running', async () => {
  await setVariables('region: fresh');
  const rendered = await namespace.installChart('rendered', { valuesTemplate: { region: '{{ cluster.region }}' } });
  const ignored = await namespace.applyChart('ignored', { ignoreWhen: '{{eq cluster.region "fresh"}}' });
  await ignored.reaches('Ignored');

  expect(await rendered.values()).toMatchObject({ region: 'fresh' });
  expect(await ignored.jobs()).toEqual([]);
});
