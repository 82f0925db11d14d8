/** Only the approval of a plan is consent to delete data, whatever has caused the upgrade. */
import { expect, test } from '@jest/globals';
import { failingHook } from '../support/annotated.js';
import { after, annotate, edit, rests, rollBack, warning } from '../support/attempts.js';
import { having, recordVersions } from '../support/data.js';
import { RUN_ANNOTATION } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { live, ownRepository } from '../support/own-repository.js';
import { approve, expectHeldFor } from '../support/plans.js';
import { helmByHand } from '../support/releases.js';
import { setRevisionStatus } from '../support/revision.js';
import { remember } from '../support/survival.js';
import { helmChartConfig, valuesSecret } from '../support/values-objects.js';
import { claim, configMap } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('consent');

const valuesWith = (...objects: object[]) => JSON.stringify({ objects });

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, an edit that drops a claim writes nothing until its plan is approved',
  async (v, jobImage) => {
    const name = `edit-${v}`;
    const spec = { ...having(claim(name), configMap(name, { step: 'first' })), jobImage, maxHistory: 1 };
    const chart = await namespace.installChart(name, spec);
    const [data, records] = [await remember(namespace, `pvc/${name}`), await recordVersions(namespace, name)];

    const status = await edit(chart, having(configMap(name, { step: 'second' })));

    expectHeldFor(status, `PersistentVolumeClaim ${name}`);
    expect(status.history.map(({ action, result }) => `${action} ${result}`)).toEqual([
      'Plan Succeeded',
      'Apply Succeeded',
    ]);
    await data.expectKept();
    expect(await recordVersions(namespace, name)).toEqual(records);
    expect((await namespace.get('configmap', name)).data).toEqual({ step: 'first' });

    await approve(chart, status.plan);
    await data.expectDeleted();
    await warning(chart, 'DataDeleted', `PersistentVolumeClaim ${name}`);
    expect(await chart.revisions()).toEqual(['deployed']);
  },
);

test.concurrent('a values Secret that is emptied deletes nothing, and filling it again ends the wait', async () => {
  const filled = valuesSecret('emptied', valuesWith(claim('emptied')));
  await namespace.apply(filled);
  const valuesFrom = [{ kind: 'Secret', name: 'emptied' }];
  const chart = await namespace.installChart('emptied', { chart: 'verbatim', wait: false, valuesFrom });
  const data = await remember(namespace, 'pvc/emptied');

  const held = await after(chart, () => namespace.apply(valuesSecret('emptied', '')));
  expect(held.status).toBe('AwaitingApproval');
  expect(held.plan.changes).toMatchObject([{ action: 'Remove', destructive: true }]);

  expect((await after(chart, () => namespace.apply(filled))).reason).toBe('Deployed');
  await data.expectKept();
  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent('a HelmChartConfig that is pruned deletes nothing', async () => {
  await namespace.apply(helmChartConfig('pruned', { valuesContent: valuesWith(claim('pruned')) }));
  const chart = await namespace.installChart('pruned', { chart: 'verbatim', wait: false });
  const data = await remember(namespace, 'pvc/pruned');

  const status = await after(chart, () => namespace.kubectl('delete', 'helmchartconfig/pruned'));

  expectHeldFor(status, 'PersistentVolumeClaim pruned');
  await data.expectKept();
});

test.concurrent('neither another edit nor the run annotation approves a plan that waits', async () => {
  const chart = await namespace.installChart('waiting', having(claim('waiting')));
  const data = await remember(namespace, 'pvc/waiting');
  const first = await edit(chart, having());

  const second = await edit(chart, { repo: `${chart.spec.repo}/` });
  expectHeldFor(second, 'PersistentVolumeClaim waiting');
  expectHeldFor(await annotate(chart, RUN_ANNOTATION, 'now'), 'PersistentVolumeClaim waiting');
  await chart.annotate('helm.kubedex.com/approve', first.plan.id);
  expectHeldFor(await edit(chart, { timeout: 200 }), 'PersistentVolumeClaim waiting');

  await data.expectKept();
  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent('a retry that finds a newer version, which drops a claim, waits for approval', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim('retried'));
  await repository.publish('2.0.0', claim('retried'), failingHook('pre-upgrade', 'retried'));
  const chart = await namespace.installChart('retried', repository.range);
  const data = await remember(namespace, 'pvc/retried');
  await chart.apply({ version: '2.x' });
  await chart.reaches('HookFailed');

  await repository.publish('2.1.0');
  const status = await chart.reaches('AwaitingApproval');

  expectHeldFor(status, 'PersistentVolumeClaim retried');
  expect(status.plan.chartVersion).toBe('2.1.0');
  await data.expectKept();
});

test.concurrent(
  'a rollback on request leaves a claim that its target lacks, and a later upgrade adopts it',
  async () => {
    const chart = await namespace.installChart('back', having(configMap('back')));
    await edit(chart, having(configMap('back'), claim('back'), configMap('back-extra')));
    const [data, extra] = [await remember(namespace, 'pvc/back'), await remember(namespace, 'configmap/back-extra')];

    expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
    await extra.expectDeleted();
    await warning(chart, 'ObjectKept', 'PersistentVolumeClaim back is left in place, since it holds data');

    expect((await annotate(chart, RUN_ANNOTATION, 'again')).reason).toBe('Deployed');
    await data.expectKept();
  },
);

test.concurrent(
  'a HelmChart with no version and no values neither upgrades nor strips a release that it finds',
  async () => {
    const repository = await ownRepository();
    await repository.publish('1.0.0');
    await namespace.helm('install', 'found', repository.archive('1.0.0'), '--set=colour=red');
    await repository.publish('2.0.0');
    const records = await recordVersions(namespace, 'found');

    const chart = await namespace.applyChart('found', { ...repository.range, version: undefined });
    const status = await rests(chart);

    expect(status.reason).toBe('AwaitingApproval');
    expect(status.plan).toMatchObject({ chartVersion: '1.0.0', risks: [{ kind: 'ValuesDropped' }] });
    expect(status.message).toContain('has values that this HelmChart lacks, and would lose them: colour');
    expect(await recordVersions(namespace, 'found')).toEqual(records);

    expect((await edit(chart, { set: { colour: 'green' } })).reason).toBe('Deployed');
    expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'green' });
  },
);

test.concurrent('values that an adopted release has are dropped once that is approved', async () => {
  await helmByHand(namespace, 'stripped', { values: 'extra: by-hand' });
  const chart = await namespace.applyChart('stripped');

  await approve(chart, (await chart.reaches('AwaitingApproval')).plan);

  expect(await chart.values()).not.toHaveProperty('extra');
});

test.concurrent.each([
  ['a plan', 'Manual'],
  ['an upgrade that waits', 'Automatic'],
])('%s leaves an abandoned revision as it is, and the approved upgrade recovers it', async (_, approval) => {
  const name = `abandoned-${approval.toLowerCase()}`;
  const chart = await namespace.installChart(name, having(claim(name)));
  await edit(chart, having(claim(name), configMap(name)));
  await setRevisionStatus(namespace, name, 1, 'deployed');
  await setRevisionStatus(namespace, name, 2, 'pending-upgrade');
  const records = await recordVersions(namespace, name);

  const status = await edit(chart, { ...having(configMap(name)), approval });

  expectHeldFor(status, `PersistentVolumeClaim ${name}`);
  expect(await recordVersions(namespace, name)).toEqual(records);
  await approve(chart, status.plan);
  expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
});
