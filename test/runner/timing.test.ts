import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { after, annotate, checkOnce, edit } from '../support/attempts.js';
import { condition, RUN_ANNOTATION } from '../support/helm-chart.js';
import { live, ownRepository } from '../support/own-repository.js';
import { APPROVE } from '../support/plans.js';
import { usePlugin } from '../support/plugin.js';
import { attemptOf } from '../support/record.js';
import { revisionsOf } from '../support/releases.js';
import { scratchDirectory } from '../support/scratch.js';
import { listen } from '../support/server.js';
import { valuesConfigMap, valuesSecret } from '../support/values-objects.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('timing', { minInterval: 1 });
const { plugin } = usePlugin(namespace);

const HALF_A_DAY = 43_200_000;
const laterHour = new Date(Date.now() + HALF_A_DAY).getUTCHours();
const CLOSED = { windows: [{ start: `0 ${laterHour} * * *`, duration: '1h' }] };
const OPEN = { windows: [{ start: '* * * * *', duration: '2m', timeZone: 'Asia/Kolkata' }] };

test.concurrent(
  'upgrades wait for a window, and an install, a repair, a run, a rollback and a restore do not',
  async () => {
    const repository = await ownRepository();
    await repository.publish('1.0.0');
    const chart = await namespace.installChart('nightly', {
      ...repository.followed,
      ...CLOSED,
      interval: '1h',
      driftPolicy: 'Correct',
      deletionPolicy: 'Orphan',
    });
    await chart.apply({ values: { colour: 'red' } });
    expect(new Date((await chart.reaches('AwaitingWindow')).nextWindowAt).getUTCHours()).toBe(laterHour);
    await namespace.patch('configmap/nightly', { data: { colour: 'edited' } });
    await checkOnce(chart);
    expect((await live(chart)).colour).toBe('blue');

    await annotate(chart, RUN_ANNOTATION, 'now');
    expect((await live(chart)).colour).toBe('red');
    await repository.publish('1.1.0');
    expect((await checkOnce(chart)).reason).toBe('AwaitingWindow');
    await after(chart, () => plugin('rollback', 'nightly'));
    expect(await live(chart)).toEqual({ version: '1.0.0', colour: 'blue' });

    await chart.delete();
    const restored = await namespace.applyChart('nightly', chart.spec);
    expect(condition(await restored.reaches('AwaitingWindow'), 'Healthy').status).toBe('True');
    expect(await revisionsOf(namespace, 'nightly')).toHaveLength(3);
    await restored.apply(OPEN);
    await restored.ready();
    expect((await live(chart)).colour).toBe('red');

    await restored.delete();
    await (await namespace.applyChart('nightly', { ...chart.spec, ...CLOSED })).ready();
    expect(await revisionsOf(namespace, 'nightly')).toHaveLength(4);
  },
);

test.concurrent('a risky change can be approved ahead, and starts by itself when the window opens', async () => {
  const repository = await ownRepository();
  for (const version of ['1.0.0', '2.0.0']) await repository.publish(version);
  const chart = await namespace.installChart('ahead', { ...repository.range, approval: 'Risky' });
  const { plan } = await edit(chart, { version: '2.0.0', windows: [{ start: '* * * * *', duration: 2 }] });
  await chart.annotate(APPROVE, plan.id);

  const attempt = attemptOf(await chart.ready());
  expect(new Date(attempt.startedAt).getUTCSeconds()).toBeLessThan(2);
  expect((await live(chart)).version).toBe('2.0.0');
  await chart.apply({ windows: [{ ...OPEN.windows[0], timeZone: 'Mars/Olympus' }] });
  expect((await chart.reaches('InvalidSpec')).message).toContain('spec.windows[0].timeZone');
});

test.concurrent('a hold keeps a rollback through an edit, and keeps drift from being repaired', async () => {
  const repository = await ownRepository();
  await repository.publish('1.0.0');
  const rotate = (colour: string) => namespace.apply(valuesSecret('rotating', `colour: ${colour}`));
  await rotate('first-colour');
  const chart = await namespace.installChart('held', {
    ...repository.followed,
    driftPolicy: 'Correct',
    valuesSecrets: [{ name: 'rotating' }],
  });
  expect((await plugin('rollback', 'held')).stderr).toContain('no earlier good revision');
  await after(chart, () => rotate('second-colour'));
  await after(chart, () => plugin('rollback', 'held', '--hold'));
  await rotate('third-colour');
  await chart.apply({ set: { size: 1 } });
  expect((await chart.reaches('Held')).message).toContain('rolled back to revision 1');
  expect((await live(chart)).colour).toBe('first-colour');
  expect(await plugin('wait', 'held')).toMatchObject({ code: 1, stderr: expect.stringContaining('is held') });

  await plugin('resume', 'held');
  expect((await plugin('wait', 'held')).code).toBe(0);
  expect((await live(chart)).colour).toBe('third-colour');

  await plugin('hold', 'held', 'an incident');
  await namespace.patch('configmap/held', { data: { colour: 'by hand' } });
  expect((await checkOnce(chart)).check.drift).toMatchObject({ count: 1, corrected: false });
  expect((await live(chart)).colour).toBe('by hand');
  await after(chart, () => plugin('resume', 'held'));
  expect((await live(chart)).colour).toBe('third-colour');
});

test.concurrent('version comes from the variables, and status shows several clusters', async () => {
  const repository = await ownRepository();
  for (const version of ['1.1.0', '1.2.0']) await repository.publish(version);
  await namespace.apply(valuesConfigMap('helm-controller-variables', { 'variables.yaml': 'own: 1.1.0' }));
  const chart = await namespace.installChart('staged', { ...repository.range, version: '{{cluster.own}}' });
  expect((await live(chart)).version).toBe('1.1.0');
  await after(chart, () =>
    namespace.patch('configmap/helm-controller-variables', { data: { 'variables.yaml': 'own: 1.2.0' } }),
  );
  expect((await live(chart)).version).toBe('1.2.0');

  const config = JSON.parse(await namespace.kubectl('config', 'view', '--flatten', '--minify', '--output=json'));
  const [{ context }] = config.contexts;
  config.clusters.push({ name: 'silent', cluster: { server: `https://${await listen(createServer() as never)}` } });
  config.contexts = [
    { name: 'silent', context: { ...context, cluster: 'silent' } },
    ...['east', 'west'].map((name) => ({ name, context })),
  ];
  const file = join(scratchDirectory(), 'kubeconfig');
  writeFileSync(file, JSON.stringify(config));
  const { code, stdout } = await plugin(
    'status',
    'staged',
    '--kubeconfig',
    file,
    ...['silent', 'east', 'west'].map((each) => `--context=${each}`),
  );
  expect([
    code,
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/ {3,}/)),
  ]).toEqual([
    1,
    [
      ['NAME', 'silent (no answer)', 'east', 'west'],
      [`${namespace.name}/staged`, '?', '1.2.0 Ready Healthy', '1.2.0 Ready Healthy'],
    ],
  ]);

  await chart.apply({ version: '{{cluster.other}}' });
  expect((await chart.reaches('InvalidTemplate')).message).toContain('spec.version: unknown variable');
});
