import { expect, test } from '@jest/globals';
import { IMAGES } from '../support/environment.js';
import { condition, RUN_ANNOTATION, trueConditions } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { claim, configMap, deployment, holding, hook, refused, uidOf } from '../support/verbatim.js';
import { defineWidgets } from '../support/widgets.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('policy');

async function stalled(chart, { isRetriedSlowly = false } = {}) {
  const status = await chart.until('stall', (status) => trueConditions(status).includes('Stalled'));
  expect(!!status.nextRetryAt).toBe(isRetriedSlowly);
  const { reason, message } = condition(status, 'Ready');
  return { ...status, reason, message };
}

async function helmOperations(name: string) {
  const object = JSON.parse(await namespace.kubectl('get', name, '--show-managed-fields', '--output=json'));
  return object.metadata.managedFields.filter(({ manager }) => manager === 'helm').map(({ operation }) => operation);
}

test.concurrent('a crash-looping pod is named, with its exit code', async () => {
  const crashing = deployment('crash', { script: 'process.exit(3)' });
  const chart = await namespace.applyChart('crash', { ...holding(crashing), timeout: 5 });

  // On a slow machine the pod may not have run by the first timeout.
  const status = await chart.until('name the exit code', (status) =>
    /not healthy within.*exited with code 3/.test(condition(status, 'Ready').message),
  );
  expect(condition(status, 'Ready')).toMatchObject({
    reason: 'WorkloadNotReady',
    message: expect.stringMatching(/Deployment crash: 0 of 1 pods are available: pod crash-\S+, container main/),
  });
  await chart.apply({ ignore: true });
  await namespace.kubectl('delete', 'deployment/crash');
});

test.concurrent.each(BOTH_HELMS)(
  'a hook that fails under Helm %i is named, with its last lines',
  async (v, jobImage) => {
    const name = `hook-${v}`;
    const failing = hook(name, 'pre-install', 'console.log("no such " + "table"); process.exit(7)');
    const chart = await namespace.applyChart(name, { ...holding(failing), jobImage, failurePolicy: 'abort' });

    const { reason, message } = await stalled(chart);
    expect(reason).toBe('HookFailed');
    expect(message).toMatch(new RegExp(`Hook Pod ${namespace.name}/${name}-hook: .*code 7.*no such table`, 's'));
    expect(message).toContain('failurePolicy is abort');
    expect(await chart.revisions()).toEqual(['failed']);
  },
);

test.concurrent('a custom resource that is never ready is named, and the legacy wait gets past it', async () => {
  const { widget } = await defineWidgets(namespace, 'idle');
  const idle = widget('v1', { status: { conditions: [{ type: 'Ready', status: 'False', reason: 'ScaledToZero' }] } });
  const chart = await namespace.applyChart('idle', { ...holding(idle), timeout: 3 });

  expect(condition(await chart.reaches('WorkloadNotReady'), 'Ready').message).toMatch(
    /Widget idle: it is not Ready \(ScaledToZero\).*healthCheckExprs/s,
  );

  await chart.apply({ waitStrategy: 'legacy', timeout: undefined });
  await chart.ready();
});

test.concurrent.each(BOTH_HELMS)(
  'a change of an immutable field under Helm %i writes nothing, and reverting heals it',
  async (v, jobImage) => {
    const name = `immutable-${v}`;
    const original = holding(claim(name), deployment(name));
    const chart = await namespace.installChart(name, { ...original, jobImage, wait: false });
    const uid = await uidOf(namespace, 'pvc', name);

    await chart.apply(holding(claim(name), deployment(name, { app: 'renamed' })));
    expect((await chart.reaches('AwaitingApproval')).message).toContain('spec.selector');

    await chart.apply(original);
    await chart.ready();
    expect(await chart.revisions()).toEqual(['deployed']);
    expect(await uidOf(namespace, 'pvc', name)).toBe(uid);
  },
);

test.concurrent('a first install is retried up to backOffLimit, and once fixed deletes nothing', async () => {
  const spec = { ...holding(claim('first'), refused('first')), wait: false, backOffLimit: 1, maxHistory: 2 };
  const chart = await namespace.applyChart('first', spec);

  expect(await stalled(chart)).toMatchObject({ failures: 2, message: expect.stringContaining('backOffLimit (1)') });
  expect(await chart.jobs()).toHaveLength(2);
  const uid = await uidOf(namespace, 'pvc', 'first');

  await chart.apply(holding(claim('first')));
  expect((await chart.ready()).release.revision).toBe(3);
  expect(await uidOf(namespace, 'pvc', 'first')).toBe(uid);
  // maxHistory has dropped the first.
  expect(await chart.revisions()).toHaveLength(2);
});

test.concurrent.each(BOTH_HELMS)(
  'rollback under Helm %i returns to the deployed revision and stays there',
  async (v, jobImage) => {
    const name = `rollback-${v}`;
    const good = holding(configMap(name, { state: 'good' }));
    const chart = await namespace.installChart(name, { ...good, jobImage, failurePolicy: 'rollback' });

    await chart.apply(holding(configMap(name, { state: 'bad' }), refused(name)));
    expect(await stalled(chart)).toMatchObject({
      message: expect.stringMatching(/not a key.*Rolled back to revision 1/s),
      release: { revision: 3 },
    });
    expect((await namespace.get('configmap', name)).data).toEqual({ state: 'good' });

    await chart.apply(good);
    await chart.ready();
    expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
    expect(await chart.jobs()).toHaveLength(3);
  },
);

test.concurrent('reinstall replaces a release whose upgrade failed, but not one that was never touched', async () => {
  const sealed = (state: string) => holding(configMap('reinstall', { state }, { immutable: true }));
  const chart = await namespace.installChart('reinstall', { ...sealed('old'), failurePolicy: 'reinstall' });
  const uid = await uidOf(namespace, 'configmap', 'reinstall');

  await chart.apply({ version: '9.9.9' });
  await chart.reaches('ChartNotFound');
  expect(await uidOf(namespace, 'configmap', 'reinstall')).toBe(uid);

  await chart.apply({ ...sealed('new'), version: undefined });
  expect((await chart.ready()).release.revision).toBe(1);
  expect((await namespace.get('configmap', 'reinstall')).data).toEqual({ state: 'new' });
  expect((await chart.event('Reinstalling')).message).toContain('immutable');
});

test.concurrent(
  'after kubectl scale, forceConflicts: false names the field, and the default takes it back',
  async () => {
    const chart = await namespace.installChart('scaled', { chart: 'hello', set: { replicas: 0 } });
    await namespace.kubectl('scale', 'deployment/scaled', '--replicas=1');

    await chart.apply({ set: { replicas: 0, message: 'second' }, forceConflicts: false });
    expect(await stalled(chart, { isRetriedSlowly: true })).toMatchObject({
      reason: 'FieldConflict',
      message: expect.stringMatching(/"kubectl".*\.spec\.replicas/s),
    });

    await chart.apply({ forceConflicts: undefined });
    await chart.ready();
    expect((await namespace.get('deployment', 'scaled')).spec.replicas).toBe(0);
  },
);

test.concurrent("Helm 3's release upgrades after kubectl scale, and stays client-side until told", async () => {
  const spec = { chart: 'hello', set: { replicas: 0 }, jobImage: IMAGES.jobWithHelm3, serverSide: true };
  const chart = await namespace.installChart('migrant', spec);
  expect((await chart.event('Unsupported')).message).toContain('serverSide has no effect');
  await namespace.kubectl('scale', 'deployment/migrant', '--replicas=1');

  await chart.apply({ set: { replicas: 0, message: 'second' }, jobImage: undefined, serverSide: undefined });
  await chart.ready();
  expect((await namespace.get('deployment', 'migrant')).spec.replicas).toBe(0);
  expect(await helmOperations('deployment/migrant')).toEqual(['Update']);

  await chart.apply({ set: { replicas: 0, message: 'third' }, serverSide: true });
  await chart.ready();
  expect(await helmOperations('deployment/migrant')).toEqual(['Apply']);
});

test.concurrent('serverSide: false installs client-side', async () => {
  await namespace.installChart('client-side', { serverSide: false });
  expect(await helmOperations('configmap/client-side')).toEqual(['Update']);
});

test.concurrent('the run annotation starts the retries afresh', async () => {
  const chart = await namespace.applyChart('afresh', { chart: 'misspelt' });
  const first = await chart.reaches('ChartNotFound');

  await chart.annotate(RUN_ANNOTATION, 'now');

  // A retry that had waited its turn would count as a further failure.
  await chart.until(
    'fail for the first time again',
    ({ jobName, failures, nextRetryAt }) => jobName !== first.jobName && failures === 1 && !!nextRetryAt,
  );
  await chart.apply({ ignore: true });
});
