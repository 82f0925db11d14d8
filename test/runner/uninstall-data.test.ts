/** What deleting or renaming a HelmChart does to the data of its release. */
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { annotated, asHook } from '../support/annotated.js';
import { rests, warning } from '../support/attempts.js';
import { run } from '../support/command.js';
import { claimsOf, expectGone, having, inNamespace, KEEP, secret, statefulSet, subNamespace } from '../support/data.js';
import { BOTH_HELMS } from '../support/helms.js';
import { Namespace } from '../support/namespace.js';
import { customKind } from '../support/own-chart.js';
import { expectHeldFor } from '../support/plans.js';
import { gone, revisionsOf, startDeleting } from '../support/releases.js';
import { listen } from '../support/server.js';
import { remember } from '../support/survival.js';
import { helmChartConfig } from '../support/values-objects.js';
import { claim, configMap, holding } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const HOLD = 'helm.kubedex.com/hold';
const events = ['uninstalled', 'dataLeft', 'dataDeleted'];
const { namespace, controller } = useRunner('leaving', {
  notifications: [{ name: 'receiver', format: 'json', secretName: 'receiver', events }],
});

const received = [];
const told = (name: string) =>
  Object.fromEntries(received.filter(({ data }) => data.name === name).map(({ type, data }) => [type, data.message]));

beforeAll(async () => {
  const server = createServer(async (request, response) => {
    received.push(await json(request));
    response.end();
  });
  await applySecret(namespace, 'receiver', { url: `http://${await listen(server)}`, signingKey: 'a key' });
});

test.concurrent.each(BOTH_HELMS)(
  "under Helm %i, an uninstall leaves a claim, its passwords and a CRD with others' objects, and says how to delete them",
  async (v, jobImage) => {
    const name = `left-${v}`;
    const kind = await customKind(namespace, `left${v}`);
    const chart = await namespace.installChart(name, {
      ...having(claim(name), secret(name), configMap(name), kind.crd()),
      jobImage,
    });
    await eventually(() => namespace.apply(kind.object));
    const data = await remember(namespace, `pvc/${name}`, `secret/${name}`, `crd/${kind.name}`);

    await chart.delete();

    await data.expectKept();
    await expectGone(namespace, 'configmap', name);
    expect(await revisionsOf(namespace, name)).toEqual([]);
    const { message } = await warning(chart, 'DataLeft');
    expect(message).toContain(`${kind.name} (with 1 object), PersistentVolumeClaim ${name}, Secret ${name}.`);
    await eventually(async () =>
      expect(told(name)).toEqual({ 'helmchart.uninstalled': expect.any(String), 'helmchart.dataLeft': message }),
    );

    await run('sh', ['-c', message.split('To delete them: ')[1]]);
    await data.expectDeleted();
  },
);

test.concurrent('applying a deleted HelmChart again adopts the data that it has left', async () => {
  const spec = having(claim('again'), secret('again'), asHook('pre-install', claim('again-hook')));
  const chart = await namespace.installChart('again', spec);
  const data = await remember(namespace, 'pvc/again', 'secret/again', 'pvc/again-hook');
  await chart.delete();

  await namespace.installChart('again', spec);

  await data.expectKept();
});

test.concurrent('a release with no data leaves nothing, not even its Secrets and its namespace', async () => {
  const own = await subNamespace(namespace, 'emptied');
  const chart = await namespace.installChart(
    'plain',
    having(own, inNamespace(own.metadata.name, secret('plain')), secret('plain')),
  );
  const objects = await remember(namespace, `namespace/${own.metadata.name}`, 'secret/plain');

  await chart.delete();

  await objects.expectDeleted();
  await eventually(async () => expect(Object.keys(told('plain'))).toEqual(['helmchart.uninstalled']));
});

test.concurrent.each(['Delete', 'Retain'])(
  'a StatefulSet with whenDeleted: %s goes, and its claims and the Secrets stay',
  async (whenDeleted) => {
    const name = `set-${whenDeleted.toLowerCase()}`;
    const chart = await namespace.installChart(name, having(statefulSet(name, 2, { whenDeleted }), secret(name)));
    const [claims, password] = [await claimsOf(namespace, name, 0, 1), await remember(namespace, `secret/${name}`)];

    await chart.delete();

    await expectGone(namespace, 'statefulset', name);
    await expectGone(namespace, 'pod', `${name}-1`);
    await Promise.all([claims.expectKept(), password.expectKept()]);
    expect((await namespace.get('pvc', `data-${name}-0`)).metadata.ownerReferences).toBeUndefined();
    await warning(chart, 'DataLeft', `data-${name}-1`);
  },
);

test.concurrent.each(BOTH_HELMS)('under Helm %i, Purge deletes the data too, and says so', async (v, jobImage) => {
  const name = `purged-${v}`;
  const [kind, own] = [await customKind(namespace, `purged${v}`), await subNamespace(namespace, name)];
  const objects = [
    claim(name),
    asHook('pre-install', claim(`${name}-hook`)),
    secret(name),
    statefulSet(name, 1),
    kind.crd(),
    own,
  ];
  const chart = await namespace.installChart(name, { ...having(...objects), jobImage, deletionPolicy: 'Purge' });
  await eventually(() => namespace.apply(kind.object));
  await new Namespace(own.metadata.name).apply(configMap('theirs'));
  const claims = await claimsOf(namespace, name, 0);
  const rest = await remember(
    namespace,
    `pvc/${name}`,
    `pvc/${name}-hook`,
    `secret/${name}`,
    `crd/${kind.name}`,
    `namespace/${own.metadata.name}`,
  );

  await chart.delete();

  await Promise.all([claims.expectDeleted(), rest.expectDeleted()]);
  await eventually(async () => expect(told(name)['helmchart.dataDeleted']).toContain(`data-${name}-0`));
  expect(told(name)).not.toHaveProperty(['helmchart.dataLeft']);
});

test.concurrent('Purge leaves a claim that is marked to be kept, even one that a StatefulSet owns', async () => {
  const spec = having(
    statefulSet('marked', 2, { whenDeleted: 'Delete' }),
    annotated(claim('marked'), KEEP),
    secret('marked'),
  );
  const chart = await namespace.installChart('marked', { ...spec, deletionPolicy: 'Purge' });
  const unmarked = await claimsOf(namespace, 'marked', 1);
  await namespace.patch('pvc/data-marked-0', { metadata: { annotations: KEEP } });
  const marked = await remember(namespace, 'pvc/data-marked-0', 'pvc/marked', 'secret/marked');

  await chart.delete();

  await expectGone(namespace, 'pod', 'marked-0');
  await Promise.all([marked.expectKept(), unmarked.expectDeleted()]);
});

test.concurrent(
  'Purge leaves an object that only its manifest, or only the live object, marks to be kept',
  async () => {
    const objects = [annotated(claim('by-chart'), KEEP), configMap('by-hand')];
    const chart = await namespace.installChart('either', { ...having(...objects), deletionPolicy: 'Purge' });
    await namespace.patch('pvc/by-chart', { metadata: { annotations: { 'helm.sh/resource-policy': null } } });
    await namespace.patch('configmap/by-hand', { metadata: { annotations: KEEP } });
    const marked = await remember(namespace, 'pvc/by-chart', 'configmap/by-hand');

    await chart.delete();

    await marked.expectKept();
  },
);

test.concurrent('custom resources go before the rest, so that their operator can still let them go', async () => {
  const kind = await customKind(namespace, 'finalized');
  await namespace.apply(kind.crd());
  const resource = { ...kind.object, metadata: { name: 'finalized', finalizers: ['example.test/operator'] } };
  await eventually(() => namespace.tryToCreate(resource));
  const chart = await namespace.installChart('operator', holding(configMap('operator'), resource));
  const operator = await remember(namespace, 'configmap/operator');

  await startDeleting(chart);
  await eventually(async () =>
    expect((await namespace.get(kind.name, 'finalized')).metadata.deletionTimestamp).toBeDefined(),
  );
  await operator.expectKept();
  await namespace.patch(`${kind.name}/finalized`, { metadata: { finalizers: null } });

  await gone(chart);
  await operator.expectDeleted();
});

test.concurrent.each([
  ['applied first', true],
  ['applied just after the old one is pruned', false],
])('a renamed HelmChart that is %s takes over with no revision, even under Purge', async (_, isFirst) => {
  const releaseName = `renamed-${isFirst}`;
  const spec = { ...having(claim(releaseName), configMap(releaseName)), releaseName, deletionPolicy: 'Purge' };
  const old = await namespace.installChart(`old-${isFirst}`, spec);
  const objects = await remember(namespace, `pvc/${releaseName}`, `configmap/${releaseName}`);

  if (!isFirst) await startDeleting(old);
  const successor = await namespace.applyChart(`new-${isFirst}`, spec);
  if (isFirst) await startDeleting(old);

  expect((await successor.ready()).release.revision).toBe(1);
  await objects.expectKept();
  await warning(old, 'ReleaseLeft', `new-${isFirst} takes it over`);
  expect(told(old.name)).toEqual({});
});

test.concurrent('a renamed HelmChart that lacks its HelmChartConfig waits before it drops a claim', async () => {
  await namespace.apply(
    helmChartConfig('configured', { valuesContent: JSON.stringify({ objects: [claim('configured')] }) }),
  );
  const spec = { chart: 'verbatim', wait: false, releaseName: 'configured' };
  const old = await namespace.installChart('configured', { ...spec, deletionPolicy: 'Orphan' });
  const data = await remember(namespace, 'pvc/configured');
  await old.delete();

  expectHeldFor(await rests(await namespace.applyChart('unconfigured', spec)), 'PersistentVolumeClaim configured');

  await data.expectKept();
});

test.concurrent('a held HelmChart that is deleted is uninstalled only once the hold ends', async () => {
  const chart = await namespace.installChart('held');
  await chart.annotate(HOLD, 'an incident');

  await startDeleting(chart);
  expect((await chart.reaches('Held')).message).toContain('its release is not uninstalled: an incident');
  expect(await revisionsOf(namespace, 'held')).toEqual(['deployed']);

  await namespace.kubectl('annotate', 'helmchart/held', `${HOLD}-`);
  await gone(chart);
  expect(await revisionsOf(namespace, 'held')).toEqual([]);
});

test.concurrent('--cascade=orphan keeps the release', async () => {
  const chart = await namespace.installChart('orphaned');

  await namespace.kubectl('delete', 'helmchart/orphaned', '--cascade=orphan');

  await warning(chart, 'ReleaseLeft', '--cascade=orphan');
  expect(await revisionsOf(namespace, 'orphaned')).toEqual(['deployed']);
});

test('--cascade=orphan keeps the release also if the controller never saw the garbage collector at work', async () => {
  const chart = await namespace.installChart('unseen');
  await controller.pause();
  await namespace.kubectl('delete', 'helmchart/unseen', '--cascade=orphan', '--wait=false');
  await eventually(async () =>
    expect((await namespace.get('helmchart', 'unseen')).metadata.finalizers).not.toContain('orphan'),
  );

  await controller.start();

  await gone(chart);
  expect(await revisionsOf(namespace, 'unseen')).toEqual(['deployed']);
});
