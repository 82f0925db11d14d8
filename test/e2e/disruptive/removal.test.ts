import { expect, test } from '@jest/globals';
import { cleanUp } from '../../support/cleanup.js';
import { kubectl } from '../../support/command.js';
import { commandsUnder, follow, restoreDeploy } from '../../support/documented.js';
import { Namespace, unique } from '../../support/namespace.js';
import { usePlugin } from '../../support/plugin.js';
import { expectUntouched, gone, patchSpec, startDeleting } from '../../support/releases.js';
import { useSandbox } from '../../support/sandbox.js';
import { eventually, KUBECTL_TIMEOUT } from '../../support/wait.js';

const { namespace, controller } = useSandbox('removal');
/** Watched by the controller from deploy/. */
const home = new Namespace('helm-system');
const { plugin } = usePlugin(namespace);

cleanUp(restoreDeploy);

const followManual = (heading: string) => follow(commandsUnder('docs/installation.md', heading).join(''));

test('without the admission policy, a protected HelmChart is held and nothing is uninstalled', async () => {
  const chart = await namespace.installChart('protected', { deletionProtection: true });
  await kubectl(['delete', 'validatingadmissionpolicybinding', 'deletion-protection.helm.kubedex.com']);

  await eventually(() => startDeleting(chart));
  await chart.reaches('DeletionProtected');

  await patchSpec(chart, { deletionProtection: false, deletionPolicy: 'Orphan' });
  await gone(chart);
  await expectUntouched(namespace, 'protected');
});

test("uninstalling the controller's chart uninstalls nothing, and the manual frees what is left", async () => {
  const chart = await namespace.installChart('stranded');
  await controller.uninstall();
  const pods = '--selector=app.kubernetes.io/name=helm-controller';
  await namespace.kubectl('wait', '--for=delete', 'pods', pods, KUBECTL_TIMEOUT);
  await startDeleting(chart);
  expect((await namespace.get('helmchart', 'stranded')).metadata.finalizers).toHaveLength(1);

  await followManual('Finalizers with no controller');

  await gone(chart);
  await expectUntouched(namespace, 'stranded');
});

test('removing the controller as the manual says leaves only the releases', async () => {
  const chart = await home.installChart(unique('kept'), { targetNamespace: namespace.name });
  await plugin('enable', namespace.name, '--cluster-admin', '--service-account=helm-runner-too');
  home.stopWatching();

  await followManual('Remove the controller');

  const kinds = 'crds,namespaces,clusterroles,clusterrolebindings,validatingadmissionpolicies';
  const left = await kubectl(['get', kinds, '--output=name']);
  expect(left).not.toMatch(/kubedex|helmcharts|helm-system|helm-runner-too/);
  expect(await kubectl(['get', 'serviceaccounts,rolebindings', '--namespace=default'])).not.toContain('helm-');
  await expectUntouched(namespace, chart.name);
});
