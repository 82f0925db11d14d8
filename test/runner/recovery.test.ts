import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { IMAGES, inCheckout } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { RUN_ANNOTATION } from '../support/helm-chart.js';
import { setRevisionStatus } from '../support/revision.js';
import { claim, configMap, gatedHook, holding, uidOf } from '../support/verbatim.js';
import { eventually } from '../support/wait.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('recovery');

test.concurrent(
  'an install that is told to stop is recorded as interrupted, and the next Job finishes it',
  async () => {
    // Helm waits in vain for the claim to be bound.
    const chart = await namespace.applyChart('stopped', { ...holding(claim('stopped')), backOffLimit: 0 });
    const { jobName } = await chart.until('run', ({ status }) => status === 'Running');
    await eventually(() => namespace.get('pvc', 'stopped'));

    await namespace.abortJob(jobName);
    const { history } = await chart.until('end its Job', ({ history }) => !!history);
    expect(history[0]).toMatchObject({ jobName, result: 'JobInterrupted' });

    await chart.apply({ wait: false });
    await chart.ready();
  },
);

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
