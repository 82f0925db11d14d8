/** Users build job images on a released runner, and do not upgrade them and the controller at the same moment. */
import { beforeAll, describe, expect, test } from '@jest/globals';
import { deployed } from '../support/access.js';
import { CHECKED, checkOnce, makeCheckDue, rollBack, warning } from '../support/attempts.js';
import { cleanUp } from '../support/cleanup.js';
import { Controller } from '../support/controller.js';
import { IMAGES } from '../support/environment.js';
import { stalls } from '../support/every-state.js';
import { condition } from '../support/helm-chart.js';
import { ownRepository } from '../support/own-repository.js';
import { approve, expectHeldFor } from '../support/plans.js';
import { imageValue, installReleasedController } from '../support/released-controller.js';
import { loadReleased, RELEASED_BUILD_TIMEOUT_MS, RELEASED_FORMATS } from '../support/released.js';
import { expectUninstalled } from '../support/releases.js';
import { useNamespace } from '../support/sandbox.js';
import { remember } from '../support/survival.js';
import { claim, configMap, holding } from '../support/verbatim.js';

const imagesOf = async (chart) =>
  new Set((await chart.jobs()).map(({ spec }) => spec.template.spec.containers[0].image));

const isAt = (version) => (status) => status.status === 'Succeeded' && status.release.chartVersion === version;

const succeeded = ({ result }) => result === 'Succeeded';

/** Installs 1.0.0 of a followed range, which has a claim. */
async function withClaim(namespace, spec = {}) {
  const repository = await ownRepository();
  await repository.publish('1.0.0', claim('range'));
  const chart = await namespace.installChart('range', { ...repository.followed, ...spec });
  return { repository, chart, data: await remember(namespace, 'pvc/range') };
}

/** Installs, edits, plans and approves, checks, rolls back and deletes, all in this job image. */
async function runEveryAction(namespace, image) {
  const chart = await namespace.installChart('life', { ...CHECKED, driftPolicy: 'Detect', set: { colour: 'red' } });
  await chart.apply({ set: { colour: 'green' } });
  expect(await deployed(chart)).toMatchObject({ revision: 2, chartVersion: '0.1.0' });

  await chart.apply({ set: { colour: 'yellow' }, approval: 'Manual' });
  const { plan } = await chart.reaches('AwaitingApproval');
  expect(plan.changes).toEqual([{ action: 'Change', object: 'ConfigMap life' }]);
  expect(await chart.values()).toMatchObject({ colour: 'green' });
  await approve(chart, plan);
  expect(await chart.values()).toMatchObject({ colour: 'yellow' });

  await namespace.kubectl('delete', 'configmap/life');
  const checked = await checkOnce(chart);
  expect(condition(checked, 'Drifted')).toMatchObject({ status: 'True', message: 'ConfigMap life: deleted' });

  expect((await rollBack(chart, 1)).reason).toBe('RolledBack');
  expect(await chart.values()).toMatchObject({ colour: 'red' });
  expect(await chart.revisions()).toEqual(['superseded', 'superseded', 'superseded', 'deployed']);

  await chart.delete();
  await expectUninstalled(namespace, 'life');
  expect(await imagesOf(chart)).toEqual(new Set([image]));
}

describe.each(RELEASED_FORMATS)('format %i', (format) => {
  const [oldRunner, oldController] = [useNamespace('old-runner'), useNamespace('old-controller')];
  for (const namespace of [oldRunner, oldController]) cleanUp(() => new Controller(namespace, {}).uninstall());
  let released;

  beforeAll(async () => {
    released = await loadReleased(format);
    await Promise.all([
      new Controller(oldRunner, { jobImage: imageValue(released.images.job) }).install(),
      installReleasedController(oldController, released, { jobImage: imageValue(IMAGES.job) }),
    ]);
  }, RELEASED_BUILD_TIMEOUT_MS);

  test.concurrent('its job image does every kind of Job for the new controller', () =>
    runEveryAction(oldRunner, released.images.job),
  );

  test.concurrent('its controller gets every kind of Job done by the new job image', () =>
    runEveryAction(oldController, IMAGES.job),
  );

  test.concurrent('its job image follows a range, with a warning, until a version would delete a claim', async () => {
    const { repository, chart, data } = await withClaim(oldRunner);

    await repository.publish('1.1.0', claim('range'));
    await makeCheckDue(chart);
    const followed = await chart.until('follow the range', isAt('1.1.0'));
    expect(followed.history.filter(succeeded).map(({ action }) => action)).toEqual(['Apply', 'Plan', 'Apply']);
    await warning(chart, 'OldRunner');

    await repository.publish('1.2.0');
    await makeCheckDue(chart);
    const held = await chart.until('act on 1.2.0', (each) => each.status === 'AwaitingApproval' || isAt('1.2.0')(each));
    expectHeldFor(held, 'PersistentVolumeClaim range');
    await data.expectKept();
    expect(await chart.revisions()).toEqual(['superseded', 'deployed']);

    expect((await approve(chart, held.plan)).release.chartVersion).toBe('1.2.0');
    await data.expectDeleted();
  });

  test.concurrent('its job image refuses an upgrade that must keep a live field, and changes nothing', async () => {
    const chart = await oldRunner.installChart('kept', holding(configMap('kept', { free: 'chart', state: 'old' })));
    await oldRunner.kubectl('patch', 'configmap/kept', '--type=merge', '--patch={"data":{"free":"by hand"}}');

    await chart.apply({
      ...holding(configMap('kept', { free: 'chart', state: 'new' })),
      driftIgnore: [{ kind: 'ConfigMap', name: 'kept', paths: ['/data/free'], keepOnUpgrade: true }],
    });

    expect((await stalls(chart)).reason).toBe('Unsupported');
    expect((await oldRunner.get('configmap', 'kept')).data).toEqual({ free: 'by hand', state: 'old' });
    expect(await chart.revisions()).toEqual(['deployed']);
  });

  test.concurrent('its job image refuses a field that it would skip, and changes nothing', async () => {
    const chart = await oldRunner.applyChart('patched', { commonMetadata: { labels: { team: 'web' } } });

    expect(await stalls(chart)).toMatchObject({
      reason: 'Unsupported',
      message: expect.stringContaining('postRenderers'),
    });
    await expectUninstalled(oldRunner, 'patched');
  });

  test.concurrent('its controller cannot make the new job image delete a claim by following a range', async () => {
    const { repository, chart, data } = await withClaim(oldController, { backOffLimit: 0 });

    await repository.publish('1.1.0');
    await makeCheckDue(chart);
    await chart.until(
      'try the upgrade',
      ({ history }) => history.filter(({ action }) => action === 'Apply').length > 1,
    );

    await data.expectKept();
  });
});
