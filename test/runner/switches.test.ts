import { expect, test } from '@jest/globals';
import { applyOnce, deployed } from '../support/access.js';
import { checkAndFollow, CHECKED, checkOnce, edit, makeCheckDue, rollBack } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { inState, stalls } from '../support/every-state.js';
import { condition } from '../support/helm-chart.js';
import { publishChart } from '../support/own-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { approve, planOf } from '../support/plans.js';
import { remember } from '../support/survival.js';
import { claim, configMap, hook, refused } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('switches');

const EVENTS = ['install', 'upgrade', 'rollback', 'delete'].map((step) => `pre-${step}`).join();
const refusedHook = { ...refused('hook'), metadata: { name: 'hook', annotations: { 'helm.sh/hook': EVENTS } } };

test.concurrent('rollbackAndRetry returns to the good revision after each try of an approved plan', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const chart = await namespace.installChart('again', { ...repository.followed, failurePolicy: 'rollbackAndRetry' });
  await chart.apply({ approval: 'Manual', backOffLimit: 1 });
  await chart.ready();

  await repository.publish('1.1.0', refused('again'));
  await chart.annotate('helm.kubedex.com/approve', (await checkAndFollow(chart)).plan.id);
  expect((await stalls(chart)).message).toContain('backOffLimit (1) is used up');
  expect(await chart.revisions()).toEqual(
    ['superseded', 'failed', 'superseded', 'failed', 'deployed'].map((each, at) =>
      at % 2 ? expect.stringMatching(/failed|superseded/) : each,
    ),
  );
  expect(await live(chart)).toMatchObject({ version: '1.0.0' });

  await repository.publish('1.2.0');
  await makeCheckDue(chart);
  const { plan } = await chart.until('plan 1.2.0', ({ plan }) => plan?.chartVersion === '1.2.0');
  await approve(chart, plan);
  expect(await live(chart)).toMatchObject({ version: '1.2.0' });
});

test.concurrent(
  'cleanupOnFail deletes what the failed upgrade has created, but no claim and nothing that it adopted',
  async () => {
    const chart = await applyOnce(namespace, 'clean', {
      ...inState('clean', 'good'),
      wait: false,
      cleanupOnFail: true,
      takeOwnership: true,
    });
    await namespace.apply(configMap('adopted'));
    await deployed(chart);
    const older = await remember(namespace, 'configmap/clean', 'configmap/adopted');

    const failing = { ...refusedHook, metadata: { name: 'late', annotations: { 'helm.sh/hook': 'post-upgrade' } } };
    const { reason } = await edit(
      chart,
      inState('clean', 'bad', configMap('fresh'), configMap('adopted'), claim('fresh'), failing),
    );

    expect(reason).toBe('HookFailed');
    await older.expectKept();
    expect((await namespace.get('pvc', 'fresh')).metadata.deletionTimestamp).toBeUndefined();
    await expect(namespace.get('configmap', 'fresh')).rejects.toThrow('NotFound');
  },
);

test.concurrent.each([
  ['Helm 4', 'four', undefined],
  ['Helm 3', 'three', IMAGES.jobWithHelm3],
])("with %s, Helm's switches hold through a plan, a check, a rollback and an uninstall", async (_, name, jobImage) => {
  const { directory, range } = await ownRepository();
  const { spec: pod } = hook(name, '', 'setTimeout(() => {}, 1500)');
  const files = {
    'values.schema.json': JSON.stringify({ required: ['absent'] }),
    'templates/map.yaml': configMap(name, { colour: '{{ .Values.colour }}' }),
    'templates/hook.yaml': refusedHook,
    'templates/job.yaml': `{{ if .Release.IsInstall }}\n${JSON.stringify({ apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { template: { spec: pod } } })}\n{{ end }}`,
  };
  await publishChart(files, '1.0.0', directory);
  const switches = {
    disableHooks: true,
    skipSchemaValidation: true,
    waitForJobs: true,
    forceReplace: true,
    cleanupOnFail: true,
  };
  const checked = { ...CHECKED, driftPolicy: 'Detect' };
  const chart = await applyOnce(namespace, name, {
    ...range,
    ...switches,
    ...checked,
    wait: true,
    set: { colour: 'red' },
    jobImage,
  });
  await deployed(chart);
  expect((await namespace.get('job', name)).status.succeeded).toBe(1);

  await namespace.patch(`configmap/${name}`, { data: { extra: 'by hand' } });
  await edit(chart, { set: { colour: 'green' } });
  expect((await namespace.get('configmap', name)).data).toEqual({ colour: 'green' });

  await chart.apply({ set: { colour: 'blue' }, approval: 'Manual' });
  const plan = await planOf(chart);
  expect([plan.changes, plan.log.includes('hook')]).toEqual([
    [{ action: 'Change', object: `ConfigMap ${name}` }],
    false,
  ]);
  await approve(chart, plan);
  expect(condition(await checkOnce(chart), 'Drifted').reason).toBe('NoDrift');
  expect((await rollBack(chart, 2)).reason).toBe('RolledBack');
  await chart.delete();
});
