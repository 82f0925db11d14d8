/** deploy/ as it is shipped, which watches every namespace, and the way there from the one that was released. */
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../../support/cleanup.js';
import { kubectl } from '../../support/command.js';
import { commandsUnder, follow, restoreDeploy } from '../../support/documented.js';
import { Namespace, unique } from '../../support/namespace.js';
import { usePlugin } from '../../support/plugin.js';
import { loadReleased, RELEASED_BUILD_TIMEOUT_MS } from '../../support/released.js';
import { eventually, KUBECTL_TIMEOUT } from '../../support/wait.js';

const [home, system] = [new Namespace('default'), new Namespace('helm-system')];
const { plugin } = usePlugin(home);
const BINDING = 'clusterrolebinding/helm-runner:default:cluster-admin';
const mayReadNodes = () =>
  kubectl(['auth', 'can-i', 'list', 'nodes', '--as=system:serviceaccount:default:helm-runner']).catch(() => 'no');

cleanUp(async () => {
  for (const namespace of [home, system]) namespace.stopWatching();
  await kubectl(['delete', '--ignore-not-found', BINDING]);
  await restoreDeploy();
});

/** Without its CRDs, whose upgrade has a test of its own. */
async function applyReleasedDeploy() {
  const { images, inTree } = await loadReleased(2);
  const input = ['deploy/helm-controller.yaml', 'deploy/policies.yaml']
    .flatMap((file) => readFileSync(inTree(file), 'utf8').split(/^---$/m))
    .filter((document) => !/^kind: CustomResourceDefinition$/m.test(document))
    .join('\n---\n')
    .replaceAll('localhost/helm-controller:0.1.0', images.controller)
    .replaceAll('localhost/helm-controller-job:0.1.0', images.job);
  await kubectl(['apply', '--filename=-'], { input });
}

test(
  "the changelog's steps move from the released deploy/ and touch no release, and doctor knows when they are done",
  async () => {
    await applyReleasedDeploy();
    const rivals = await plugin('doctor');
    expect(rivals.stdout).toMatch(/^problem .*default\/helm-controller.* serve the same HelmCharts/m);
    expect(rivals.stdout).toMatch(/^problem .*makes a cluster admin of whoever can create a pod in default/m);
    await system.kubectl('delete', 'deployment/helm-controller', '--cascade=foreground');
    const chart = await home.installChart(unique('moved'));

    for (const commands of commandsUnder('CHANGELOG.md', 'Moving from the earlier `deploy/`')) await follow(commands);

    await eventually(async () => expect(await plugin('doctor')).toMatchObject({ code: 0 }));
    expect(await mayReadNodes()).toBe('no');
    expect(await home.kubectl('get', 'serviceaccounts,roles,rolebindings,leases')).not.toContain('helm-controller');
    expect([(await chart.jobs()).length, await chart.revisions()]).toEqual([1, ['deployed']]);
    await chart.apply({ set: { colour: 'green' } });
    await chart.ready();
    await chart.delete();
  },
  RELEASED_BUILD_TIMEOUT_MS,
);

test('a chart for kube-system works in helm-system, and in default after the command that its status names', async () => {
  const spec = { targetNamespace: 'kube-system' };
  const [allowed, refused] = await Promise.all([
    system.installChart(unique('allowed'), spec),
    home.applyChart(unique('refused'), spec),
  ]);

  const { message } = await refused.reaches('Forbidden');
  expect(message).toContain('kubectl helmchart enable default --cluster-admin');
  expect(await plugin('enable', 'default', '--cluster-admin')).toMatchObject({ code: 0 });

  await refused.ready();
  await Promise.all([allowed.delete(), refused.delete()]);
});

test('the binding of enable --cluster-admin goes with its namespace', async () => {
  const name = unique('short-lived');
  const binding = `clusterrolebinding/helm-runner:${name}:cluster-admin`;
  await kubectl(['create', 'namespace', name]);
  await plugin('enable', name, '--cluster-admin', '-n', name);
  await kubectl(['get', binding]);

  await kubectl(['delete', 'namespace', name, '--wait=false']);

  await kubectl(['wait', '--for=delete', binding, KUBECTL_TIMEOUT]);
});
