import { expect, test } from '@jest/globals';
import { edit, rests } from '../support/attempts.js';
import { live, ownRepository } from '../support/own-repository.js';
import { approve, expectHeldFor, planOf } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';
import { backUp, BLIND_TO_RESTORES } from './support/restore.js';

const { namespace } = useRunner('restore', BLIND_TO_RESTORES);

/** The release outlives its HelmChart, as it does when only the HelmChart is lost. */
const ORPHANED = { deletionPolicy: 'Orphan', wait: false };

test.concurrent(
  'a restored status is verified by one Job, which makes no revision if the release is right',
  async () => {
    const lost = await namespace.installChart('right', ORPHANED);
    const backup = await backUp(lost);
    await lost.delete();

    const chart = await backup.restore();

    expect((await rests(chart, backup.status)).reason).toBe('Deployed');
    await chart.settled();
    // The first is the install.
    expect(await chart.jobs()).toHaveLength(2);
    expect(await chart.revisions()).toEqual(['deployed']);
  },
);

test.concurrent('a HelmChart that is restored with its status installs a release that is missing', async () => {
  const lost = await namespace.installChart('missing', { ...ORPHANED, set: { colour: 'red' } });
  const backup = await backUp(lost);
  await lost.delete();
  await namespace.helm('uninstall', 'missing');

  const chart = await backup.restore();

  expect((await rests(chart, backup.status)).reason).toBe('Deployed');
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(await chart.values()).toMatchObject({ colour: 'red' });
});

/** Backs a HelmChart up, adds a claim to its release, and loses the HelmChart. */
async function lostAfterAddingClaim(name) {
  const spec = { ...ORPHANED, ...holding(configMap(name, { state: 'older' })) };
  const lost = await namespace.installChart(name, spec);
  const backup = await backUp(lost);
  await edit(lost, holding(configMap(name, { state: 'newer' }), claim(name)));
  await lost.delete();
  return { spec, backup, data: await remember(namespace, `pvc/${name}`) };
}

test.concurrent('a restore with status waits for approval before it takes a claim from a newer release', async () => {
  const { backup, data } = await lostAfterAddingClaim('newer');

  const chart = await backup.restore();

  const status = await rests(chart, backup.status);
  await data.expectKept();
  expectHeldFor(status, 'PersistentVolumeClaim newer');

  await approve(chart, status.plan);
  expect(await live(chart)).toEqual({ state: 'older' });
  await data.expectDeleted();
});

test.concurrent(
  'a restore without status waits for approval before it takes a claim from a newer release',
  async () => {
    const { spec, data } = await lostAfterAddingClaim('bare');

    const status = await rests(await namespace.applyChart('bare', spec));

    await data.expectKept();
    expectHeldFor(status, 'PersistentVolumeClaim bare');
  },
);

/** Leaves a release at 1.0.0 with no HelmChart, and publishes 1.1.0. Returns a spec for `1.x`. */
async function orphanBeforeNewerVersion(name, changes = {}) {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const spec = { ...repository.range, ...ORPHANED };
  await (await namespace.installChart(name, { ...spec, ...changes })).delete();
  await repository.publish('1.1.0');
  return spec;
}

test.concurrent('a range that is restored without status, and with another value, keeps its version', async () => {
  const spec = await orphanBeforeNewerVersion('ranged');

  const chart = await namespace.installChart('ranged', { ...spec, set: { colour: 'red' } });

  expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'red' });
});

test.concurrent.each([
  ['the same range', 'same', '1.x', '1.0.0'],
  ['an exact version', 'exact', '1.0.0', '1.1.0'],
])('for an orphaned release of %s, the approved version is the one deployed', async (_, name, version, planned) => {
  const spec = await orphanBeforeNewerVersion(name, { version });
  const chart = await namespace.applyChart(name, { ...spec, test: true, approval: 'Manual' });
  const plan = await planOf(chart);

  const { release } = await approve(chart, plan);

  expect((await live(chart)).version).toBe(plan.chartVersion);
  expect([plan.chartVersion, release.chartVersion]).toEqual([planned, planned]);
});
