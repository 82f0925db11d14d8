/** An upgrade that changes an immutable field writes nothing until it is known how that can end well. */
import { expect, test } from '@jest/globals';
import { edit } from '../support/attempts.js';
import { claimsOf, having, recordVersions, secret, statefulSet } from '../support/data.js';
import { BOTH_HELMS } from '../support/helms.js';
import { customKind } from '../support/own-chart.js';
import { approve, planOf } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap, deployment, holding, hook, refused, service, uidOf } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { job, podOf } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('recreation');

const stepOf = async (name: string) => (await namespace.get('configmap', name)).data.step;
const risksOf = ({ risks }) => risks.map(({ kind, object }) => `${kind} ${object}`).sort();

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, nothing is written until a plan to recreate the objects is approved',
  async (v, jobImage) => {
    const name = `selector-${v}`;
    const holds = (step: string, spec = {}) =>
      holding(
        configMap(name, { step }),
        deployment(name, { app: step }),
        configMap(`${name}-sealed`, { step }, { immutable: true }),
        { ...service(name), spec: { ...service(name).spec, ...spec } },
      );
    const chart = await namespace.installChart(name, { ...holds('first'), jobImage });
    const [records, uid] = [await recordVersions(namespace, name), await uidOf(namespace, 'deployment', name)];

    await chart.apply(holds('second', { clusterIP: 'None' }));
    const plan = await planOf(chart);

    expect(risksOf(plan)).toEqual(
      [`ConfigMap ${name}-sealed`, `Deployment ${name}`, `Service ${name}`].map((each) => `Recreated ${each}`),
    );
    expect(plan.log).toContain(
      `Deployment ${name} is deleted and created again, since spec.selector cannot be changed.`,
    );
    expect([await recordVersions(namespace, name), await stepOf(name)]).toEqual([records, 'first']);

    await approve(chart, plan);
    expect([await chart.revisions(), await stepOf(`${name}-sealed`)]).toEqual([['superseded', 'deployed'], 'second']);
    expect(await uidOf(namespace, 'deployment', name)).not.toBe(uid);
  },
);

test.concurrent('a custom resource is recreated too, whatever words its rule has', async () => {
  const kind = await customKind(namespace, 'sealed');
  const crd = kind.crd();
  const colour = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'pick once' }] };
  Object.assign(crd.spec.versions[0].schema.openAPIV3Schema, { properties: { colour } });
  await namespace.apply(crd);
  await eventually(() => namespace.tryToCreate(kind.object));
  const chart = await namespace.installChart('custom', holding({ ...kind.object, colour: 'red' }));

  await chart.apply(holding({ ...kind.object, colour: 'green' }));
  await approve(chart, await planOf(chart));

  expect((await namespace.get(kind.name, 'sealed')).colour).toBe('green');
});

test.concurrent('the approval also covers the way back, if that upgrade fails', async () => {
  const chart = await namespace.installChart('back', { ...holding(deployment('back')), failurePolicy: 'rollback' });
  const after = {
    ...refused('back'),
    metadata: { name: 'back-refused', annotations: { 'helm.sh/hook': 'post-upgrade' } },
  };
  await chart.apply(holding(deployment('back', { app: 'other' }), after));

  await chart.annotate('helm.kubedex.com/approve', (await planOf(chart)).id);

  expect((await chart.reaches('HookFailed')).message).toContain('Rolled back to revision 1');
  expect((await namespace.get('deployment', 'back')).spec.selector.matchLabels).toEqual({ app: 'back' });
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a finished Job whose template changes is run again with no approval',
  async (v, jobImage) => {
    const name = `job-${v}`;
    const chart = await namespace.installChart(name, { ...holding(job(name, '1')), jobImage });

    expect((await edit(chart, holding(job(name, '2')))).reason).toBe('Deployed');

    const { spec, status } = await namespace.get('job', name);
    expect([spec.template.spec.containers[0].command.at(-1), status.succeeded]).toEqual(['2', 1]);
  },
);

test.concurrent('an object that holds data is never recreated, and nothing else is applied either', async () => {
  const set = statefulSet('data', 1, { whenDeleted: 'Delete' });
  const holds = (step: string, ...objects: object[]) => having(configMap('data', { step }), ...objects);
  const chart = await namespace.installChart('data', holds('first', claim('data'), set));
  const data = [await claimsOf(namespace, 'data', 0), await remember(namespace, 'pvc/data', 'statefulset/data')];
  const labels = { app: 'other' };
  const selected = {
    ...set,
    spec: { ...set.spec, selector: { matchLabels: labels }, template: { ...set.spec.template, metadata: { labels } } },
  };
  const shared = { ...claim('data'), spec: { ...claim('data').spec, accessModes: ['ReadWriteMany'] } };

  for (const objects of [
    [shared, set],
    [claim('data'), selected],
  ]) {
    expect(await edit(chart, holds('second', ...objects))).toMatchObject({
      reason: 'ImmutableField',
      message: expect.stringContaining('data: spec cannot be changed. It is not recreated, since it holds data'),
    });
  }

  expect([await chart.revisions(), await stepOf('data')]).toEqual([['deployed'], 'first']);
  for (const each of data) await each.expectKept();
});

test.concurrent("when a StatefulSet's volumes grow, its claims are expanded and its pods stay", async () => {
  const { name: storageClassName } = namespace;
  const metadata = { name: storageClassName };
  const storageClass = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata,
    provisioner: 'example.test/none',
  };
  await namespace.applyOwned(storageClass);
  const volume = {
    storageClassName,
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Mi' },
    hostPath: { path: '/nowhere' },
  };
  await namespace.applyOwned({ apiVersion: 'v1', kind: 'PersistentVolume', metadata, spec: volume });
  const sized = (storage: string) => {
    const set = statefulSet('grows', 1, { whenDeleted: 'Delete' });
    Object.assign(set.spec.volumeClaimTemplates[0].spec, { storageClassName, resources: { requests: { storage } } });
    return having(set);
  };
  const chart = await namespace.installChart('grows', sized('1Mi'));
  await eventually(async () => expect((await namespace.get('pvc', 'data-grows-0')).status.phase).toBe('Bound'));
  await podOf(namespace, 'grows');
  const kept = await remember(namespace, 'pvc/data-grows-0', 'pod/grows-0');

  expect((await edit(chart, sized('1G'))).message).toContain(
    'It is not recreated, since its claims cannot be expanded',
  );
  await namespace.applyOwned({ ...storageClass, allowVolumeExpansion: true });
  await chart.apply(sized('1Gi'));
  const plan = await planOf(chart);
  expect(plan.risks[0].message).toContain('Its pods are left running. Its claims are expanded: data-grows-0 to 1Gi');
  await approve(chart, plan);

  const { metadata: set, spec } = await namespace.get('statefulset', 'grows');
  const sizes = [spec.volumeClaimTemplates[0], await namespace.get('pvc', 'data-grows-0')].map(
    (each) => each.spec.resources.requests.storage,
  );
  expect(sizes).toEqual(['1Gi', '1Gi']);
  await eventually(async () => expect((await podOf(namespace, 'grows')).metadata.ownerReferences[0].uid).toBe(set.uid));
  await kept.expectKept();
});

test.concurrent('a hook that may clear the way gets one try, and then there is a plan', async () => {
  const chart = await namespace.installChart('hooked', holding(deployment('hooked')));
  const status = await edit(chart, holding(deployment('hooked', { app: 'other' }), hook('hooked', 'pre-upgrade', '')));
  expect([status.reason, await chart.revisions()]).toEqual(['ImmutableField', ['deployed', 'failed']]);

  const { plan } = await chart.reaches('AwaitingApproval');

  await approve(chart, plan);
  expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, taking an immutable field out needs a plan too',
  async (v, jobImage) => {
    const name = `dropped-${v}`;
    const set = statefulSet(name, 0);
    const holds = (has: boolean) =>
      having(
        { ...set, spec: { ...set.spec, podManagementPolicy: has ? 'Parallel' : undefined } },
        { ...secret(name), immutable: true, stringData: { stays: 'a', ...(has && { goes: 'b' }) } },
        { ...service(name), spec: { ...service(name).spec, clusterIP: has ? 'None' : undefined } },
      );
    const chart = await namespace.installChart(name, { ...holds(true), jobImage });

    await chart.apply(holds(false));
    const plan = await planOf(chart);

    expect(risksOf(plan)).toEqual(['Secret', 'Service', 'StatefulSet'].map((kind) => `Recreated ${kind} ${name}`));
    await approve(chart, plan);
    expect((await namespace.get('service', name)).spec.clusterIP).not.toBe('None');
  },
);

test.concurrent('a finished Job that owns a claim is not recreated', async () => {
  const chart = await namespace.installChart('owner', holding(job('owner', '1')));
  const ownerReferences = [
    { apiVersion: 'batch/v1', kind: 'Job', name: 'owner', uid: await uidOf(namespace, 'job', 'owner') },
  ];
  await namespace.apply({ ...claim('owned'), metadata: { name: 'owned', ownerReferences } });
  const data = await remember(namespace, 'pvc/owned', 'job/owner');

  expect((await edit(chart, holding(job('owner', '2')))).message).toContain('It is not recreated, since it holds data');

  await data.expectKept();
});

test.concurrent('a rollback that an immutable field would stop halfway writes nothing', async () => {
  const holds = (step: string) => holding(configMap('halfway', { step }), deployment('halfway', { app: step }));
  const chart = await namespace.installChart('halfway', holds('first'));
  await chart.apply(holds('second'));
  await approve(chart, await planOf(chart));

  await chart.annotate('helm.kubedex.com/rollback', '1');

  expect((await chart.reaches('ImmutableField')).message).toContain('so nothing is rolled back');
  expect([await chart.revisions(), await stepOf('halfway')]).toEqual([['superseded', 'deployed'], 'second']);
});
