import { expect, test } from '@jest/globals';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { claim, configMap, gatedHook, holding, refused, uidOf } from '../support/verbatim.js';
import { useSandbox } from '../support/sandbox.js';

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

/** Its runner then cannot use the moment that the kubelet leaves it to mark its own revision as failed. */
async function freeze(chart) {
  const { jobName } = await chart.until('run', ({ status }) => status === 'Running');
  const [pod] = await namespace.list('pods', `--selector=job-name=${jobName}`);
  await run(inCheckout('test/cluster/freeze-pod'), [pod.metadata.uid]);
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
    await gate.reached();
    await freeze(chart);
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
