import { afterAll, expect, test } from '@jest/globals';
import { kubectl } from '../support/command.js';
import { IMAGES } from '../support/environment.js';
import { CHART_LABEL } from '../support/helm-chart.js';
import { Namespace } from '../support/namespace.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('release');
const target = new Namespace(`${namespace.name}-target`);

afterAll(() => kubectl(['delete', 'namespace', target.name, '--ignore-not-found', '--wait=false']));

test.concurrent('a release goes where targetNamespace and releaseName say, and is uninstalled from there', async () => {
  const chart = await namespace.applyChart('placed', { targetNamespace: target.name, releaseName: 'renamed' });

  expect((await chart.ready()).release).toMatchObject({ name: 'renamed', namespace: target.name });
  expect(await target.helm('list', '--short')).toBe('renamed\n');

  await chart.delete();
  expect(await target.helm('list', '--short')).toBe('');
});

test.concurrent('with createNamespace: false, a missing target is a failure and stays missing', async () => {
  const targetNamespace = `${namespace.name}-missing`;
  const chart = await namespace.applyChart('homeless', { targetNamespace, createNamespace: false });

  expect((await chart.reaches('HelmFailed')).message).toContain(`"${targetNamespace}" not found`);
  await expect(namespace.get('namespace', targetNamespace)).rejects.toThrow('NotFound');
  await chart.delete();
});

test.concurrent('a name of 53 characters needs no releaseName', async () => {
  const chart = await namespace.installChart('n'.repeat(53));

  expect(await chart.revisions()).toEqual(['deployed']);
});

test.concurrent('long names that differ only at the end get distinct Jobs and labels', async () => {
  const names = ['n'.repeat(54), `${'n'.repeat(252)}a`, `${'n'.repeat(252)}b`];

  const jobs = await Promise.all(
    names.map(async (name, index) => {
      const chart = await namespace.applyChart(name, { releaseName: `long-${index}`, valuesContent: `id: ${index}` });
      const { jobName } = await chart.ready();
      expect(await chart.values()).toMatchObject({ id: index });
      return namespace.get('job', jobName);
    }),
  );

  expect(new Set(jobs.map((job) => job.metadata.name)).size).toBe(3);
  expect(new Set(jobs.map((job) => job.metadata.labels[CHART_LABEL])).size).toBe(3);
});

test.concurrent.each([
  [90, /^(90s|1m30s)$/],
  ['90', /^(90s|1m30s)$/],
  ['10m', /^(600s|10m(0s)?)$/],
  ['10m0s', /^(600s|10m(0s)?)$/],
  ['1h30m', /^(5400s|1h30m(0s)?)$/],
])('timeout: %j reaches Helm as that duration', async (timeout, duration) => {
  const chart = await namespace.installChart(`timeout-${typeof timeout}-${timeout}`, { timeout });

  const [job] = await chart.jobs();
  const commandLine = job.spec.template.spec.containers[0].args.join(' ');
  expect(commandLine.match(/--timeout[= ](\S+)/)[1]).toMatch(duration);
});

test.concurrent('with wait: false, a chart is Ready although its pods are not', async () => {
  await namespace.installChart('unawaited', { chart: 'hello', wait: false, set: { image: IMAGES.missing } });

  expect((await namespace.get('deployment', 'unawaited')).status.readyReplicas).toBeUndefined();
});
