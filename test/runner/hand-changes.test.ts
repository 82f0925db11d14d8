import { expect, test } from '@jest/globals';
import { asHook } from '../support/annotated.js';
import { CHECKED, checkAndFollow, checkOnce, edit, warning } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { condition } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { live, ownRepository } from '../support/own-repository.js';
import { expectHeldFor } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap, deployment, holding } from '../support/verbatim.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { NO_EARLY_CHECKS, useNamespace, useRunner } from './support/harness.js';

const { namespace } = useRunner('hand', NO_EARLY_CHECKS);
const target = useNamespace('target');

const repository = await ownRepository();
await repository.publish('1.0.0');
await repository.publish('2.0.0', claim('{{ .Release.Name }}'));

const CORRECT = { driftPolicy: 'Correct' };

const install = (name, spec = {}) => namespace.installChart(name, { ...repository.followed, ...spec });
const upgradeByHand = ({ name }, version, ...flags) =>
  namespace.helm('upgrade', name, repository.archive(version), ...flags);

function expectDrifted(status, reason) {
  expect(condition(status, 'Ready')).toMatchObject({ status: 'False', reason });
  expect(condition(status, 'Drifted')).toMatchObject({ status: 'True' });
}

test.concurrent('an upgrade by hand is reported and left alone, and the chart is Ready once it is undone', async () => {
  const chart = await install('reported');
  await upgradeByHand(chart, '1.0.0', '--set=colour=red');

  expectDrifted(await checkOnce(chart), 'ReleaseChanged');
  expect(await live(chart)).toMatchObject({ colour: 'red' });

  await namespace.helm('rollback', 'reported', '1');
  const status = await checkOnce(chart);
  expect(status.reason).toBe('Deployed');
  expect(condition(status, 'Drifted')?.status).not.toBe('True');
  expect(await chart.revisions()).toHaveLength(3);
});

test.concurrent('Correct deploys the spec again after a rollback by hand', async () => {
  const chart = await install('rolled', CORRECT);
  await edit(chart, { set: { colour: 'green' } });
  await namespace.helm('rollback', 'rolled', '1');

  const status = await checkAndFollow(chart);

  expect(await live(chart)).toMatchObject({ colour: 'green' });
  expect(status).toMatchObject({ reason: 'Deployed', release: { revision: 4 } });
});

test.concurrent('Correct undoes an upgrade by hand that has left no earlier revision to compare with', async () => {
  const chart = await install('alone', { ...CORRECT, maxHistory: 1 });
  await upgradeByHand(chart, '1.0.0', '--set=colour=red', '--history-max=1');
  // Helm spares the revision that is deployed when it prunes, so a second upgrade is needed to lose ours.
  await upgradeByHand(chart, '1.0.0', '--set=colour=red', '--history-max=1');
  await expect(namespace.get('secret', 'sh.helm.release.v1.alone.v1')).rejects.toThrow('NotFound');

  const status = await checkAndFollow(chart);

  expect(await live(chart)).toMatchObject({ colour: 'blue' });
  expect(status).toMatchObject({ reason: 'Deployed', release: { revision: 4 } });
});

test.concurrent('Correct waits for approval before it deletes a claim that an upgrade by hand added', async () => {
  const chart = await install('added', CORRECT);
  await upgradeByHand(chart, '2.0.0');
  const data = await remember(namespace, 'pvc/added');

  const status = await checkAndFollow(chart);

  await data.expectKept();
  expectHeldFor(status, 'PersistentVolumeClaim added');
  expect(status.plan.chartVersion).toBe('1.0.0');
});

test.concurrent('a chart whose target namespace was deleted is not Ready after its next check', async () => {
  const chart = await namespace.installChart('homeless', { ...CHECKED, targetNamespace: target.name });
  await target.kubectl('delete', 'namespace', target.name, KUBECTL_TIMEOUT);

  expectDrifted(await checkOnce(chart), 'ReleaseMissing');
});

test.concurrent('Correct reads an octal number in a List as Helm does, and so repairs nothing', async () => {
  const listed = await ownRepository();
  await listed.publish(
    '1.0.0',
    `
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: octal }
    spec:
      replicas: 0
      selector: { matchLabels: { app: octal } }
      template:
        metadata: { labels: { app: octal } }
        spec:
          containers: [{ name: main, image: ${IMAGES.pause} }]
          volumes:
            - name: key
              secret: { secretName: key, defaultMode: 0400 }`,
  );
  const chart = await namespace.installChart('octal', { ...listed.followed, ...CORRECT });

  const status = await checkOnce(chart);

  const { spec } = await namespace.get('deployment', 'octal');
  expect(spec.template.spec.volumes[0].secret.defaultMode).toBe(0o400);
  expect(condition(status, 'Drifted').reason).toBe('NoDrift');
});

/** A ConfigMap, and a Deployment with no replicas whose pods could not be scheduled. */
function scalable(name, state) {
  const workload = deployment(name);
  Object.assign(workload.spec.template.spec, { nodeSelector: { none: 'none' } });
  return { ...holding(workload, configMap(name, { state })), wait: false };
}

const ignoringReplicas = (name, more = {}) => ({
  driftIgnore: [{ kind: 'Deployment', name, paths: ['/spec/replicas'], ...more }],
});
const scale = (name) => namespace.kubectl('scale', `deployment/${name}`, '--replicas=2');
const replicasOf = async (name) => (await namespace.get('deployment', name)).spec.replicas;

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, an upgrade resets an ignored field, unless keepOnUpgrade keeps it in upgrades and plans',
  async (v, jobImage) => {
    const name = `scaled-${v}`;
    const chart = await namespace.installChart(name, { ...scalable(name, '1st'), ...ignoringReplicas(name), jobImage });
    await scale(name);
    await edit(chart, scalable(name, '2nd'));
    expect(await replicasOf(name)).toBe(0);

    await scale(name);
    await edit(chart, { ...scalable(name, '3rd'), ...ignoringReplicas(name, { keepOnUpgrade: true }) });
    expect([await replicasOf(name), await live(chart)]).toEqual([2, { state: '3rd' }]);

    const { plan } = await edit(chart, { ...scalable(name, '4th'), approval: 'Manual' });
    expect(plan.changes.map(({ object }) => object)).toEqual([`ConfigMap ${name}`]);
  },
);

test.concurrent("installing a missing release again leaves a hook's claim as it is", async () => {
  const objects = holding(configMap('rehooked'), asHook('pre-install', claim('rehooked')));
  const chart = await namespace.installChart('rehooked', { ...objects, ...CHECKED, ...CORRECT, wait: false });
  const data = await remember(namespace, 'pvc/rehooked');
  await namespace.helm('uninstall', 'rehooked');

  expect((await checkAndFollow(chart)).reason).toBe('Deployed');
  await warning(chart, 'ObjectKept', 'PersistentVolumeClaim rehooked');
  await data.expectKept();
});
