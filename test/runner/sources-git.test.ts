import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed, expectNoTrace } from '../support/access.js';
import { after, checkAndFollow, CHECKED, checkOnce, edit, rollBack, warning } from '../support/attempts.js';
import { selfSignedCertificate } from '../support/certificate.js';
import { basic, packageEcho, serveCharts } from '../support/chart-server.js';
import { IMAGES } from '../support/environment.js';
import { stalls } from '../support/every-state.js';
import type { Tree } from '../support/git-repository.js';
import { gitRepository, overHttp, overSsh } from '../support/git.js';
import { approve, planOf } from '../support/plans.js';
import { revisionsOf } from '../support/releases.js';
import { scratchDirectory } from '../support/scratch.js';
import { configMap } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace, controller } = useRunner('git');

const CHART = { apiVersion: 'v2', name: 'web', version: '1.0.0' };
const template = (text: string) => configMap('{{ .Release.Name }}', { text, colour: '{{ .Values.colour }}' });
const chartWith = (text: string): Tree => ({
  'charts/web/Chart.yaml': CHART,
  'charts/web/values.yaml': { colour: 'blue' },
  'charts/web/templates/map.yaml': template(text),
});
const inGit = (url: string, ref?: string) => ({ repo: undefined, chart: 'charts/web', git: { url, ref } });
const live = async (name: string) => (await namespace.get('configmap', name)).data;

async function served(tree: Tree) {
  const repository = await gitRepository();
  const commit = await repository.commit(tree);
  return { repository, commit, url: await overHttp(repository) };
}

test.concurrent('a branch is followed only when the chart changes, and a plan is bound to its commit', async () => {
  const { repository, commit, url } = await served(chartWith('first'));
  const chart = await applyOnce(namespace, 'branch', { ...inGit(url, 'main'), ...CHECKED });
  expect(await deployed(chart)).toMatchObject({ commit, chartVersion: '1.0.0' });

  await repository.commit({ 'README.md': 'Not in the chart' });
  expect((await checkAndFollow(chart)).release).toMatchObject({ revision: 1, commit });

  const second = await repository.commit(chartWith('second'));
  expect((await edit(chart, { set: { colour: 'red' } })).release).toMatchObject({ revision: 2, commit });
  expect(await live('branch')).toEqual({ text: 'first', colour: 'red' });

  await chart.apply({ approval: 'Manual' });
  await chart.ready();
  const { plan } = await checkAndFollow(chart);
  expect(plan.commit).toBe(second);
  await repository.commit(chartWith('third'));
  expect((await approve(chart, plan)).release.commit).toBe(second);
  expect(await live('branch')).toEqual({ text: 'second', colour: 'red' });

  expect((await rollBack(chart, 2)).release).toMatchObject({ revision: 4, commit });
  await chart.apply({ set: { colour: 'green' } });
  await approve(chart, await planOf(chart, plan));
  expect(await live('branch')).toEqual({ text: 'first', colour: 'green' });

  await chart.apply({ deletionPolicy: 'Orphan' });
  await chart.delete();
  const restored = await namespace.applyChart('branch', { ...chart.spec, approval: 'Automatic' });
  expect(await deployed(restored)).toMatchObject({ revision: 5, commit });
});

test.concurrent('over SSH, a range of tags goes up and never down, and the host key is checked', async () => {
  const repository = await gitRepository();
  const commit = await repository.commit(chartWith('1.0'), 'v1.0.0');
  const { url, login, otherHost } = await overSsh(repository);
  // As `--from-literal="$(cat key)"` leaves it.
  const identity = login.identity.trimEnd();
  const authSecret = await applySecret(namespace, 'ssh', { identity, known_hosts: otherHost });
  const spec = { ...inGit(url, '1.x'), authSecret, ...CHECKED };
  const chart = await applyOnce(namespace, 'range', spec);
  expect((await chart.reaches('SourceUnavailable')).message).toContain('Host key verification failed');

  await after(chart, () => applySecret(namespace, 'ssh', { ...login, identity }));
  expect((await deployed(chart)).commit).toBe(commit);

  await repository.commit(chartWith('1.1'), 'v1.1.0');
  await repository.commit(chartWith('2.0'), 'v2.0.0');
  await checkAndFollow(chart);
  expect(await live('range')).toMatchObject({ text: '1.1' });

  await repository.git('tag', '--delete', 'v1.1.0');
  await edit(chart, { set: { colour: 'red' } });
  await checkOnce(chart);
  await warning(chart, 'VersionWithdrawn', 'stays at v1.1.0');
  expect(await live('range')).toEqual({ text: '1.1', colour: 'red' });
  await expectNoTrace(chart, controller, identity.split('\n')[3]);
});

test.concurrent.each([
  ['a token', 'token', { token: 'marker-52c1\n' }, basic({ username: 'x-access-token', password: 'marker-52c1' })],
  ['a bearer token', 'bearer', { bearerToken: 'marker-52c1' }, 'Bearer marker-52c1'],
])('over HTTPS with a private CA, %s opens a commit, and leaves no trace', async (_, name, entries, authorization) => {
  const [repository, tls] = [await gitRepository(), await selfSignedCertificate()];
  const commit = await repository.commit(chartWith('old'));
  await repository.commit(chartWith('new'));
  const url = await overHttp(repository, { authorization, tls });
  const authSecret = await applySecret(namespace, name, entries);
  const chart = await applyOnce(namespace, name, { ...inGit(url, commit), authSecret, repoCA: tls.cert });

  await deployed(chart);
  expect(await live(name)).toMatchObject({ text: 'old' });
  await expectNoTrace(chart, controller, 'marker-52c1', authorization.split(' ')[1]);
});

test.concurrent.each([
  ['Helm 4', 'built', undefined],
  ['Helm 3', 'built3', IMAGES.jobWithHelm3],
])('%s builds the dependencies, and a change of one is a change of the chart', async (_, name, jobImage) => {
  const { url: repo } = await serveCharts(await packageEcho('1.0.0'));
  const dependencies = [
    { name: 'common', version: '*', repository: 'file://../common' },
    { name: 'echo', version: '1.x', repository: repo },
  ];
  const common = (text: string) => ({ 'charts/common/templates/map.yaml': configMap(`${name}-common`, { text }) });
  const { repository, url } = await served({
    'charts/web/Chart.yaml': { ...CHART, dependencies },
    'charts/web/.helmignore': 'env/',
    'charts/web/env/prod.yaml': { echo: { from: 'file', size: 'file' } },
    'charts/web/LICENSE': { link: '../../LICENSE' },
    LICENSE: 'A link may lead anywhere in the repository.',
    'charts/common/Chart.yaml': { ...CHART, name: 'common' },
    ...common('first'),
  });
  const values = { valuesFiles: ['env/prod.yaml'], values: { echo: { size: 'inline' } } };
  const chart = await applyOnce(namespace, name, { ...inGit(url), ...values, ...CHECKED, jobImage });
  await deployed(chart);
  expect(await chart.values()).toMatchObject({ from: 'file', size: 'inline' });

  await repository.commit({});
  expect((await checkAndFollow(chart)).release.revision).toBe(1);
  await repository.commit(common('second'));
  await checkAndFollow(chart);
  expect(await live(`${name}-common`)).toEqual({ text: 'second' });
});

/** Stands for the Job's token: a file that the runner can read, outside the repository. */
const TOKEN = join(scratchDirectory(), 'token');
writeFileSync(TOKEN, 'not for the chart');
const needing = (repository: string) => ({ ...CHART, dependencies: [{ name: 'x', version: '*', repository }] });

test.concurrent.each([
  [
    'a link out of the repository',
    'link',
    { 'charts/web/token': { link: TOKEN } },
    {},
    'link charts/web/token leads out',
  ],
  ['a folder that is such a link', 'folder', { away: { link: '/tmp' } }, { chart: 'away' }, 'spec.chart leads out'],
  ['a dependency outside it', 'outside', { 'charts/web/Chart.yaml': needing('file://../../../app') }, {}, 'leads out'],
  [
    'one that only the lock names',
    'lock',
    {
      'charts/web/Chart.yaml': needing('file://../x'),
      'charts/web/Chart.lock': { dependencies: [{ name: 'x', version: '1.0.0', Repository: 'file://../y' }] },
      'charts/x/Chart.yaml': { ...CHART, name: 'x' },
      'charts/y/Chart.yaml': { ...CHART, name: 'x' },
      'charts/y/token': { link: TOKEN },
    },
    {},
    'link charts/y/token leads out',
  ],
  [
    'a values file that is a link out of the repository',
    'values',
    { 'env/more.yaml': { link: TOKEN } },
    { valuesFiles: ['../../env/more.yaml'] },
    'leads out of the repository',
  ],
])('%s is refused', async (_, name, tree, spec, message) => {
  const { url } = await served({ ...chartWith('any'), ...tree });
  const chart = await applyOnce(namespace, `bad-${name}`, { ...inGit(url), ...spec });

  expect(await stalls(chart)).toMatchObject({ reason: 'SourceRefused', message: expect.stringContaining(message) });
  expect(await revisionsOf(namespace, chart.name)).toEqual([]);
});

test.concurrent('a repository over the limit is refused', async () => {
  const repository = await gitRepository();
  await repository.git('config', 'core.compression', '0');
  await repository.commit({ ...chartWith('any'), large: randomBytes(101 * 2 ** 20) });
  const chart = await applyOnce(namespace, 'large', inGit(await overHttp(repository)));

  expect((await chart.reaches('SourceRefused')).message).toContain('download is over 100 MiB');
});

test.concurrent('a missing ref says so', async () => {
  const { url } = await served(chartWith('any'));
  const chart = await applyOnce(namespace, 'absent', inGit(url, 'develop'));
  expect((await chart.reaches('ChartNotFound')).message).toContain('no branch or tag that matches "develop"');
  expect(await revisionsOf(namespace, 'absent')).toEqual([]);
});
