import { expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { trueConditions } from '../support/helm-chart.js';
import { approve, planOf } from '../support/plans.js';
import { expectUninstalled, expectUntouched, helmByHand, REFUSED_VALUES, revisionsOf } from '../support/releases.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('ownership');
const { namespace: other } = useRunner('orphaning', { defaultDeletionPolicy: 'Orphan' });

const ADOPTION_FAILS = { valuesContent: REFUSED_VALUES, backOffLimit: 0 };

/** The `hello` fixture's Deployment as it was before there was a chart, with no pods to wait for. */
const legacyDeployment = (name: string) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name },
  spec: {
    replicas: 0,
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name: 'hello', image: IMAGES.pause, env: [{ name: 'LEGACY', value: 'yes' }] }] },
    },
  },
});
const IDLE_HELLO = { chart: 'hello', set: { replicas: 0 } };

const setEnv = (name: string, manager: string, variable: string) =>
  namespace.kubectl('set', 'env', `deployment/${name}`, `--field-manager=${manager}`, `${variable}=yes`);

async function envOf(name: string) {
  const { spec } = await namespace.get('deployment', name);
  return spec.template.spec.containers[0].env.map((variable) => variable.name).sort();
}

test.concurrent('a second HelmChart for a release reports the owner, runs no Job and removes nothing', async () => {
  const owner = await namespace.installChart('owner');
  const rival = await namespace.applyChart('rival', { releaseName: 'owner', set: { colour: 'red' } });

  expect((await rival.reaches('ReleaseConflict')).message).toContain(`belongs to HelmChart ${namespace.name}/owner`);

  await rival.delete();
  await owner.settled();
  expect(await rival.jobs()).toEqual([]);
  await expectUntouched(namespace, 'owner');
});

test.concurrent('a HelmChart that never deployed gives way, and deleting it removes nothing', async () => {
  const first = await namespace.applyChart('first', { releaseName: 'claimed', ...ADOPTION_FAILS });
  await first.reaches('HelmFailed');

  await namespace.installChart('second', { releaseName: 'claimed' });
  await first.reaches('ReleaseConflict');

  await first.delete();
  expect((await revisionsOf(namespace, 'claimed')).at(-1)).toBe('deployed');
});

test.concurrent('a renamed HelmChart takes the release over, with no revision and no new pod', async () => {
  const podUids = async () => (await namespace.list('pods', '--selector=app=old')).map((pod) => pod.metadata.uid);
  const old = await namespace.installChart('old', { chart: 'hello', deletionPolicy: 'Orphan' });
  const before = await podUids();
  const renamed = await namespace.applyChart('new', { chart: 'hello', releaseName: 'old' });
  await renamed.reaches('ReleaseConflict');

  await old.delete();
  await renamed.ready();
  expect(await podUids()).toEqual([before[0]]);
  expect(await renamed.revisions()).toEqual(['deployed']);

  await renamed.delete();
  expect(await revisionsOf(namespace, 'old')).toEqual([]);
});

test.concurrent("a release of another controller's HelmChart is refused until that one lets go", async () => {
  const owner = await other.installChart('shared', { targetNamespace: namespace.name });
  const rival = await namespace.applyChart('shared', { set: { colour: 'red' }, takeOwnership: true });

  expect((await rival.reaches('ReleaseConflict')).message).toContain(`belongs to HelmChart ${other.name}/shared`);
  await expectUntouched(namespace, 'shared');

  await owner.delete();
  await rival.ready();
  expect(await rival.values()).toMatchObject({ colour: 'red' });
  expect(await rival.revisions()).toEqual(['superseded', 'deployed']);
});

test.concurrent('DEFAULT_DELETION_POLICY applies unless the HelmChart has a policy of its own', async () => {
  const charts = await Promise.all([
    other.installChart('unstated'),
    other.installChart('stated', { deletionPolicy: 'Uninstall' }),
  ]);

  await Promise.all(charts.map((chart) => chart.delete()));

  await expectUntouched(other, 'unstated');
  await expectUninstalled(other, 'stated');
});

test.concurrent('a release that was handed to a person and changed is upgraded when it is taken back', async () => {
  const lent = await namespace.installChart('lent', { deletionPolicy: 'Orphan' });
  await lent.delete();
  await helmByHand(namespace, 'lent', { values: 'colour: red' });

  const back = await namespace.installChart('lent');

  expect(await back.values()).toMatchObject({ colour: 'blue' });
});

test.concurrent(
  'a hand-made release of the same chart is adopted, and its values are replaced on approval',
  async () => {
    await helmByHand(namespace, 'same', { values: 'size: large' });

    const chart = await namespace.applyChart('same', { set: { colour: 'red' } });
    await approve(chart, await planOf(chart));

    expect(await chart.values()).toEqual({ colour: 'red', size: 'small' });
    expect(await chart.revisions()).toEqual(['superseded', 'deployed']);
  },
);

test.concurrent('a hand-made release of another chart is replaced only with takeOwnership', async () => {
  await helmByHand(namespace, 'different');
  const chart = await namespace.applyChart('different', IDLE_HELLO);

  const refused = await chart.reaches('ReleaseExists');
  expect(refused.message).toContain('holds the chart echo, not hello');
  expect(trueConditions(refused)).toContain('Stalled');
  await expectUntouched(namespace, 'different');

  await chart.apply({ takeOwnership: true });
  await chart.ready();
  expect(await envOf('different')).toEqual(['MESSAGE']);
});

test.concurrent.each([
  ['deployed', ''],
  ['failed', REFUSED_VALUES],
])('a hand-made release that is %s outlives a failed adoption and a delete', async (status, values) => {
  const name = `kept-${status}`;
  await helmByHand(namespace, name, { values }).catch(() => undefined);
  const chart = await namespace.applyChart(name, { ...ADOPTION_FAILS, failurePolicy: 'reinstall' });
  await chart.reaches('HelmFailed');

  await chart.delete();

  expect(await revisionsOf(namespace, name)).toEqual([status, 'failed']);
});

test.concurrent('an object made by kubectl needs takeOwnership, and a warning names who left fields', async () => {
  await namespace.apply(legacyDeployment('warned'));
  const chart = await namespace.applyChart('warned', IDLE_HELLO);
  await chart.reaches('ObjectExists');

  await chart.apply({ takeOwnership: true });
  await chart.ready();

  const { message } = await chart.event('FieldsLeftBehind');
  expect(message).toContain(`kubectl-client-side-apply in Deployment ${namespace.name}/warned`);
  expect(await envOf('warned')).toEqual(['LEGACY', 'MESSAGE']);
});

test.concurrent("overrideManagers removes those managers' fields only, on adoption and afterwards", async () => {
  await namespace.apply(legacyDeployment('cleaned'));
  await setEnv('cleaned', 'injector', 'INJECTED');

  const overrideManagers = ['kubectl-client-side-apply'];
  const chart = await namespace.installChart('cleaned', { ...IDLE_HELLO, takeOwnership: true, overrideManagers });
  expect(await envOf('cleaned')).toEqual(['INJECTED', 'MESSAGE']);

  await chart.apply({ takeOwnership: undefined, overrideManagers: ['injector'] });
  await chart.ready();
  expect(await envOf('cleaned')).toEqual(['MESSAGE']);
});

test.concurrent('overrideManagers is refused by an image with Helm 3, but works on a release of Helm 3', async () => {
  await helmByHand(namespace, 'three', { chart: 'hello', helm: 'helm3', values: '{replicas: 0, podLabels: {a: b}}' });
  await setEnv('three', 'hotfix', 'DEBUG');

  const spec = { ...IDLE_HELLO, overrideManagers: ['hotfix'], jobImage: IMAGES.jobWithHelm3 };
  const chart = await namespace.applyChart('three', spec);
  expect((await chart.reaches('Unsupported')).message).toContain('this image has Helm 3');
  expect(await chart.revisions()).toEqual(['deployed']);

  await chart.apply({ jobImage: undefined });
  await approve(chart, await chart.reaches('AwaitingApproval').then(({ plan }) => plan));
  expect(await envOf('three')).toEqual(['MESSAGE']);
  expect((await namespace.get('deployment', 'three')).spec.template.metadata.labels).toEqual({ app: 'three' });
});

test.concurrent('a deployed release cannot be moved, and is uninstalled from where it is', async () => {
  const chart = await namespace.installChart('rooted');

  for (const move of [{ targetNamespace: other.name }, { targetNamespace: undefined, releaseName: 'uprooted' }]) {
    await chart.apply(move);
    expect((await chart.reaches('ReleaseMoved')).message).toContain('create a second HelmChart');
  }
  expect(await chart.jobs()).toHaveLength(1);

  await chart.delete();
  await expectUninstalled(namespace, 'rooted');
});

test.concurrent('a new HelmChart of an old name that never deploys removes nothing', async () => {
  const earlier = await namespace.installChart('reborn', { deletionPolicy: 'Orphan' });
  await earlier.delete();

  const later = await namespace.applyChart('reborn', { chart: 'no-such-chart' });
  await later.reaches('ChartNotFound');
  await later.delete();

  await expectUntouched(namespace, 'reborn');
});
