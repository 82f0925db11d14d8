import { expect, test } from '@jest/globals';
import { failingHook } from '../support/annotated.js';
import { edit, rollBack, warning } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { BOTH_HELMS } from '../support/helms.js';
import { customKind, inline } from '../support/own-chart.js';
import { remember } from '../support/survival.js';
import { configMap, holding } from '../support/verbatim.js';
import { KUBECTL_TIMEOUT } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('shared');

const subchart = (name) => ({ [`charts/${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' } });
const kinds = (...names) => Promise.all(names.map((name) => customKind(namespace, name)));

/** Installs a chart with a CRD in its templates and one in its subchart's, and creates an object of each kind. */
async function withTemplatedCrds(name, spec = {}) {
  const [own, nested] = await kinds(`own${name}`, `nested${name}`);
  const withCrdsIn = (folder, more = {}) =>
    inline({
      ...subchart('sub'),
      [`${folder}/own.yaml`]: own.crd(),
      [`charts/sub/${folder}/nested.yaml`]: nested.crd(),
      'templates/map.yaml': configMap(name, { folder }),
      ...more,
    });
  const chart = await namespace.installChart(name, { ...(await withCrdsIn('templates')), ...spec });

  const objects = [];
  for (const kind of [own, nested]) {
    await namespace.kubectl('wait', '--for=condition=Established', `crd/${kind.name}`, KUBECTL_TIMEOUT);
    await namespace.apply(kind.object);
    objects.push(`${kind.name}/${kind.object.metadata.name}`);
  }
  const crds = await remember(namespace, `crd/${own.name}`, `crd/${nested.name}`);
  const data = await remember(namespace, ...objects);
  const expectKept = () => crds.expectKept().then(data.expectKept);
  return { chart, withCrdsIn, expectKept, names: [own.name, nested.name] };
}

const folderOf = async ({ name }) => (await namespace.get('configmap', name)).data.folder;

test.concurrent("CRDs that move to a chart's or a subchart's crds/ outlive the upgrade and an uninstall", async () => {
  const { chart, withCrdsIn, expectKept, names } = await withTemplatedCrds('moved');

  expect((await edit(chart, await withCrdsIn('crds'))).reason).toBe('Deployed');

  await expectKept();
  expect(await folderOf(chart)).toBe('crds');
  for (const name of names) await warning(chart, 'ObjectKept', name);

  await chart.delete();
  await expectKept();
});

test.concurrent('under Helm 3, CRDs that move to crds/ outlive a failed test and its rollback', async () => {
  const spec = { jobImage: IMAGES.jobWithHelm3, test: true, failurePolicy: 'rollback' };
  const { chart, withCrdsIn, expectKept } = await withTemplatedCrds('undone', spec);

  const status = await edit(chart, await withCrdsIn('crds', { 'templates/test.yaml': failingHook('test', 'undone') }));

  await expectKept();
  expect(status).toMatchObject({ reason: 'TestFailed', message: expect.stringContaining('Rolled back to revision 1') });
  expect(await chart.revisions()).toEqual(['superseded', 'superseded', 'deployed']);
  expect(await folderOf(chart)).toBe('templates');
});

test.concurrent.each(BOTH_HELMS)(
  "an install under Helm %i leaves a CRD that exists, creates a missing one, and skips a disabled subchart's",
  async (v, jobImage) => {
    const [existing, missing, disabled] = await kinds(`existing${v}`, `missing${v}`, `disabled${v}`);
    await namespace.apply(existing.crd('newer'));
    const dependencies = [{ name: 'extra', version: '1.0.0', condition: 'extra.enabled' }];
    const source = await inline({
      'Chart.yaml': { apiVersion: 'v2', name: 'own', version: '1.0.0', dependencies },
      'values.yaml': { extra: { enabled: true } },
      'crds/existing.yaml': existing.crd('older'),
      'crds/missing.yaml': missing.crd(),
      'templates/object.yaml': missing.object,
      ...subchart('extra'),
      'charts/extra/crds/disabled.yaml': disabled.crd(),
    });

    await namespace.installChart(`crds-${v}`, { ...source, jobImage, values: { extra: { enabled: false } } });

    expect(await namespace.list(missing.name)).toHaveLength(1);
    await expect(disabled.description()).rejects.toThrow('NotFound');
    expect(await existing.description()).toBe('newer');
  },
);

const withBoth = (name) => holding(configMap(`${name}-own`), configMap(`${name}-taken`));

/** Has a second HelmChart take one of the two objects, and checks that `drop` then deletes only the other. */
async function expectTakenToOutlive(chart, drop) {
  const { name } = chart;
  await namespace.installChart(`${name}-taker`, { ...holding(configMap(`${name}-taken`)), takeOwnership: true });
  const own = await remember(namespace, `configmap/${name}-own`);
  const taken = await remember(namespace, `configmap/${name}-taken`);

  await drop();

  await own.expectDeleted();
  await taken.expectKept();
  const { annotations } = (await namespace.get('configmap', `${name}-taken`)).metadata;
  expect(annotations).toEqual({
    'meta.helm.sh/release-name': `${name}-taker`,
    'meta.helm.sh/release-namespace': namespace.name,
  });
  await warning(chart, 'ObjectKept', `${name}-taken`);
}

test.concurrent('an object that another release has taken outlives an upgrade that drops it', async () => {
  const chart = await namespace.installChart('upgrade', withBoth('upgrade'));

  await expectTakenToOutlive(chart, () => edit(chart, holding(configMap('upgrade'))));
});

test.concurrent('an object that another release has taken outlives a rollback to a revision without it', async () => {
  const chart = await namespace.installChart('rollback', holding(configMap('rollback')));
  await edit(chart, withBoth('rollback'));

  await expectTakenToOutlive(chart, () => rollBack(chart, 1));
});

test.concurrent('an object that another release has taken outlives an uninstall', async () => {
  const chart = await namespace.installChart('uninstall', withBoth('uninstall'));

  await expectTakenToOutlive(chart, () => chart.delete());
});

test.concurrent("an upgrade that writes another release's object hands it back, so a later one spares it", async () => {
  const shared = configMap('handed');
  const first = await namespace.installChart('lender', holding(shared, configMap('lender')));
  await namespace.installChart('taker', { ...holding(shared), takeOwnership: true });
  const object = await remember(namespace, 'configmap/handed');

  await edit(first, { set: { unrelated: 1 } });
  await warning(first, 'ObjectShared', 'ConfigMap handed');
  await edit(first, holding(configMap('lender')));

  await object.expectKept();
});

test.concurrent('a file in crds/ that is not YAML is no obstacle if Helm does not install it', async () => {
  const source = await inline({
    'crds/a.yaml': 'metadata: {name: {{ x }} y',
    'templates/map.yaml': configMap('unread'),
  });
  const chart = await namespace.installChart('unread', { ...source, crdPolicy: 'Skip' });

  await chart.delete();

  await expect(namespace.get('configmap', 'unread')).rejects.toThrow('NotFound');
});
