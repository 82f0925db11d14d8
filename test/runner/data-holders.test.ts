/** An object holds data if deleting it would take some along, as the cluster is at that moment. */
import { expect, test } from '@jest/globals';
import { annotated, failingHook } from '../support/annotated.js';
import { CHECKED, edit, rollBack, warning } from '../support/attempts.js';
import {
  claimsOf,
  expectGone,
  having,
  inNamespace,
  KEEP,
  ownedBy,
  statefulSet,
  subNamespace,
} from '../support/data.js';
import { condition, helmChart } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { Namespace } from '../support/namespace.js';
import { customKind } from '../support/own-chart.js';
import { approve, expectHeldFor } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap, deployment, service } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('holders');

const named = (name: string, object) => ({ ...object, metadata: { ...object.metadata, name } });
const replicasOf = async (name: string) => (await namespace.get('statefulset', name)).spec.replicas;

test.concurrent.each(BOTH_HELMS)('under Helm %i, a plan says how many objects a CRD has', async (v, jobImage) => {
  const kind = await customKind(namespace, `note${v}`);
  const chart = await namespace.installChart(`crd-${v}`, { ...having(kind.crd()), jobImage });
  for (const name of ['one', 'two']) await eventually(() => namespace.apply(named(name, kind.object)));

  const status = await edit(chart, having());

  expectHeldFor(status, `CustomResourceDefinition ${kind.name}`);
  expect(status.message).toContain(`${kind.name} (with 2 objects)`);
  await approve(chart, status.plan);
  await expectGone(namespace, 'crd', kind.name);
  await warning(chart, 'DataDeleted', `${kind.name} (with 2 objects)`);
});

test.concurrent("a CRD and a namespace that hold only the release's own objects go without approval", async () => {
  const [kind, own] = [await customKind(namespace, 'memo'), await subNamespace(namespace, 'own')];
  const inside = [configMap('own'), service('own'), deployment('own')].map((each) =>
    inNamespace(own.metadata.name, each),
  );
  const chart = await namespace.installChart('routine', having(kind.crd(), own, ...inside));
  await edit(chart, having(kind.crd(), own, ...inside, kind.object));
  const holders = await remember(namespace, `crd/${kind.name}`, `namespace/${own.metadata.name}`);

  expect((await edit(chart, having())).reason).toBe('Deployed');

  await holders.expectDeleted();
});

test.concurrent("a namespace with someone else's object waits for approval", async () => {
  const tenant = await subNamespace(namespace, 'tenant');
  const chart = await namespace.installChart('tenant', having(tenant));
  await new Namespace(tenant.metadata.name).apply(configMap('theirs'));

  const status = await edit(chart, having());

  expectHeldFor(status, `Namespace ${tenant.metadata.name}`);
  expect(status.message).toContain('(with 1 object)');
});

test.concurrent.each([
  ['needed', (object) => object, 'ConfigMap inside'],
  ['kept', (object) => annotated(object, KEEP), 'ConfigMap inside'],
])('a namespace that the chart drops stays if it has an object that is %s', async (name, mark, detail) => {
  const dropped = await subNamespace(namespace, name);
  const inside = inNamespace(dropped.metadata.name, mark(configMap('inside')));
  const chart = await namespace.installChart(name, having(dropped, inside));
  const holder = await remember(namespace, `namespace/${dropped.metadata.name}`);

  expect((await edit(chart, name === 'needed' ? having(inside) : having())).reason).toBe('Deployed');

  await holder.expectKept();
  await warning(chart, 'ObjectKept', `since it holds an object that has to stay (${detail})`);
});

test.concurrent('a CRD that the chart drops stays if another release has an object of its kind', async () => {
  const kind = await customKind(namespace, 'lent');
  const chart = await namespace.installChart('lender', having(kind.crd()));
  await namespace.installChart('borrower', having(kind.object));
  const holder = await remember(namespace, `crd/${kind.name}`);

  expect((await edit(chart, having())).reason).toBe('Deployed');

  await holder.expectKept();
});

test.concurrent(
  'an object that owns a claim through another waits, and its approval covers no later claim',
  async () => {
    const chart = await namespace.installChart('owner', having(configMap('owner')));
    const between = await namespace.apply(ownedBy(await namespace.get('configmap', 'owner'), configMap('between')));
    await namespace.apply(ownedBy(between, claim('owned-first')));
    const planned = await edit(chart, having());
    expect(planned.message).toContain('ConfigMap owner (with 1 claim: owned-first)');

    await namespace.apply(ownedBy(between, claim('owned-later')));
    const data = await remember(namespace, 'pvc/owned-first', 'pvc/owned-later');
    await chart.annotate('helm.kubedex.com/approve', planned.plan.id);
    const again = await chart.until('be planned again', ({ plan }) => plan && plan.id !== planned.plan.id);

    expect(condition(again, 'Ready').message).toContain('(with 2 claims: owned-first, owned-later)');
    await data.expectKept();
  },
);

test.concurrent("a pod's ephemeral claim is no data", async () => {
  const { spec } = statefulSet('ephemeral', 0).spec.template;
  const volumes = [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim('any').spec } } }];
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'ephemeral' }, spec: { ...spec, volumes } };
  const chart = await namespace.installChart('ephemeral', having(pod));
  await eventually(() => namespace.get('pvc', 'ephemeral-scratch'));

  expect((await edit(chart, having())).reason).toBe('Deployed');

  await expectGone(namespace, 'pod', 'ephemeral');
});

test.concurrent('a HelmChart among the objects holds data only if it would purge it', async () => {
  const child = (name, deletionPolicy) =>
    helmChart(name, { chart: 'echo', repo: 'stable', ignore: true, deletionPolicy });
  const chart = await namespace.installChart(
    'parent',
    having(child('purging', 'Purge'), child('leaving', 'Uninstall')),
  );

  expectHeldFor(await edit(chart, having()), 'HelmChart purging');
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a StatefulSet counts as it is live, after a failed upgrade has made it take its claims along',
  async (v, jobImage) => {
    const name = `live-${v}`;
    const chart = await namespace.installChart(name, { ...having(statefulSet(name, 1)), jobImage, backOffLimit: 0 });
    const data = await claimsOf(namespace, name, 0);
    const failing = having(statefulSet(name, 1, { whenDeleted: 'Delete' }), failingHook('post-upgrade', name));
    expect((await edit(chart, failing)).reason).toBe('HookFailed');

    const status = await edit(chart, having(statefulSet(`${name}-renamed`, 0)));

    expectHeldFor(status, `StatefulSet ${name}`);
    expect(status.message).toContain(`(with 1 claim: data-${name}-0)`);
    await data.expectKept();
  },
);

test.concurrent.each(BOTH_HELMS)('under Helm %i, scaling down waits if it deletes a claim', async (v, jobImage) => {
  const name = `scaled-${v}`;
  const sized = (replicas: number) => having(statefulSet(name, replicas, { whenScaled: 'Delete' }));
  const chart = await namespace.installChart(name, { ...sized(2), jobImage });
  const [first, second] = [await claimsOf(namespace, name, 0), await claimsOf(namespace, name, 1)];

  const status = await edit(chart, sized(1));
  expectHeldFor(status, `PersistentVolumeClaim ${namespace.name}/data-${name}-1`);
  expect(await replicasOf(name)).toBe(2);

  await approve(chart, status.plan);
  await eventually(() => second.expectDeleted());
  await first.expectKept();
  await warning(chart, 'DataDeleted', `data-${name}-1`);
});

test.concurrent('scaling down a StatefulSet that retains its claims needs no approval', async () => {
  const chart = await namespace.installChart('retaining', having(statefulSet('retaining', 2)));
  await claimsOf(namespace, 'retaining', 0, 1);

  expect((await edit(chart, having(statefulSet('retaining', 1)))).reason).toBe('Deployed');
  expect(await replicasOf('retaining')).toBe(1);
});

test.concurrent.each(BOTH_HELMS)('under Helm %i, a rollback does all but scale claims away', async (v, jobImage) => {
  const name = `undone-${v}`;
  const sized = (replicas: number) =>
    having(statefulSet(name, replicas, { whenScaled: 'Delete' }), configMap(name, { size: String(replicas) }));
  const chart = await namespace.installChart(name, { ...sized(1), jobImage });
  await edit(chart, sized(2));
  const data = await claimsOf(namespace, name, 0, 1);

  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');

  expect((await namespace.get('configmap', name)).data).toEqual({ size: '1' });
  expect(await replicasOf(name)).toBe(2);
  await data.expectKept();
  await warning(chart, 'ObjectKept', `StatefulSet ${name} keeps its replicas`);
});

test.concurrent(
  'a repair reports a StatefulSet that was scaled up by hand, and an upgrade that undoes it waits',
  async () => {
    const set = statefulSet('by-hand', 1, { whenScaled: 'Delete' });
    const chart = await namespace.installChart('by-hand', { ...having(set), ...CHECKED, driftPolicy: 'Correct' });
    await namespace.kubectl('scale', 'statefulset/by-hand', '--replicas=2');
    const data = await claimsOf(namespace, 'by-hand', 0, 1);

    const { check } = await chart.until('be checked', (status) => !!status.check);
    expect(check.drift).toMatchObject({ corrected: false, objects: ['StatefulSet by-hand: /spec/replicas'] });
    expect(check.error).toBeUndefined();
    await warning(chart, 'ObjectKept', 'data-by-hand-1');

    await chart.apply(having(set, configMap('by-hand')));
    expectHeldFor(await chart.reaches('AwaitingApproval'), `PersistentVolumeClaim ${namespace.name}/data-by-hand-1`);
    expect(await replicasOf('by-hand')).toBe(2);
    await data.expectKept();
  },
);

test.concurrent('a Job that may not look into a CRD or a namespace keeps them, and says so', async () => {
  const [kind, unseen] = [await customKind(namespace, 'hidden'), await subNamespace(namespace, 'unseen')];
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: `${namespace.name}-blind` } };
  const rules = [
    { apiGroups: [''], resources: ['secrets', 'configmaps', 'namespaces'], verbs: ['*'] },
    { apiGroups: ['apiextensions.k8s.io'], resources: ['*'], verbs: ['*'] },
  ];
  await namespace.applyOwned({ ...rbac, kind: 'ClusterRole', rules });
  await namespace.applyOwned({
    ...rbac,
    kind: 'ClusterRoleBinding',
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: rbac.metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: 'blind', namespace: namespace.name }],
  });
  await namespace.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'blind' } });
  const spec = { ...having(kind.crd(), unseen, configMap('blind')), serviceAccountName: 'blind' };
  const chart = await namespace.installChart('blind', spec);
  const holders = await remember(namespace, `crd/${kind.name}`, `namespace/${unseen.metadata.name}`);

  expect((await edit(chart, having())).reason).toBe('Deployed');

  await holders.expectKept();
  await expectGone(namespace, 'configmap', 'blind');
  await warning(chart, 'ObjectKept', `${kind.name} is left in place, since the Job cannot see whether it holds data`);
  await warning(chart, 'DataNotChecked', 'persistentvolumeclaims');
});
