/** Helm deletes whatever has a hook's name, and whatever a failed revision lists. The gate judges both. */
import { expect, test } from '@jest/globals';
import { annotated, asHook, failingHook } from '../support/annotated.js';
import { edit, rests, rollBack, warning } from '../support/attempts.js';
import { claimsOf, expectGone, having, secret, statefulSet } from '../support/data.js';
import { BOTH_HELMS } from '../support/helms.js';
import { revisionsOf } from '../support/releases.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding, refused } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('undoing');

const passwordIn = async (name: string) => atob((await namespace.get('secret', name)).data.password);

test.concurrent.each(
  BOTH_HELMS.flatMap((helm) => ['pre-upgrade', 'pre-upgrade,post-upgrade', 'pre-install'].map((on) => [...helm, on])),
)(
  'under Helm %i (%s), a Secret that becomes a %s hook still exists, and a rollback takes it back',
  async (v, jobImage, events) => {
    const name = `turned-${v}-${String(events).replace(',', '-')}`;
    const chart = await namespace.installChart(name, { ...holding(secret(name)), jobImage });

    expect((await edit(chart, holding(asHook(String(events), secret(name))))).reason).toBe('Deployed');
    expect(await passwordIn(name)).toBe('generated-once');

    expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
    expect(await passwordIn(name)).toBe('generated-once');
  },
);

test.concurrent.each(['Automatic', 'Risky'])(
  'under %s, a new hook does not replace a Secret made by hand',
  async (approval) => {
    const name = `by-hand-${approval.toLowerCase()}`;
    const earlier = asHook('pre-install,pre-upgrade', secret(`${name}-earlier`, 'first'));
    const chart = await namespace.installChart(name, { ...holding(earlier), approval });
    await namespace.apply(secret(name, 'by-hand'));
    const later = asHook('pre-install,pre-upgrade', secret(`${name}-earlier`, 'second'));

    const status = await edit(chart, holding(later, asHook('pre-upgrade', secret(name))));

    expect(status.reason).toBe('ObjectExists');
    expect(status.message).toContain(`Secret ${name}: it exists and belongs to no release`);
    expect([await passwordIn(name), await passwordIn(`${name}-earlier`)]).toEqual(['by-hand', 'first']);
    expect(await revisionsOf(namespace, name)).toEqual(['deployed']);

    expect((await edit(chart, holding(later))).reason).toBe('Deployed');
    expect(await passwordIn(`${name}-earlier`)).toBe('second');
  },
);

test.concurrent("an install's hook does not replace another release's object, even with takeOwnership", async () => {
  await namespace.installChart('theirs', holding(secret('theirs')));
  const theirs = await remember(namespace, 'secret/theirs');

  const chart = await namespace.applyChart('ours', {
    ...holding(asHook('pre-install', secret('theirs'))),
    takeOwnership: true,
  });

  expect((await rests(chart)).reason).toBe('ObjectExists');
  await theirs.expectKept();
});

test.concurrent('a claim that a hook makes and deletes within one upgrade needs no approval', async () => {
  const scratch = annotated(claim('scratch'), {
    'helm.sh/hook': 'pre-install,pre-upgrade',
    'helm.sh/hook-delete-policy': 'hook-succeeded',
  });
  const chart = await namespace.installChart('scratch', having(scratch));
  await expectGone(namespace, 'pvc', 'scratch');

  expect((await edit(chart, having(scratch, configMap('scratch')))).reason).toBe('Deployed');

  await expectGone(namespace, 'pvc', 'scratch');
});

test.concurrent.each(BOTH_HELMS)(
  "under Helm %i, a rollback, a test and an uninstall go on past hooks that are data or someone else's",
  async (v, jobImage) => {
    const name = `spared-${v}`;
    const hooks = [
      asHook('pre-install,pre-rollback,pre-delete,test', configMap(`${name}-owner`)),
      asHook('pre-rollback,post-delete', secret(name)),
    ];
    const spec = (text: string) => holding(...hooks, configMap(name, { text }));
    const chart = await namespace.installChart(name, { ...spec('first'), jobImage });
    const { apiVersion, kind, metadata } = await namespace.get('configmap', `${name}-owner`);
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    await namespace.apply({ ...claim(name), metadata: { name, ownerReferences } });
    await namespace.apply(secret(name, 'by-hand'));
    const spared = await remember(namespace, `configmap/${name}-owner`, `pvc/${name}`, `secret/${name}`);

    expect((await edit(chart, { ...spec('second'), test: true })).reason).toBe('Deployed');
    expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
    await chart.delete();

    await spared.expectKept();
    expect(await passwordIn(name)).toBe('by-hand');
  },
);

test.concurrent.each([
  ['a rollback by policy', 'policy', { failurePolicy: 'rollback' }, () => undefined],
  ['cleanupOnFail', 'cleanup', { cleanupOnFail: true }, () => undefined],
  ['a rollback on request', 'request', {}, (chart) => rollBack(chart, 1)],
  ['an uninstall, even under Purge', 'uninstall', { deletionPolicy: 'Purge' }, (chart) => chart.delete()],
])('%s leaves a Secret that the failed upgrade had only adopted', async (_, name, spec, undo) => {
  await namespace.apply(secret(name, 'by-hand'));
  const adopted = await remember(namespace, `secret/${name}`);
  const chart = await namespace.installChart(name, {
    ...holding(configMap(name)),
    takeOwnership: true,
    backOffLimit: 0,
    ...spec,
  });

  await edit(chart, holding(configMap(name), secret(name), secret(`${name}-new`), failingHook('post-upgrade', name)));
  await undo(chart);

  await adopted.expectKept();
  await expectGone(namespace, 'secret', `${name}-new`);
  await warning(
    chart,
    'ObjectKept',
    `Secret ${name} is left in place, since it was there before the revision that failed`,
  );
});

test.concurrent('reinstall keeps the claims and the passwords, and replaces the rest', async () => {
  const lasting = [claim('fresh'), secret('fresh'), statefulSet('fresh', 1, { whenDeleted: 'Delete' })];
  const chart = await namespace.installChart('fresh', {
    ...having(...lasting, configMap('fresh')),
    failurePolicy: 'reinstall',
  });
  const data = [await claimsOf(namespace, 'fresh', 0), await remember(namespace, 'pvc/fresh', 'secret/fresh')];
  const { uid } = (await namespace.get('configmap', 'fresh')).metadata;

  const status = await edit(chart, having(...lasting, configMap('fresh'), asHook('pre-upgrade', refused('fresh'))));

  expect(status).toMatchObject({ reason: 'Deployed', release: { revision: 1 } });
  await Promise.all(data.map((each) => each.expectKept()));
  expect((await namespace.get('configmap', 'fresh')).metadata.uid).not.toBe(uid);
});
