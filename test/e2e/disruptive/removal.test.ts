import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../../support/cleanup.js';
import { kubectl, run } from '../../support/command.js';
import { inCheckout } from '../../support/environment.js';
import { Namespace, unique } from '../../support/namespace.js';
import { expectUntouched, gone, patchSpec, startDeleting } from '../../support/releases.js';
import { useSandbox } from '../../support/sandbox.js';
import { eventually, KUBECTL_TIMEOUT, patiently } from '../../support/wait.js';

const { namespace, controller } = useSandbox('removal');
/** Watched by the controller from deploy/. */
const home = new Namespace('default');

cleanUp(async () => {
  home.stopWatching();
  await kubectl(['apply', `--filename=${inCheckout('deploy')}`]);
  await home.kubectl('rollout', 'status', 'deployment/helm-controller', KUBECTL_TIMEOUT);
});

/** Runs the first block of commands under that heading of the manual. */
function follow(heading: string) {
  const [, section] = readFileSync(inCheckout('docs/ownership.md'), 'utf8').split(`# ${heading}\n`);
  const [, commands] = /```sh\n(.*?)```/s.exec(section);
  return patiently(run('bash', ['-eo', 'pipefail', '-c', commands], { cwd: inCheckout('.') }), () => commands);
}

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

  await follow('Finalizers with no controller');

  await gone(chart);
  await expectUntouched(namespace, 'stranded');
});

test('removing the CRD and the controller as the manual says uninstalls nothing', async () => {
  const chart = await home.installChart(unique('kept'), { targetNamespace: namespace.name });

  await follow('Removing the controller');

  await expect(home.get('crd', 'helmcharts.helm.kubedex.com')).rejects.toThrow('NotFound');
  await expect(home.get('deployment', 'helm-controller')).rejects.toThrow('NotFound');
  expect(await chart.jobs()).toHaveLength(1);
  await expectUntouched(namespace, chart.name);
});
