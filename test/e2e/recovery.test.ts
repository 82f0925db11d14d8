import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { IMAGES, inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { RUN_ANNOTATION } from '../support/helm-chart.js';
import { setRevisionStatus } from '../support/revision.js';
import { useSandbox } from '../support/sandbox.js';
import { claim, configMap, gatedHook, holding, refused, uidOf } from '../support/verbatim.js';

const { namespace } = useSandbox('recovery');

/** Force-deletes the pod while its Helm is held at the gate, which opens once another Job has taken over. */
async function interrupt(chart, gate) {
  await gate.reached();
  const { jobName } = await chart.until('run', ({ status }) => status === 'Running' || status === 'Uninstalling');
  await namespace.kubectl('delete', 'pod', `--selector=job-name=${jobName}`, '--force', '--grace-period=0');
  const { history } = await chart.until('start another Job', (status) => status.jobName !== jobName);
  expect(history[0]).toMatchObject({ jobName, result: 'JobInterrupted' });
  gate.open();
}

test.concurrent('an install whose pod is force-deleted is finished by the next Job', async () => {
  const gate = await startGate();
  const chart = await namespace.applyChart('install', gate.spec);

  await interrupt(chart, gate);

  await chart.ready();
  expect(await chart.revisions()).toEqual([expect.stringMatching(/failed|superseded/), 'deployed']);
});

test.concurrent('an upgrade whose pod is force-deleted is finished, and is no cause to reinstall', async () => {
  const gate = await startGate();
  const spec = { ...holding(claim('upgrade')), wait: false, failurePolicy: 'reinstall' };
  const chart = await namespace.installChart('upgrade', spec);
  const uid = await uidOf(namespace, 'pvc', 'upgrade');

  await chart.apply(holding(claim('upgrade'), gatedHook('upgrade', 'pre-upgrade', gate)));
  await interrupt(chart, gate);

  await chart.ready();
  expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
  expect(await uidOf(namespace, 'pvc', 'upgrade')).toBe(uid);
});

test.concurrent(
  'a rollback whose pod is force-deleted is marked failed, and the release is still rolled back',
  async () => {
    const gate = await startGate();
    const good = holding(configMap('rollback', { state: 'good' }), gatedHook('rollback', 'pre-rollback', gate));
    const chart = await namespace.installChart('rollback', { ...good, failurePolicy: 'rollback' });

    await chart.apply(holding(configMap('rollback', { state: 'bad' }), refused('rollback')));
    await interrupt(chart, gate);

    expect((await chart.reaches('HelmFailed')).message).toContain('Rolled back to revision 1');
    expect((await chart.event('ReleaseRecovered')).message).toContain('Revision 3 was left pending-rollback');
    expect(await chart.revisions()).toEqual(['superseded', 'failed', 'failed', 'failed', 'deployed']);
    expect((await namespace.get('configmap', 'rollback')).data).toEqual({ state: 'good' });
  },
);

test.concurrent('an uninstall whose pod is force-deleted is finished by the next Job', async () => {
  const gate = await startGate();
  const objects = holding(configMap('uninstall'), gatedHook('uninstall', 'pre-delete', gate));
  const chart = await namespace.installChart('uninstall', objects);

  await Promise.all([chart.delete(), interrupt(chart, gate)]);

  await expect(chart.revisions()).rejects.toThrow('release: not found');
  await expect(namespace.get('configmap', 'uninstall')).rejects.toThrow('NotFound');
});

test.concurrent("a person's lock is respected until the timeout has passed", async () => {
  const gate = await startGate();
  const chart = await namespace.installChart('locked', { ...holding(configMap('locked')), wait: false });
  const args = ['upgrade', 'locked', inCheckout('test/fixtures/charts/verbatim'), `--namespace=${namespace.name}`];
  const person = spawn('helm', [...args, '--values=-'], { stdio: ['pipe', 'ignore', 'ignore'] });
  cleanUp(() => person.kill('SIGKILL'));
  person.stdin.end(holding(configMap('locked'), gatedHook('locked', 'pre-upgrade', gate)).valuesContent);
  await gate.reached();

  await chart.apply(holding(configMap('locked', { edited: 'yes' })));
  expect((await chart.reaches('ReleaseLocked')).message).toContain('Revision 2 is pending-upgrade');
  expect(await chart.revisions()).toEqual(['deployed', 'pending-upgrade']);

  person.kill('SIGKILL');
  await once(person, 'close');
  await chart.apply({ timeout: 1 });
  await chart.ready();
  expect(await chart.revisions()).toEqual(['superseded', 'failed', 'deployed']);
  gate.open();
});

test.concurrent.each([
  [4, undefined],
  [3, IMAGES.jobWithHelm3],
])('under Helm %i there is a way forward from every status, and none loses a volume', async (v, jobImage) => {
  const name = `status-${v}`;
  const chart = await namespace.installChart(name, { ...holding(claim(name)), jobImage, wait: false });
  const uid = await uidOf(namespace, 'pvc', name);

  const statuses = ['pending-install', 'pending-upgrade', 'superseded', 'uninstalled', 'unknown', 'uninstalling'];
  for (const [index, status] of statuses.entries()) {
    await setRevisionStatus(namespace, name, index + 1, status);
    // No Job of ours would have begun an uninstall, so that lock has to expire.
    await chart.apply({ set: { after: status }, timeout: status === 'uninstalling' ? 1 : undefined });
    expect([status, (await chart.ready()).release.revision]).toEqual([status, index + 2]);
  }
  expect(await uidOf(namespace, 'pvc', name)).toBe(uid);
});

test.concurrent('the run annotation brings back a release that was uninstalled with its history kept', async () => {
  const chart = await namespace.installChart('kept');
  await namespace.helm('uninstall', 'kept', '--keep-history');

  await chart.annotate(RUN_ANNOTATION, 'again');
  await chart.until('deploy again', ({ release }) => release.revision === 2);
  expect(await chart.values()).toMatchObject({ colour: 'blue' });
});

test.concurrent('a plain Helm image cannot clear a lock, and status says what can', async () => {
  const chart = await namespace.installChart('plain', { jobImage: IMAGES.plainHelm3 });
  await setRevisionStatus(namespace, 'plain', 1, 'pending-install');

  await chart.apply({ set: { colour: 'red' } });
  expect((await chart.reaches('ReleaseLocked')).message).toContain('This image has no runner');

  await chart.apply({ jobImage: undefined });
  await chart.ready();
});
