/** What an upgrade does with crds/ when no `crdPolicy` is set. */
import { expect, test } from '@jest/globals';
import { edit, warning } from '../support/attempts.js';
import { run } from '../support/command.js';
import { BOTH_HELMS } from '../support/helms.js';
import { customKind, inline, packageChart } from '../support/own-chart.js';
import { approve, planOf } from '../support/plans.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('crds');

const shipping = (...crds: object[]) =>
  inline(Object.fromEntries(crds.map((crd, index) => [`crds/${index}.yaml`, crd])));

test.concurrent.each(BOTH_HELMS)('under Helm %i, it updates its own CRD and creates a new one', async (v, jobImage) => {
  const [own, added] = [await customKind(namespace, `own${v}`), await customKind(namespace, `added${v}`)];
  const chart = await namespace.installChart(`own-${v}`, { ...(await shipping(own.crd())), jobImage });

  expect((await edit(chart, await shipping(own.crd('second'), added.crd()))).reason).toBe('Deployed');

  expect([await own.description(), await added.description()]).toEqual(['second', 'first']);
});

test.concurrent('a CRD that Helm alone has installed with the release is its own too', async () => {
  const kind = await customKind(namespace, 'adopted');
  await run('helm', ['install', 'adopted', await packageChart({ 'crds/a.yaml': kind.crd() }), '-n', namespace.name]);

  await namespace.installChart('adopted', await shipping(kind.crd('second')));

  expect(await kind.description()).toBe('second');
});

test.concurrent('an edit of a value does not take a CRD back to what the chart has', async () => {
  const kind = await customKind(namespace, 'newer');
  await run('helm', [
    'install',
    'newer',
    await packageChart({ 'crds/a.yaml': kind.crd('newer') }),
    '-n',
    namespace.name,
  ]);
  await run('helm', ['upgrade', 'newer', await packageChart({ 'crds/a.yaml': kind.crd() }), '-n', namespace.name]);

  const chart = await namespace.installChart('newer', { ...(await shipping(kind.crd())), set: { again: true } });

  await warning(chart, 'CrdNotUpdated', 'this upgrade does not change it');
  expect(await kind.description()).toBe('newer');
});

test.concurrent('an install leaves a CRD alone, and an upgrade warns of one that another has written', async () => {
  const kind = await customKind(namespace, 'shared');
  const first = await namespace.installChart('first', await shipping(kind.crd()));
  const second = await namespace.installChart('second', await shipping(kind.crd('of the second')));

  expect((await edit(second, { set: { again: true } })).reason).toBe('Deployed');
  await warning(second, 'CrdNotUpdated', 'something other than this release has written it');
  expect(await kind.description()).toBe('first');

  await edit(second, { crdPolicy: 'Update', set: { again: false } });
  await edit(first, await shipping(kind.crd('of the first')));
  await warning(first, 'CrdNotUpdated');
  expect(await kind.description()).toBe('of the second');
});

test.concurrent('an account that may not write the CRD is warned, and the upgrade goes on', async () => {
  const kind = await customKind(namespace, 'guarded');
  const chart = await namespace.installChart('guarded', await shipping(kind.crd()));
  await namespace.kubectl('create', 'serviceaccount', 'confined');
  await namespace.kubectl(
    'create',
    'rolebinding',
    'confined',
    '--clusterrole=admin',
    `--serviceaccount=${namespace.name}:confined`,
  );

  const status = await edit(chart, { ...(await shipping(kind.crd('second'))), serviceAccountName: 'confined' });

  expect([status.reason, await kind.description()]).toEqual(['Deployed', 'first']);
  await warning(chart, 'CrdNotUpdated', 'the API server refuses it');
});

test.concurrent('a field that a CRD loses waits for approval only if an object has it', async () => {
  const kind = await customKind(namespace, 'narrowed');
  const having = (...names: string[]) => {
    const crd = kind.crd();
    const properties = Object.fromEntries(names.map((name) => [name, { type: 'string' }]));
    Object.assign(crd.spec.versions[0].schema.openAPIV3Schema, { properties });
    return shipping(crd);
  };
  const chart = await namespace.installChart('narrowed', await having('used', 'unused'));
  await eventually(() => namespace.apply({ ...kind.object, used: 'precious' }));
  expect((await edit(chart, await having('used'))).reason).toBe('Deployed');

  await chart.apply(await having());
  const plan = await planOf(chart);

  expect(plan.risks[0]).toMatchObject({
    kind: 'DataDeleted',
    message: 'loses what its objects use: the field used of v1',
  });
  expect((await namespace.get(kind.name, 'narrowed')).used).toBe('precious');
  await approve(chart, plan);
  expect(await chart.revisions()).toHaveLength(3);
});
