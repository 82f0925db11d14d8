import { expect, test } from '@jest/globals';
import { annotated, asHook } from '../support/annotated.js';
import { annotate, checkAndFollow, edit, warning } from '../support/attempts.js';
import { claimsOf, inNamespace, statefulSet, subNamespace } from '../support/data.js';
import { IMAGES } from '../support/environment.js';
import { RUN_ANNOTATION, trueConditions } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { Namespace } from '../support/namespace.js';
import { customKind } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { APPROVE, approve, expectHeldFor } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('data');

const POLICY = 'helm.sh/resource-policy';

/** A chart that follows `1.x` and is at 1.0.0, which holds `before`. The next check finds 1.1.0, which holds `next`. */
async function following(name, before, next = [], spec = {}) {
  const repository = await ownRepository();
  await repository.publish('1.0.0', ...before);
  const chart = await namespace.installChart(name, { ...repository.followed, ...spec });
  await repository.publish('1.1.0', ...next);
  return chart;
}

/** Metadata for a cluster-scoped object that goes with the test's namespace. */
async function owned(name) {
  const { uid } = (await namespace.get('namespace', namespace.name)).metadata;
  return { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Namespace', name: namespace.name, uid }] };
}

test.concurrent('a followed range stays when its version is withdrawn, until the run annotation asks', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  await repository.publish('1.1.0', claim('withdrawn-data'));
  const chart = await namespace.installChart('withdrawn', repository.followed);
  const data = await remember(namespace, 'pvc/withdrawn-data');
  await repository.withdraw('1.1.0');

  const status = await checkAndFollow(chart);

  await data.expectKept();
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(trueConditions(status)).toEqual(['Ready']);
  expect(status.check.error).toBeUndefined();
  expect(status.message).toMatch(/only version 1\.0\.0.*stays at 1\.1\.0/);
  await warning(chart, 'VersionWithdrawn', '1.1.0');

  const asked = await annotate(chart, RUN_ANNOTATION, 'latest');
  expectHeldFor(asked, 'PersistentVolumeClaim withdrawn-data');
  await approve(chart, asked.plan);
  expect(await live(chart)).toMatchObject({ version: '1.0.0' });
  await data.expectDeleted();
  await warning(chart, 'DataDeleted', 'withdrawn-data');
});

/** Each gives an object for the chart, and one of someone else's that is in it. */
const DROPPED = {
  claim: async () => [claim('claim-data')],
  crd: () => customKind(namespace, 'record').then(({ crd, object }) => [crd(), object]),
  namespace: () =>
    subNamespace(namespace, 'tenant').then((own) => [own, inNamespace(own.metadata.name, configMap('theirs'))]),
};

test.concurrent.each([
  ['a claim', 4, 'claim', undefined],
  ['a CRD', 3, 'crd', IMAGES.jobWithHelm3],
  ['a namespace', 4, 'namespace', undefined],
])('a followed range that drops %s under Helm %i waits for approval, then deletes it', async (_, v, name, jobImage) => {
  const [object, content] = await DROPPED[name]();
  const chart = await following(name, [object], [], { jobImage });
  if (content) await eventually(() => new Namespace(content.metadata.namespace ?? namespace.name).apply(content));
  const data = await remember(namespace, `${object.kind}/${object.metadata.name}`);

  const status = await checkAndFollow(chart);

  await data.expectKept();
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(await live(chart)).toMatchObject({ version: '1.0.0' });
  expectHeldFor(status, `${object.kind} ${object.metadata.name}`);
  expect(status.history.map(({ action, result }) => `${action} ${result}`)).toEqual([
    'Plan Succeeded',
    'Apply Succeeded',
  ]);

  await approve(chart, status.plan);
  expect(await live(chart)).toMatchObject({ version: '1.1.0' });
  await data.expectDeleted();
  await warning(chart, 'DataDeleted', object.metadata.name);
});

test.concurrent('a volume is a data object, and so is a StatefulSet if its claims go with it', async () => {
  const volume = {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: await owned(namespace.name),
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Mi' },
      storageClassName: namespace.name,
      csi: { driver: 'example.test', volumeHandle: 'none' },
    },
  };
  const sets = [
    statefulSet('deletes', 1, { whenDeleted: 'Delete' }),
    statefulSet('retains', 1),
    statefulSet('empty', 0, { whenDeleted: 'Delete' }),
  ];
  const chart = await following('sets', [volume, ...sets]);
  await claimsOf(namespace, 'deletes', 0);
  const data = await remember(namespace, `pv/${namespace.name}`, 'statefulset/deletes');

  const status = await checkAndFollow(chart);

  await data.expectKept();
  expectHeldFor(status, `PersistentVolume ${namespace.name}`, 'StatefulSet deletes');
});

test.concurrent('a claim that was marked to be kept after its install is dropped without approval', async () => {
  const chart = await following('marked', [claim('marked-data')]);
  await namespace.kubectl('annotate', 'pvc/marked-data', `${POLICY}=keep`);
  const data = await remember(namespace, 'pvc/marked-data');

  expect((await checkAndFollow(chart)).reason).toBe('Deployed');

  expect(await live(chart)).toMatchObject({ version: '1.1.0' });
  await data.expectKept();
});

test.concurrent('a claim that only the chart marks to be kept waits for approval', async () => {
  const chart = await following('unmarked', [annotated(claim('unmarked-data'), { [POLICY]: 'keep' })]);
  await namespace.kubectl('annotate', 'pvc/unmarked-data', `${POLICY}-`);
  const data = await remember(namespace, 'pvc/unmarked-data');

  const status = await checkAndFollow(chart);

  await data.expectKept();
  expectHeldFor(status, 'PersistentVolumeClaim unmarked-data');
});

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a followed range waits for approval before a hook replaces its claim',
  async (v, jobImage) => {
    const hook = asHook('pre-install,pre-upgrade', claim(`hook-${v}-data`));
    const chart = await following(`hook-${v}`, [hook], [hook], { jobImage });
    const data = await remember(namespace, `pvc/hook-${v}-data`);

    const status = await checkAndFollow(chart);

    await data.expectKept();
    expectHeldFor(status, `PersistentVolumeClaim hook-${v}-data`);
  },
);

test.concurrent('a value that is edited while a newer chart waits is applied at the deployed version', async () => {
  const chart = await following('edited', [claim('edited-data')]);
  const data = await remember(namespace, 'pvc/edited-data');
  expectHeldFor(await checkAndFollow(chart), 'PersistentVolumeClaim edited-data');

  await edit(chart, { set: { colour: 'red' } });

  expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'red' });
  await data.expectKept();
});

test.concurrent('an approval does not cover a claim that appeared after the plan', async () => {
  const chart = await following('late', [claim('late-first'), claim('late-second')]);
  const { labels, annotations } = (await namespace.get('pvc', 'late-second')).metadata;
  await namespace.kubectl('delete', 'pvc/late-second');
  const planned = await checkAndFollow(chart);
  expectHeldFor(planned, 'PersistentVolumeClaim late-first');
  await namespace.apply({ ...claim('late-second'), metadata: { name: 'late-second', labels, annotations } });
  const data = await remember(namespace, 'pvc/late-first', 'pvc/late-second');

  const status = await annotate(chart, APPROVE, planned.plan.id);

  await data.expectKept();
  expectHeldFor(status, 'PersistentVolumeClaim late-first', 'PersistentVolumeClaim late-second');
  expect(status.plan.id).not.toBe(planned.plan.id);
});

test.concurrent('a claim that is kept stays as it is once a newer chart makes it a hook', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0', annotated(claim('turned'), { [POLICY]: 'keep' }));
  const chart = await namespace.installChart('turned', repository.followed);
  const data = await remember(namespace, 'pvc/turned');
  await repository.publish('1.1.0', asHook('pre-upgrade', claim('turned')));

  expect((await checkAndFollow(chart)).reason).toBe('Deployed');
  await data.expectKept();
});
