import { beforeAll, expect, test } from '@jest/globals';
import { applyOnce, deployed } from '../support/access.js';
import { kubectl } from '../support/command.js';
import { IMAGES, inCheckout } from '../support/environment.js';
import { rightsOf } from '../support/permissions.js';
import { expectUninstalled, expectUntouched, gone, patchSpec, startDeleting } from '../support/releases.js';
import { useController, useNamespace } from '../support/sandbox.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';

const home = useNamespace('platform');
const tenant = useNamespace('team-a');
const rationed = useNamespace('rationed', { 'pod-security.kubernetes.io/enforce': 'restricted' });
const doomed = useNamespace('doomed');
const controller = useController(home, {
  watchNamespaces: [doomed.name, home.name, tenant.name, rationed.name],
  limits: { serviceAccounts: ['deployer'], jobImages: ['localhost/helm:*'] },
});

const example = (name: string) => `--filename=${inCheckout(`examples/tenant/${name}.yaml`)}`;

beforeAll(() => Promise.all([tenant, rationed].map((namespace) => namespace.kubectl('apply', example('access')))));

test.concurrent("the manual's tenant installs a chart with no right but to write HelmCharts", async () => {
  const member = ['--as=member', '--as-group=team-a'];
  await tenant.kubectl(...member, 'apply', example('shop'));
  await tenant.kubectl(...member, 'wait', '--for=condition=Ready', example('shop'), KUBECTL_TIMEOUT);

  expect(await tenant.get('deployment', 'shop')).toMatchObject({ status: { readyReplicas: 1 } });
  await expect(tenant.kubectl(...member, 'get', 'deployment', 'shop')).rejects.toThrow('Forbidden');
});

test.concurrent('a namespace that is watched but not in runner.namespaces has no privileged runner', async () => {
  const chart = await tenant.applyChart('hopeful');

  expect((await chart.reaches('JobBlocked')).message).toContain('serviceaccount "helm-runner" not found');
  expect(await rightsOf(`system:serviceaccount:${tenant.name}:helm-runner`, tenant)).not.toContain('* */*');
  expect(await rightsOf(`system:serviceaccount:${home.name}:helm-runner`, tenant)).toContain('* */*');
});

test.concurrent.each(['view', 'admin'])('the standard role %s reads HelmCharts, and cannot write one', async (role) => {
  await tenant.kubectl('create', 'rolebinding', role, `--clusterrole=${role}`, `--user=${role}`);

  const rights = (await rightsOf(role, tenant)).filter((right) => right.includes('helm.kubedex.com/helmcharts'));
  expect(rights.map((right) => right.split(' ')[0]).sort()).toEqual(['get', 'list', 'watch']);
});

test.concurrent(
  'a chart installs in a namespace that enforces restricted and has a quota of 2 CPU and 2Gi',
  async () => {
    const hard = '--hard=requests.cpu=2,limits.cpu=2,requests.memory=2Gi,limits.memory=2Gi';
    await rationed.kubectl('create', 'quota', 'tenant', hard);
    // A quota is enforced only once it has a status.
    await rationed.kubectl('wait', '--for=jsonpath={.status.hard}', 'quota/tenant', KUBECTL_TIMEOUT);

    await deployed(await applyOnce(rationed, 'frugal', { serviceAccountName: 'deployer' }));
  },
);

test.concurrent.each([
  ['account', { serviceAccountName: 'default' }, /spec.serviceAccountName.*ALLOWED_SERVICE_ACCOUNTS/],
  ['image', { jobImage: IMAGES.jobWithHelm3 }, /spec.jobImage.*ALLOWED_JOB_IMAGES/],
  ['variable', { job: { env: [{ name: 'NODE_OPTIONS', value: '' }] } }, /NODE_OPTIONS.*ALLOWED_JOB_KEYS/],
  ['privilege', { securityContext: { privileged: true } }, /securityContext.privileged.*PRIVILEGED_NAMESPACES/],
])("a HelmChart's %s that the admin has not allowed runs no Job, and status names it", async (name, spec, message) => {
  const chart = await tenant.applyChart(name, spec);

  expect((await chart.reaches('NotAllowed')).message).toMatch(message);
  expect(await chart.jobs()).toEqual([]);
});

test.concurrent('the limits hold for an uninstall too, which goes ahead once the spec is within them', async () => {
  const chart = await tenant.installChart('leaving', { serviceAccountName: 'deployer', jobImage: IMAGES.plainHelm4 });
  await chart.apply({ serviceAccountName: 'default' });
  await startDeleting(chart);

  const { metadata } = await tenant.get('helmchart', 'leaving');
  await tenant.charts.find(
    ({ metadata: { uid }, status }) =>
      uid === metadata.uid &&
      status?.observedGeneration === metadata.generation &&
      status.conditions.some(({ reason }) => reason === 'NotAllowed'),
    () => 'the uninstall to be refused',
  );
  expect(await chart.jobs()).toHaveLength(1);
  await expectUntouched(tenant, 'leaving');

  await patchSpec(chart, { serviceAccountName: 'deployer' });
  await gone(chart);
  await expectUninstalled(tenant, 'leaving');
});

test('a controller that starts after a listed namespace was deleted serves the others, and logs which', async () => {
  await kubectl(['delete', 'namespace', doomed.name, KUBECTL_TIMEOUT]);
  await home.kubectl('rollout', 'restart', 'deployment/helm-controller');
  await home.kubectl('rollout', 'status', 'deployment/helm-controller', KUBECTL_TIMEOUT);
  await controller.pod();

  await home.installChart('survivor');
  expect(await controller.logs()).toMatch(new RegExp(`namespaces/${doomed.name}/helmcharts.*forbidden`));
});
