/** The wait for a rollout: what it counts as healthy, what it says meanwhile, and how a newer change ends it. */
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { edit, rests } from '../support/attempts.js';
import { having, secret } from '../support/data.js';
import { startGate } from '../support/gate.js';
import { condition, trueConditions } from '../support/helm-chart.js';
import { BOTH_HELMS } from '../support/helms.js';
import { usePlugin } from '../support/plugin.js';
import { revisionsOf } from '../support/releases.js';
import { remember } from '../support/survival.js';
import { claim, configMap, gatedHook, holding, hook } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { defineWidgets } from '../support/widgets.js';
import { closed, job, NO_IMAGE, openPod, podOf, running, saysMeanwhile, workload } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('rollout');
const { start } = usePlugin(namespace);

const ONCE = { backOffLimit: 0 };
const broken = (name: string, spec = {}) => workload('Deployment', name, { container: NO_IMAGE, spec });
const exists = (kind: string, name: string) => namespace.get(kind, name).then(Boolean, () => false);
const eventsOf = ({ name }) =>
  namespace.events.seen.filter(
    ({ involvedObject }) => involvedObject.kind === 'HelmChart' && involvedObject.name === name,
  );

/** An account that may do anything with these resources in the namespace, and nothing else. */
async function accountFor(name: string, resources: string[], verbs = ['*']) {
  const rules = [
    { apiGroups: [''], resources: ['secrets'], verbs: ['*'] },
    { apiGroups: ['', 'apps'], resources, verbs },
  ];
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name }];
  await namespace.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
  await namespace.apply({ apiVersion, kind: 'Role', metadata, rules });
  const subjects = [{ kind: 'ServiceAccount', name }];
  await namespace.apply({ apiVersion, kind: 'RoleBinding', metadata, roleRef: { kind: 'Role', name }, subjects });
  return { serviceAccountName: name };
}

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, a Deployment that may lose its one pod is not Ready without one, and is rolled back',
  async (v, jobImage) => {
    const name = `no-pod-${v}`;
    const chart = await namespace.installChart(name, { ...holding(), jobImage, failurePolicy: 'rollback' });
    const strategy = { rollingUpdate: { maxUnavailable: 1 } };
    const fleeting = job(name, '', { ttlSecondsAfterFinished: 0 });

    const status = await edit(chart, holding(broken(name, { strategy, progressDeadlineSeconds: 3 }), fleeting));

    expect(status.reason).toBe('WorkloadNotReady');
    expect(status.message).toMatch(
      /has failed: Deployment no-pod-\d: its rollout has passed its deadline.*Rolled back/s,
    );
    expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
  },
);

test.concurrent.each(BOTH_HELMS)(
  'under Helm %i, the hooks that follow wait for the pods, and status says for what',
  async (v, jobImage) => {
    const name = `held-${v}`;
    const after = { ...configMap(name), metadata: { name, annotations: { 'helm.sh/hook': 'post-install' } } };
    const chart = await namespace.applyChart(name, { ...holding(closed(name), after), jobImage });

    const { jobName } = await saysMeanwhile(chart, /Waiting: Deployment held-\d: 0 of 1 pods are available/);
    expect([await chart.revisions(), await exists('configmap', name)]).toEqual([['pending-install'], false]);
    await openPod(namespace, name);
    await chart.ready();

    expect(await exists('configmap', name)).toBe(true);
    expect(await namespace.jobLog(jobName)).toMatch(
      new RegExp(`Installing verbatim \\S+:\n  add Deployment ${name}\n.*^Deployment ${name}: it is healthy`, 'ms'),
    );
  },
);

test.concurrent(
  'a Job that fails is a failure at once, also if it has deleted itself, and a retry runs it again',
  async () => {
    const failing = (spec) => holding(job('failing', 'console.log("no such " + "table"); process.exit(4)', spec));
    const chart = await namespace.applyChart('failing', { ...failing({ ttlSecondsAfterFinished: 0 }), ...ONCE });
    expect(await rests(chart)).toMatchObject({
      reason: 'WorkloadNotReady',
      message: expect.stringContaining('Job failing: it has failed'),
    });

    const { jobName, message } = await edit(chart, failing({}));
    expect(message).toContain('exited with code 4');
    expect(await namespace.jobLog(jobName)).toMatch(/^failing-\w+\/main \| no such table$/m);
    const { uid } = (await namespace.get('job', 'failing')).metadata;

    expect((await edit(chart, { set: { again: true } })).reason).toBe('WorkloadNotReady');
    expect((await namespace.get('job', 'failing')).metadata.uid).not.toBe(uid);
    expect((await edit(chart, { waitForJobs: false })).reason).toBe('Deployed');
  },
);

test.concurrent(
  'a crash is named while the wait goes on, its log is shown without secrets, and a fix ends the wait',
  async () => {
    await applySecret(namespace, 'given', { 'values.yaml': 'token: from-the-values' });
    const script = 'console.log("lost " + process.env.password + " and from-the-" + "values"); process.exit(3)';
    const container = { ...running(script), envFrom: [{ secretRef: { name: 'crash' } }] };
    const holds = (more) => holding(secret('crash', 'made-by-the-chart'), workload('Deployment', 'crash', more));
    const spec = { ...holds({}), valuesSecrets: [{ name: 'given' }], failurePolicy: 'rollback' };
    const chart = await namespace.installChart('crash', spec);

    await chart.apply(holds({ container }));
    const { jobName } = await saysMeanwhile(chart, /Deployment crash: .* container main .*exited with code 3/);
    await start('wait', 'crash').prints('exited with code 3');
    await eventually(async () => {
      const log = await namespace.jobLog(jobName);
      expect(log).toMatch(/^crash-\S+\/main \| lost \[redacted\] and \[redacted\]$/m);
      expect(log).toMatch(/^Warning BackOff on Pod crash-/m);
    });
    await chart.apply(holds({ text: 'fixed' }));
    const { history } = await chart.ready();

    expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
    expect(history.map(({ result }) => result)).toEqual(['Succeeded', 'Cancelled', 'Succeeded']);
    await chart.event('Superseded');
    expect(eventsOf(chart).filter(({ type }) => type === 'Warning')).toEqual([]);
  },
);

test.concurrent('a rollback and a deletion end a wait too, and a change that is held does not', async () => {
  const chart = await namespace.installChart('ended', holding(configMap('ended')));
  await chart.apply(holding(broken('ended')));
  await saysMeanwhile(chart, /ErrImageNeverPull/);
  await chart.annotate('helm.kubedex.com/rollback', '1');
  await chart.reaches('RolledBack');
  expect([await chart.revisions(), await exists('deployment', 'ended')]).toEqual([
    ['superseded', 'failed', 'deployed'],
    false,
  ]);

  await chart.apply(holding(closed('ended')));
  await saysMeanwhile(chart, /Waiting/);
  await chart.annotate('helm.kubedex.com/hold', 'frozen');
  await chart.apply(holding(broken('ended')));
  await saysMeanwhile(chart, /Waiting/);
  await openPod(namespace, 'ended');
  expect((await chart.reaches('Held')).release.revision).toBe(4);

  await chart.annotate('helm.kubedex.com/hold', null);
  await saysMeanwhile(chart, /ErrImageNeverPull/);
  await chart.delete();
  expect(await revisionsOf(namespace, 'ended')).toEqual([]);
});

test.concurrent('an edit does not interrupt a hook, whose log is shown although the hook is deleted', async () => {
  const gate = await startGate();
  const talking = hook('talks', 'pre-install', 'console.log("migrated " + 42)');
  talking.metadata.annotations['helm.sh/hook-delete-policy'] = 'hook-succeeded';
  const chart = await namespace.applyChart(
    'hooked',
    holding(talking, gatedHook('hooked', 'pre-install', gate), closed('hooked')),
  );
  await gate.reached();
  const { jobName } = await chart.reaches('JobRunning');

  await chart.apply(holding(configMap('hooked')));
  await eventually(async () => {
    const [{ metadata }] = await namespace.list('pods', `--selector=job-name=${jobName}`);
    expect(metadata.annotations['helm.kubedex.com/superseded']).toBe('true');
  });
  gate.open();
  await chart.ready();

  const log = await namespace.jobLog(jobName);
  expect(log).toMatch(/^talks-hook\/main \| migrated 42$.*^Deployment hooked: .*A newer change is waiting/ms);
  expect((await namespace.get('pod', 'hooked-hook')).status.containerStatuses[0].state.terminated.exitCode).toBe(0);
});

test.concurrent('the pod of a template that a StatefulSet has given up is replaced', async () => {
  const set = (more) => holding(workload('StatefulSet', 'stuck', more));
  const chart = await namespace.applyChart('stuck', set({ container: NO_IMAGE }));
  await saysMeanwhile(chart, /ErrImageNeverPull/);
  expect((await edit(chart, set({}))).reason).toBe('Deployed');

  await edit(chart, { ...set({ container: NO_IMAGE }), wait: false });
  const status = await chart.until('have no pod', (each) => /no pod/.test(condition(each, 'Healthy').message));
  expect(condition(status, 'Healthy').status).toBe('Unknown');
  await eventually(async () => expect((await podOf(namespace, 'stuck')).spec.containers[0]).toMatchObject(NO_IMAGE));
  await edit(chart, set({}));
  await chart.until('be healthy', (each) => condition(each, 'Healthy').reason === 'WorkloadsAvailable');
});

test.concurrent('an object that is rightly idle until something uses it does not hold the rollout', async () => {
  const late = { provisioner: 'example.test/none', volumeBindingMode: 'WaitForFirstConsumer' };
  await namespace.applyOwned({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: namespace.name },
    ...late,
  });
  const idle = (name: string) => ({ ...claim(name), spec: { ...claim(name).spec, storageClassName: namespace.name } });
  const paused = workload('Deployment', 'idle', { spec: { paused: true } });
  const confined = await accountFor('confined', ['persistentvolumeclaims', 'events']);

  await Promise.all([
    namespace.installChart('idle', holding(idle('idle'), paused, job('idle', '', { suspend: true }))),
    namespace.installChart('confined', { ...holding(idle('confined')), ...confined }),
  ]);
  const unbound = await namespace.applyChart('unbound', { ...holding(claim('unbound')), ...ONCE, timeout: 1 });
  expect((await rests(unbound)).message).toContain('PersistentVolumeClaim unbound: it is Pending');
});

test.concurrent(
  'with wait: false, an object that was being deleted has to exist before the chart is Ready',
  async () => {
    const going = configMap('', {}, { metadata: { name: 'going', finalizers: ['example.test/held'] } });
    await namespace.apply(claim('going'));
    const chart = await namespace.installChart('going', { ...having(going, claim('going')), takeOwnership: true });
    await namespace.patch('pvc/going', { metadata: { finalizers: ['example.test/held'] } });
    const old = await remember(namespace, 'configmap/going', 'pvc/going');
    await namespace.kubectl('delete', 'pvc/going', '--wait=false');
    await edit(chart, having());

    await chart.apply(having(going, claim('going')));
    await saysMeanwhile(chart, /going: it is being deleted, and is held by example.test\/held/);
    await old.expectDeleted();
    for (const object of ['configmap/going', 'pvc/going'])
      await namespace.patch(object, { metadata: { finalizers: null } });
    await chart.ready();

    await remember(namespace, 'configmap/going', 'pvc/going');
    await namespace.patch('configmap/going', { metadata: { finalizers: null } });
  },
);

test.concurrent('healthCheckExprs say when a custom resource is healthy, and when it has failed', async () => {
  const { widget } = await defineWidgets(namespace, 'ruled');
  const { apiVersion, kind } = widget('v1');
  const rule = { apiVersion, kind, current: 'status.up >= spec.size', failed: 'status.?broken.orValue(false)' };
  const report = (status) => namespace.patch(`widget.${apiVersion.split('/')[0]}/ruled`, { status });
  const sized = (size: number) => holding(widget('v1', { spec: { size } }));
  const chart = await namespace.applyChart('ruled', { ...sized(2), healthCheckExprs: [rule], ...ONCE });

  await saysMeanwhile(chart, /Widget ruled: in healthCheckExprs, failed cannot be evaluated: .*status/);
  await report({ up: 2 });
  await chart.ready();

  await chart.apply(sized(3));
  await saysMeanwhile(chart, /current is false/);
  await report({ broken: true });
  expect((await chart.reaches('WorkloadNotReady')).message).toContain('failed is true');

  await chart.apply({ healthCheckExprs: [{ ...rule, current: 'status.up >=' }] });
  const status = await chart.reaches('InvalidSpec');
  expect([status.message, trueConditions(status)]).toEqual([
    expect.stringContaining('spec.healthCheckExprs[0].current: does not compile'),
    ['Failed', 'Stalled'],
  ]);
});

test.concurrent(
  'an account that may not read pods, nor watch anything, gets the same result in plainer words',
  async () => {
    const account = await accountFor('blind', ['deployments'], ['get', 'create', 'patch']);
    const chart = await namespace.installChart('blind', {
      ...holding(workload('Deployment', 'blind')),
      ...account,
      ...ONCE,
    });

    const { reason, message } = await edit(chart, { ...holding(broken('blind')), timeout: 3 });

    expect([reason, message]).toEqual([
      'WorkloadNotReady',
      expect.stringContaining('of 3 seconds: Deployment blind: '),
    ]);
    expect(message).not.toContain('ErrImageNeverPull');
  },
);
