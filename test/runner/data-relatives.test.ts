/** The rule on data, where an object is reached in a less usual way: through an owner, a hook or a StatefulSet. */
import { expect, test } from '@jest/globals';
import { annotated, asHook, failingHook, failingPodHook } from '../support/annotated.js';
import { annotate, edit, rests, rollBack, warning } from '../support/attempts.js';
import { claimsOf, expectGone, having, KEEP, ownedBy, recordVersions, secret, statefulSet } from '../support/data.js';
import { IMAGES } from '../support/environment.js';
import { customKind, inline } from '../support/own-chart.js';
import { APPROVE, expectHeldFor } from '../support/plans.js';
import { gone, startDeleting } from '../support/releases.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('relatives');

const withSpec = (object, fields: object) => ({ ...object, spec: { ...object.spec, ...fields } });
const hookWith = (events: string, policy: string, object: object) =>
  annotated(object, { 'helm.sh/hook': events, 'helm.sh/hook-delete-policy': policy });
const replicasOf = async (name: string) => (await namespace.get('statefulset', name)).spec.replicas;
const approved = (chart, { plan }) => annotate(chart, APPROVE, plan.id);

test.concurrent('an approved scale-down leaves a claim that is marked to be kept', async () => {
  const sized = (replicas: number) => having(statefulSet('marked', replicas, { whenScaled: 'Delete' }));
  const chart = await namespace.installChart('marked', sized(2));
  const data = await claimsOf(namespace, 'marked', 1);
  const planned = await edit(chart, sized(1));
  await namespace.patch('pvc/data-marked-1', { metadata: { annotations: KEEP } });

  await approved(chart, planned);

  await claimsOf(namespace, 'marked', 0);
  await data.expectKept();
  expect(await replicasOf('marked')).toBe(2);
});

test.concurrent("a CRD stays in an uninstall if another release's hook has made an object of its kind", async () => {
  const kind = await customKind(namespace, 'issuer');
  const chart = await namespace.installChart('definer', having(kind.crd()));
  await eventually(() => namespace.tryToCreate(kind.object));
  await namespace.installChart('user', having(asHook('post-install', kind.object)));
  const data = await remember(namespace, `crd/${kind.name}`);

  await chart.delete();

  await data.expectKept();
});

test.concurrent('an uninstall leaves the passwords after a failed upgrade has tried to drop the claims', async () => {
  const set = statefulSet('immutable', 1);
  const chart = await namespace.installChart('immutable', { ...having(set, secret('immutable')), backOffLimit: 0 });
  const data = [await claimsOf(namespace, 'immutable', 0), await remember(namespace, 'secret/immutable')];
  const hook = failingPodHook('pre-upgrade', 'immutable');
  await edit(chart, having(withSpec(set, { volumeClaimTemplates: [] }), secret('immutable'), hook));
  expect(await chart.revisions()).toEqual(['deployed', 'failed']);

  await chart.delete();

  for (const each of data) await each.expectKept();
  await warning(chart, 'DataLeft', 'data-immutable-0');
});

test.concurrent("Purge leaves a StatefulSet's claim that was there before the install that failed", async () => {
  const earlier = await namespace.installChart('earlier', having(statefulSet('earlier', 1)));
  const data = await claimsOf(namespace, 'earlier', 0);
  await earlier.delete();
  const chart = await namespace.applyChart('mistake', {
    ...having(statefulSet('earlier', 1), failingHook('pre-install', 'mistake')),
    deletionPolicy: 'Purge',
    backOffLimit: 0,
  });
  expect((await rests(chart)).reason).toBe('HookFailed');

  await chart.delete();

  await data.expectKept();
});

test.concurrent("Purge leaves a claim made by hand whose name only looks like a StatefulSet's", async () => {
  const chart = await namespace.installChart('copied', {
    ...having(statefulSet('copied', 1)),
    deletionPolicy: 'Purge',
  });
  const own = await claimsOf(namespace, 'copied', 0);
  await namespace.apply(claim('data-copied-20240131'));
  const copy = await remember(namespace, 'pvc/data-copied-20240131');

  await chart.delete();

  await own.expectDeleted();
  await copy.expectKept();
});

test.concurrent.each([
  ['is marked to be kept', 'kept'],
  ['the new revision needs', 'needed'],
])('an owner that the chart drops does not take along a Secret that %s', async (_, name) => {
  const chart = await namespace.installChart(name, { ...holding(configMap(name)), takeOwnership: true });
  const owned = name === 'kept' ? annotated(secret(name), KEEP) : secret(name);
  await namespace.apply(ownedBy(await namespace.get('configmap', name), owned));
  const objects = await remember(namespace, `configmap/${name}`, `secret/${name}`);

  const status = await edit(chart, name === 'kept' ? having() : having(secret(name)));

  expect(status.reason).toBe('Deployed');
  await objects.expectKept();
});

test.concurrent.each([
  ['a rollback', 'pre-rollback', (chart) => rollBack(chart, 1)],
  ['an uninstall', 'pre-delete', (chart) => chart.delete()],
])('in %s, a hook that is deleted only once it succeeds leaves a Secret made by hand', async (_, name, act) => {
  const hook = hookWith(name, 'hook-succeeded', { ...secret(name), stringData: { token: 'for-the-hook' } });
  const chart = await namespace.installChart(name, holding(hook));
  if (name === 'pre-rollback') await edit(chart, holding(hook, configMap(name)));
  await namespace.apply(secret(name, 'by-hand'));
  const theirs = await remember(namespace, `secret/${name}`);

  await act(chart);

  await theirs.expectKept();
  expect((await namespace.get('secret', name)).data).toEqual({ password: btoa('by-hand') });
});

test.concurrent('a claim that is a hook needs no approval if its delete policy does not replace it', async () => {
  const hook = hookWith('pre-install,pre-upgrade', 'hook-failed', claim('lasting'));
  const chart = await namespace.installChart('lasting', having(hook));
  const data = await remember(namespace, 'pvc/lasting');

  expect((await edit(chart, having(hook, configMap('lasting')))).reason).toBe('Deployed');

  await data.expectKept();
});

test.concurrent('dropping replicas needs no approval once an autoscaler has set them', async () => {
  const set = statefulSet('autoscaled', 1, { whenScaled: 'Delete' });
  const chart = await namespace.installChart('autoscaled', having(set));
  await namespace.kubectl('scale', 'statefulset/autoscaled', '--replicas=2');
  const data = await claimsOf(namespace, 'autoscaled', 0, 1);

  expect((await edit(chart, having(withSpec(set, { replicas: undefined })))).reason).toBe('Deployed');

  expect(await replicasOf('autoscaled')).toBe(2);
  await data.expectKept();
});

test.concurrent(
  'with client-side apply, moving the first ordinal waits, and a rollback keeps the ordinals',
  async () => {
    const from = (start: number) =>
      having(withSpec(statefulSet('ordinals', 1, { whenScaled: 'Delete' }), { ordinals: { start } }));
    const chart = await namespace.installChart('ordinals', { ...from(0), serverSide: false });
    const first = await claimsOf(namespace, 'ordinals', 0);

    const status = await edit(chart, from(1));
    expectHeldFor(status, `PersistentVolumeClaim ${namespace.name}/data-ordinals-0`);
    expect((await approved(chart, status)).reason).toBe('Deployed');
    await eventually(() => first.expectDeleted());
    const second = await claimsOf(namespace, 'ordinals', 1);

    expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
    expect((await namespace.get('statefulset', 'ordinals')).spec).toMatchObject({
      replicas: 1,
      ordinals: { start: 1 },
    });
    await second.expectKept();
  },
);

test.concurrent('with records in ConfigMaps, a claim that leaves a List waits, and the rest are left', async () => {
  const list = (...items: object[]) => having({ apiVersion: 'v1', kind: 'List', items });
  const rest = [claim('listed-stays'), secret('listed'), configMap('listed')];
  const spec = { ...list(claim('listed'), ...rest), driver: 'configmap', jobImage: IMAGES.jobWithHelm3 };
  const chart = await namespace.installChart('listed', spec);
  const dropped = await remember(namespace, 'pvc/listed');
  const left = await remember(namespace, 'pvc/listed-stays', 'secret/listed');

  const status = await edit(chart, list(...rest));
  expectHeldFor(status, 'PersistentVolumeClaim listed');
  expect(await namespace.list('configmaps', '--selector=owner=helm,name=listed')).toHaveLength(1);
  expect((await approved(chart, status)).reason).toBe('Deployed');
  await dropped.expectDeleted();

  await chart.delete();
  await left.expectKept();
  await expectGone(namespace, 'configmap', 'listed');
});

test.concurrent('under crdPolicy: Update, no CRD is written while a plan waits', async () => {
  const [changed, added] = [await customKind(namespace, 'changed'), await customKind(namespace, 'added')];
  const first = await inline({ 'crds/changed.yaml': changed.crd(), 'templates/claim.yaml': claim('updating') });
  const chart = await namespace.installChart('updating', { ...first, wait: false, crdPolicy: 'Update' });
  const records = await recordVersions(namespace, 'updating');
  const files = { 'crds/changed.yaml': changed.crd('second'), 'crds/added.yaml': added.crd() };

  const status = await edit(chart, await inline({ ...files, 'templates/object.yaml': added.object }));

  expectHeldFor(status, 'PersistentVolumeClaim updating');
  expect(await changed.description()).toBe('first');
  await expect(namespace.get('crd', added.name)).rejects.toThrow('NotFound');
  expect(await recordVersions(namespace, 'updating')).toEqual(records);
  expect((await approved(chart, status)).reason).toBe('Deployed');
  expect(await changed.description()).toBe('second');
});

test.concurrent('one approval covers more claims than a plan can list', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `many-${index}-${'long'.repeat(20)}`);
  const chart = await namespace.installChart('many', having(...names.map(claim)));
  const data = await remember(namespace, ...names.map((name) => `pvc/${name}`));

  const status = await edit(chart, having());
  expect(status).toMatchObject({ reason: 'AwaitingApproval', plan: { remove: 40 } });
  await data.expectKept();

  expect((await approved(chart, status)).reason).toBe('Deployed');
  await data.expectDeleted();
  await warning(chart, 'DataDeleted');
});

test.concurrent('an approval that is left in place does not cover the same edit a second time', async () => {
  const chart = await namespace.installChart('twice', having(claim('twice')));
  await approved(chart, await edit(chart, having()));
  await expectGone(namespace, 'pvc', 'twice');
  await edit(chart, having(claim('twice')));
  const data = await remember(namespace, 'pvc/twice');

  const status = await edit(chart, having());

  expectHeldFor(status, 'PersistentVolumeClaim twice');
  await edit(chart, having(claim('twice'), configMap('twice')));
  await data.expectKept();
});

test.concurrent('an uninstall that is tried again still leaves the claims and the passwords', async () => {
  const stuck = { ...configMap('retried'), metadata: { name: 'retried', finalizers: ['example.test/held'] } };
  const objects = [statefulSet('retried', 1, { whenDeleted: 'Delete' }), secret('retried'), stuck];
  const chart = await namespace.installChart('retried', having(...objects, failingHook('post-delete', 'retried')));
  const data = [await claimsOf(namespace, 'retried', 0), await remember(namespace, 'secret/retried')];

  await startDeleting(chart);
  await expectGone(namespace, 'statefulset', 'retried');
  await namespace.patch('configmap/retried', { metadata: { finalizers: null } });
  await gone(chart);

  for (const each of data) await each.expectKept();
  await warning(chart, 'DataLeft', 'data-retried-0');
});

test.concurrent('an owner goes without approval if its claim has another owner that stays', async () => {
  const chart = await namespace.installChart('shared', having(configMap('shared-1'), configMap('shared-2')));
  const owners = [await namespace.get('configmap', 'shared-1'), await namespace.get('configmap', 'shared-2')];
  const ownerReferences = owners.flatMap((owner) => ownedBy(owner, claim('shared')).metadata.ownerReferences);
  await namespace.apply({ ...claim('shared'), metadata: { name: 'shared', ownerReferences } });

  expect((await edit(chart, having(configMap('shared-2')))).reason).toBe('Deployed');
});

test.concurrent("an object that owns another of the release's, and so its claim, stays in an uninstall", async () => {
  const chart = await namespace.installChart('chain', having(configMap('chain-top'), configMap('chain-middle')));
  const { ownerReferences } = ownedBy(await namespace.get('configmap', 'chain-top'), {}).metadata;
  await namespace.patch('configmap/chain-middle', { metadata: { ownerReferences } });
  await namespace.apply(ownedBy(await namespace.get('configmap', 'chain-middle'), claim('chain')));
  const data = await remember(namespace, 'configmap/chain-top', 'configmap/chain-middle', 'pvc/chain');

  await chart.delete();

  await data.expectKept();
});

test.concurrent(
  "a claim whose owner the Job may not read does not hide another that the release's object owns",
  async () => {
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'tenant' } };
    await namespace.apply({
      ...rbac,
      kind: 'RoleBinding',
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'admin' },
      subjects: [{ kind: 'ServiceAccount', name: 'tenant' }],
    });
    await namespace.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'tenant' } });
    const spec = { ...having(configMap('tenant')), serviceAccountName: 'tenant' };
    const chart = await namespace.installChart('tenant', spec);
    await namespace.apply(ownedBy(await namespace.get('clusterrole', 'admin'), claim('tenant-unrelated')));
    await namespace.apply(ownedBy(await namespace.get('configmap', 'tenant'), claim('tenant-owned')));

    expectHeldFor(await edit(chart, having()), 'ConfigMap tenant');
  },
);

test.concurrent('an install that has failed more often than its history is long is uninstalled whole', async () => {
  const failing = (text: string) =>
    having(configMap('pruned', { text }), failingHook('post-install,post-upgrade', 'pruned'));
  const chart = await namespace.applyChart('pruned', { ...failing('first'), maxHistory: 1, backOffLimit: 0 });
  await rests(chart);
  await edit(chart, failing('second'));
  const created = await remember(namespace, 'configmap/pruned');
  await edit(chart, failing('third'));
  expect(await chart.revisions()).toEqual(['failed', 'failed']);

  await chart.delete();

  await created.expectDeleted();
});

test.concurrent('an uninstall leaves a CRD with objects although its conversion webhook has gone', async () => {
  const kind = await customKind(namespace, 'converted');
  const crd = kind.crd();
  const [stored] = crd.spec.versions;
  const webhook = {
    conversionReviewVersions: ['v1'],
    clientConfig: { service: { namespace: namespace.name, name: 'converter' } },
  };
  const versions = [{ ...stored, name: 'v1alpha1', storage: false }, stored];
  const converted = withSpec(crd, { versions, conversion: { strategy: 'Webhook', webhook } });
  const chart = await namespace.installChart('converted', having(converted));
  await eventually(() => namespace.apply(kind.object));
  const data = await remember(namespace, `crd/${kind.name}`);

  await chart.delete();

  await data.expectKept();
  await warning(chart, 'DataLeft', `${kind.name} (with 1 object)`);
});
