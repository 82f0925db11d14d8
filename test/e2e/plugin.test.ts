/** The plugin's commands that read the log or the state of a real pod. */
import { expect, test } from '@jest/globals';
import { CHECKED, checkOnce } from '../support/attempts.js';
import { IMAGES } from '../support/environment.js';
import { startGate } from '../support/gate.js';
import { usePlugin } from '../support/plugin.js';
import { REFUSED_VALUES } from '../support/releases.js';
import { useSandbox } from '../support/sandbox.js';

const { namespace } = useSandbox('plugin');
const { plugin, start } = usePlugin(namespace);

/** An error is one line on stderr. */
const failure = (text: string, code = 1) => ({
  code,
  stderr: expect.stringMatching(new RegExp(`^error: .*${text}.*\n$`)),
});
const success = (text: string) => ({ code: 0, stdout: expect.stringContaining(text) });

test.concurrent('wait and logs -f follow a chart from before its Job until it is Ready', async () => {
  const gate = await startGate();
  await namespace.applyChart('top', { ...gate.spec, dependsOn: [{ name: 'base' }] });
  const [waiting, following] = [start('wait', 'top'), start('logs', '-f', 'top')];
  await Promise.all([waiting.prints('DependencyMissing'), following.prints('DependencyMissing')]);
  expect(await plugin('logs', 'top')).toMatchObject(failure('top has had no Job. DependencyMissing'));
  expect((await plugin('status', 'top')).stdout).toMatch(/top +False +DependencyMissing.*\n +└─ base +- +NotFound/);

  await namespace.applyChart('base');
  await Promise.all([gate.reached(), waiting.prints('JobRunning'), following.prints('Installing it now')]);
  gate.open();

  expect(await waiting.ended()).toMatchObject(success('is deployed at revision 1'));
  expect(await following.ended()).toMatchObject(success('STATUS: deployed'));
  const { stdout } = await plugin('status', '-A');
  expect(stdout).toMatch(/\/top +True +Deployed +1 .*\n└─ \S+\/base +True +Deployed +1 /);
  expect(stdout).not.toContain('\x1b');
});

test.concurrent('logs passes over a check, unless it is asked for', async () => {
  const chart = await namespace.installChart('checked', { ...CHECKED, driftPolicy: 'Detect' });
  expect(await plugin('logs', 'checked', '--check')).toMatchObject(failure('has no check'));
  await checkOnce(chart);

  const [change, check] = await Promise.all([plugin('logs', 'checked'), plugin('logs', 'checked', '--check')]);
  expect(change).toMatchObject(success('STATUS: deployed'));
  expect(check).toMatchObject({ code: 0, stdout: await namespace.jobLog((await chart.jobs())[1].metadata.name) });
});

test.concurrent('diff shows the pending plan, and approve applies that plan and no other', async () => {
  const chart = await namespace.installChart('planned');
  await chart.apply({ approval: 'Manual', set: { colour: 'red' } });
  expect(await plugin('wait', 'planned', '--for=AwaitingApproval')).toMatchObject(success('1 to change'));

  const diff = await plugin('diff', 'planned');
  expect(diff).toMatchObject({ code: 1, stdout: expect.stringMatching(/^--- ConfigMap .*^-.*blue.*^\+.*red/ms) });
  const { id, jobName } = JSON.parse((await plugin('diff', 'planned', '-o=json')).stdout);
  expect(diff.stderr).toContain(`kubectl helmchart approve planned ${id} -n ${namespace.name}`);

  await namespace.kubectl('delete', 'job', jobName, '--cascade=foreground');
  const [listed, logs, refused] = await Promise.all([
    plugin('diff', 'planned'),
    plugin('logs', 'planned'),
    plugin('approve', 'planned', 'another'),
  ]);
  expect(listed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^~ ConfigMap \S*planned\n$/) });
  expect(logs).toMatchObject(failure(`the log of Job ${jobName} is gone`));
  expect(refused).toMatchObject(failure(`is ${id}, not another`));
  expect(await chart.values()).toMatchObject({ colour: 'blue' });

  expect(await plugin('approve', 'planned', id)).toMatchObject(success(`plan ${id} approved`));
  expect(await plugin('wait', 'planned')).toMatchObject(success('revision 2'));
  expect(await chart.values()).toMatchObject({ colour: 'red' });
  expect(await plugin('diff', 'planned')).toMatchObject({ code: 0, stdout: '' });
  expect(await plugin('approve', 'planned')).toMatchObject(failure('has no pending plan'));
});

test.concurrent('wait fails with the cause of a Job that fails, and logs has the rest', async () => {
  await namespace.applyChart('broken', { valuesContent: REFUSED_VALUES, backOffLimit: 0 });

  expect(await plugin('wait', 'broken')).toMatchObject(failure('HelmFailed: .*not a key'));
  expect(await plugin('logs', 'broken')).toMatchObject(success('not a key'));
  expect(await plugin('diff', 'broken')).toMatchObject(failure('has no pending plan', 2));
  expect(await plugin('rollback', 'broken', '1')).toMatchObject(failure('has never deployed'));
});

test.concurrent('wait fails with the cause of a Job that cannot start', async () => {
  await namespace.applyChart('blocked', { jobImage: IMAGES.missing });

  expect(await plugin('wait', 'blocked')).toMatchObject(failure(`JobBlocked: .*${IMAGES.missing}`));
});
