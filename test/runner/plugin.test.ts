import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { kubectl } from '../support/command.js';
import { FIXTURE_REPO } from '../support/environment.js';
import { usePlugin } from '../support/plugin.js';
import { helmByHand } from '../support/releases.js';
import { scratchDirectory } from '../support/scratch.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('plugin');
const { plugin, start } = usePlugin(namespace);

/** An error is one line on stderr. */
const failure = (text: string, code = 1) => ({
  code,
  stderr: expect.stringMatching(new RegExp(`^error: .*${text}.*\n$`)),
});
const success = (text: string) => ({ code: 0, stdout: expect.stringContaining(text) });

test.concurrent('wait after run or rollback is not satisfied by the result before it', async () => {
  const chart = await namespace.installChart('steered', { set: { colour: 'red' } });
  await chart.apply({ set: { colour: 'green' } });
  await chart.ready();
  const revisionAfter = async (goal: string) =>
    JSON.parse((await plugin('wait', 'steered', `--for=${goal}`, '-o', 'json')).stdout).status.release.revision;

  expect(await plugin('rollback', 'steered', '1')).toMatchObject(success('rollback to revision 1 requested'));
  expect(await revisionAfter('RolledBack')).toBe(3);
  expect(await chart.values()).toMatchObject({ colour: 'red' });
  await plugin('rollback', 'steered', '1');
  expect(await revisionAfter('RolledBack')).toBe(4);
  expect(await plugin('wait', 'steered')).toMatchObject(failure('steered is not Ready. RolledBack'));

  await plugin('rollback', 'steered', '99');
  expect(await plugin('wait', 'steered', '--for=RolledBack')).toMatchObject(failure('There is no revision 99'));

  expect(await plugin('run', 'helmchart/steered')).toMatchObject(success('run requested'));
  expect(await revisionAfter('Ready')).toBe(5);
  expect((await plugin('status', 'steered')).stdout).toMatch(/5 +Apply +Succeeded.*\n +- +Rollback +RevisionNotFound/);
});

test.concurrent('wait for a run that cannot start ends at its timeout, or when the chart is deleted', async () => {
  // Without its dependency the chart stays as it is, and can start no Job.
  const chart = await namespace.installChart('held');
  await chart.apply({ dependsOn: [{ name: 'absent' }] });
  await chart.ready();
  await plugin('run', 'held');

  const waiting = start('wait', 'held');
  await waiting.prints('DependencyMissing');
  expect(await plugin('wait', 'held', '--timeout=1s')).toMatchObject(failure('held is not Ready after 1s'));

  await chart.apply({ deletionPolicy: 'Orphan' });
  await chart.delete();
  expect(await waiting.ended()).toMatchObject(failure('deleted'));
});

test.concurrent('run refuses a chart that is ignored', async () => {
  await (await namespace.applyChart('ignored', { ignore: true })).reaches('Ignored');

  expect(await plugin('run', 'ignored')).toMatchObject(failure('is ignored'));
});

test.concurrent('an imported release is adopted with the very values that it had', async () => {
  const values = {
    size: null,
    on: 'no',
    mode: '0755',
    time: '12:30',
    text: 'a\n  b\n\n',
    odd: 'é\u2028$(X)',
    n: [1.5],
  };
  await helmByHand(namespace, 'legacy', { values: JSON.stringify(values).replace('\u2028', '\\u2028') });
  const before = await namespace.get('configmap', 'legacy');

  const { stdout, stderr } = await plugin('import', 'legacy', '--repo', FIXTURE_REPO);
  expect(stderr).toContain('may hold secrets');
  expect((await namespace.apply(stdout)).spec).toMatchObject({ chart: 'echo', version: '0.1.0' });

  expect(await plugin('wait', 'legacy')).toMatchObject(success('revision 2'));
  expect(JSON.parse(await namespace.helm('get', 'values', 'legacy', '--output=json'))).toEqual(values);
  const after = await namespace.get('configmap', 'legacy');
  expect([after.metadata.uid, after.data]).toEqual([before.metadata.uid, before.data]);
});

test.concurrent('--kubeconfig and --context choose the cluster and the namespace', async () => {
  const config = JSON.parse(await kubectl(['config', 'view', '--flatten', '--output=json']));
  config.contexts.push({ name: 'other', context: { ...config.contexts[0].context, namespace: 'e2e-plugin-empty' } });
  const file = join(scratchDirectory(), 'kubeconfig');
  await writeFile(file, JSON.stringify(config), { mode: 0o600 });

  expect(await plugin('status', '--namespace=', '--kubeconfig', file, '--context', 'other')).toEqual({
    code: 0,
    stdout: '',
    stderr: 'No HelmCharts found in e2e-plugin-empty namespace.\n',
  });
});

test.concurrent.each([
  ['status nothing', 'there is no HelmChart "nothing"', 1],
  ['wait nothing', 'there is no HelmChart "nothing"', 1],
  ['diff nothing', 'there is no HelmChart "nothing"', 2],
  ['rollback nothing last', 'REVISION must be a number', 1],
  ['import nothing', 'Helm does not store where a chart came from', 1],
  [`import nothing --repo ${FIXTURE_REPO}`, 'there is no Helm release "nothing"', 1],
])('%s is refused in one line', async (command, message, code) => {
  expect(await plugin(...command.split(' '))).toMatchObject({ ...failure(message, code), stdout: '' });
});
