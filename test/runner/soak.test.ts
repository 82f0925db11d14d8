import { expect, test } from '@jest/globals';
import { edit, rests } from '../support/attempts.js';
import { startGate } from '../support/gate.js';
import { condition } from '../support/helm-chart.js';
import { revisionsOf } from '../support/releases.js';
import { holding } from '../support/verbatim.js';
import { closed, NO_IMAGE, openPod, running, saysMeanwhile, workload } from '../support/workloads.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('soak', { maxConcurrentJobs: 1 });

const isGood = async (name: string, revision: number) =>
  (await namespace.get('secret', `sh.helm.release.v1.${name}.v${revision}`)).metadata.labels[
    'helm.kubedex.com/good'
  ] === String(revision);

test.concurrent(
  'a soak holds no slot, dependents wait for it, scaling does not fail it, and an edit ends it',
  async () => {
    const chart = await namespace.applyChart('soaking', { ...holding(workload('Deployment', 'soaking')), soak: '1h' });
    const dependent = await namespace.applyChart('dependent', { dependsOn: [{ name: 'soaking' }] });
    await saysMeanwhile(chart, /Soaking: The rollout has to stay healthy until/);

    await namespace.kubectl('scale', 'deployment/soaking', '--replicas=2');
    await namespace.installChart('bystander');
    await namespace.kubectl('rollout', 'status', 'deployment/soaking');
    await saysMeanwhile(chart, /Soaking/);
    await dependent.reaches('DependencyNotReady');
    expect([await chart.revisions(), await isGood('soaking', 1)]).toEqual([['deployed'], false]);

    await chart.apply({ soak: 1 });
    const { history } = await chart.ready();
    expect([await chart.revisions(), await isGood('soaking', 1)]).toEqual([['deployed'], true]);
    expect(history.map(({ result }) => result)).toEqual(['Succeeded', 'Cancelled']);
    await dependent.ready();
  },
);

test.concurrent('a restart during the soak is a failure, and the policy rolls back', async () => {
  const gate = await startGate();
  const { url } = JSON.parse(gate.spec.valuesContent).gate;
  const script = `http.get('${url}', () => (console.log('out of ' + 'luck'), process.exit(9)))`;
  const container = { ...running(script), readinessProbe: undefined };
  const chart = await namespace.installChart('later', { ...holding(), failurePolicy: 'rollback' });
  await chart.apply({ ...holding(workload('Deployment', 'later', { container })), soak: '1h' });
  await saysMeanwhile(chart, /Soaking/);

  gate.open();
  const { reason, message, jobName } = await rests(chart);

  expect([reason, message]).toEqual([
    'WorkloadNotReady',
    expect.stringMatching(/did not stay healthy: Deployment later: .*Rolled back to revision 1/s),
  ]);
  expect(await namespace.jobLog(jobName)).toContain('/main | out of luck');
  expect(await Promise.all([2, 3].map((revision) => isGood('later', revision)))).toEqual([false, true]);
});

test.concurrent('a soak whose Job is killed starts again, and a loss of health still rolls back', async () => {
  const chart = await namespace.installChart('killed', { ...holding(), failurePolicy: 'rollback' });
  await chart.apply({ ...holding(closed('killed')), soak: '1h' });
  await openPod(namespace, 'killed');
  const { jobName } = await saysMeanwhile(chart, /Soaking/);

  await namespace.abortJob(jobName);
  await chart.until(
    'soak again',
    (status) => status.jobName !== jobName && /Soaking/.test(condition(status, 'Ready').message),
  );
  await openPod(namespace, 'killed', 'False');

  expect((await rests(chart)).message).toMatch(/0 of 1 pods are available.*Rolled back to revision 1/s);
  expect((await edit(chart, { ...holding(), soak: undefined })).reason).toBe('Deployed');
});

test.concurrent.each([
  ['rollback', ['1'], 'ReleaseChanged'],
  ['uninstall', [], 'ReleaseMissing'],
])('helm %s by hand during a soak is reported, and not undone', async (command, args, reason) => {
  const name = `by-hand-${command}`;
  const chart = await namespace.installChart(name, { ...holding(), failurePolicy: 'rollback' });
  await chart.apply({ ...holding(workload('Deployment', name)), soak: '1h' });
  await saysMeanwhile(chart, /Soaking/);

  await namespace.helm(command, name, ...args);

  expect((await chart.reaches(reason)).history.map(({ result }) => result)).toEqual(['Succeeded', 'Succeeded']);
  expect(await revisionsOf(namespace, name)).toHaveLength(command === 'rollback' ? 3 : 0);
});

test.concurrent('a soak does not pass while a rollout that began during it is stuck', async () => {
  const chart = await namespace.applyChart('stuck', { ...holding(workload('Deployment', 'stuck')), soak: 10 });
  await saysMeanwhile(chart, /Soaking/);

  const path = '/spec/template/spec/containers/0/image';
  await namespace.patch('deployment/stuck', [{ op: 'replace', path, value: NO_IMAGE.image }]);

  await saysMeanwhile(chart, /Waiting: Deployment stuck: .*ErrImageNeverPull/);
  expect(await isGood('stuck', 1)).toBe(false);
  // Its wait holds the only slot.
  expect((await edit(chart, { ...holding(), soak: undefined })).reason).toBe('Deployed');
});
