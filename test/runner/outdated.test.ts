import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { applySecret } from '../support/access.js';
import { basic, packageEcho, serveCharts } from '../support/chart-server.js';
import { gitRepository, overHttp } from '../support/git.js';
import { helmChart } from '../support/helm-chart.js';
import { fileOf } from '../support/manifest-files.js';
import { packageChart, publishChart } from '../support/own-chart.js';
import { ownRepository } from '../support/own-repository.js';
import { usePlugin } from '../support/plugin.js';
import { startRegistry } from '../support/registry.js';
import { listen } from '../support/server.js';
import { claim, configMap, deployment } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('outdated');
const { plugin } = usePlugin(namespace);

const LOGIN = { username: 'reader', password: 'correct-horse-battery' };
const login = (name: string) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: LOGIN });
const metadataOf = (version: string, more = {}) => ({
  'Chart.yaml': { apiVersion: 'v2', name: 'own', version, ...more },
});

async function rowsOf(...args: string[]) {
  const { stdout, stderr, code } = await plugin('outdated', '-o', 'json', ...args);
  expect(stdout + stderr).not.toContain(LOGIN.password);
  return { code, ...Object.fromEntries(JSON.parse(stdout).items.map((row) => [row.name, row])) };
}

test.concurrent('each index is read once, and a source that fails marks only its own rows', async () => {
  const directory = await packageEcho('1.0.0', '1.0.2', '1.0.10', '1.2.0', '2.0.0', '3.1.0', '4.0.0-rc.1');
  await publishChart(metadataOf('0.1.0', { deprecated: true }), '0.1.0', directory);
  const [open, closed] = [await serveCharts(directory), await serveCharts(directory, { authorization: basic(LOGIN) })];
  const echo = (name: string, version?: string, more = {}) =>
    helmChart(name, { chart: 'echo', repo: open.url, version, ...more });
  const file = fileOf(
    echo('silent', '1.0.0', { repo: `http://${await listen(createServer(() => undefined))}` }),
    echo('pinned', '1.0.0', { valuesSecrets: [{ name: 'not-in-the-input' }] }),
    echo('ranged', '~1.0', { repo: `${open.url}/` }),
    echo('newest'),
    echo('abandoned', '0.1.0', { chart: 'own' }),
    echo('unknown', '1.0.0', { chart: 'other' }),
    echo('refused', '1.0.0', { repo: `${closed.url}/?sig=${LOGIN.password}`, authSecret: { name: 'elsewhere' } }),
    echo('let-in', '2.0.0', { repo: closed.url, authSecret: { name: 'login' } }),
    echo('archive', undefined, { chart: `${open.url}/echo-1.0.0.tgz`, repo: undefined }),
    echo('mistyped', '1.0.0', { verison: '1' }),
    login('login'),
  );

  const row = (name: string, fields: object) => ({ namespace: namespace.name, name, deprecated: false, ...fields });
  const failed = (text: string | RegExp) => expect.objectContaining({ error: expect.stringMatching(text) });
  expect(await rowsOf('-f', file, '--timeout=20s')).toEqual({
    code: 1,
    pinned: row('pinned', { current: '1.0.0', patch: '1.0.10', minor: '1.2.0', major: '3.1.0' }),
    ranged: row('ranged', { current: '1.0.10', minor: '1.2.0', major: '3.1.0' }),
    newest: row('newest', { current: '3.1.0' }),
    abandoned: row('abandoned', { current: '0.1.0', deprecated: true }),
    'let-in': row('let-in', { current: '2.0.0', major: '3.1.0' }),
    archive: expect.objectContaining({ remark: 'Its source has no list of versions.' }),
    silent: failed('did not answer within 20 s'),
    unknown: failed('has no chart other'),
    refused: failed(/401.*without Secret elsewhere/),
    mistyped: failed('spec.verison'),
  });
  expect(open.requests.map(({ url }) => url)).toEqual(['/index.yaml']);
});

test.concurrent('it lists the tags of a registry and of a Git repository', async () => {
  const registry = await startRegistry(LOGIN);
  for (const version of ['1.0.0', '1.1.0+build.1', '2.0.0'])
    await registry.push(await packageChart(metadataOf(version, { deprecated: version === '2.0.0' }), version));
  const repository = await gitRepository();
  const first = await repository.commit(metadataOf('0.0.1'), 'v1.0.0');
  for (const tag of ['v1.0.1', 'nightly', 'v2.0.0']) await repository.commit({}, tag);
  const url = await overHttp(repository);
  const access = { repoCA: registry.ca, authSecret: { name: 'login' } };
  const file = fileOf(
    helmChart('tagged', { chart: `oci://${registry.host}/charts/own:1.0.0`, repo: undefined, ...access }),
    helmChart('versioned', { chart: 'own', repo: `oci://${registry.host}/charts`, version: '1.x', ...access }),
    ...Object.entries({ tag: 'v1.0.0', commit: first, range: '^1', branch: 'main' }).map(([name, ref]) =>
      helmChart(name, { chart: '.', repo: undefined, git: { url, ref } }),
    ),
    login('login'),
  );

  expect(await rowsOf('-f', file)).toMatchObject({
    code: 0,
    tagged: { current: '1.0.0', minor: '1.1.0+build.1', major: '2.0.0', deprecated: true },
    versioned: { current: '1.1.0+build.1', major: '2.0.0' },
    tag: { current: 'v1.0.0', patch: 'v1.0.1', major: 'v2.0.0' },
    commit: { current: 'v1.0.0', patch: 'v1.0.1' },
    range: { current: 'v1.0.1', major: 'v2.0.0' },
    branch: { remark: expect.stringContaining('no tag') },
  });
});

test.concurrent('--plan says what each newer version would cost the live release, and writes nothing', async () => {
  const { directory } = await ownRepository();
  const { url } = await serveCharts(directory, { authorization: basic(LOGIN) });
  const publish = (version: string, key: string, ...objects: object[]) => {
    const stamp = configMap('costly', { version, value: `{{ .Values.${key} }}` });
    const templates = [stamp, ...objects].map((each, index) => [`templates/${index}.yaml`, each]);
    return publishChart({ 'values.yaml': { [key]: 'blue' }, ...Object.fromEntries(templates) }, version, directory);
  };
  await publish('1.0.0', 'colour', claim('costly'), deployment('costly'));
  await applySecret(namespace, 'live-login', LOGIN);
  const spec = { chart: 'own', repo: url, version: '1.x', authSecret: { name: 'live-login' }, wait: false };
  const chart = await namespace.installChart('costly', { ...spec, values: { colour: 'red', neverRead: 1 } });
  await publish('1.0.1', 'colour', claim('costly'), deployment('costly'));
  await publish('9.0.0', 'shade', deployment('costly', { app: 'other' }));

  const { code, stdout } = await plugin('outdated', 'costly', '--plan');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^costly +1\.0\.0 +1\.0\.1 +- +9\.0\.0$/m)]);
  expect(stdout).toContain('  1.0.1: no risk, with 0 to add, 1 to change, 0 to remove\n');
  expect(stdout).toMatch(/^ {2}9\.0\.0: deletes 1 claim, recreates 1 Deployment, .*no longer reads 1 of your values$/m);

  const { costly } = await rowsOf(
    '-f',
    fileOf(helmChart('costly', { ...chart.spec, version: '1.0.1' }), login('live-login')),
    '--plan',
  );
  expect(costly.plans).toMatchObject([{ version: '9.0.0', unreadValues: ['colour'], plan: { from: '1.0.0' } }]);
  expect(await chart.revisions()).toEqual(['deployed']);
  expect(await chart.jobs()).toHaveLength(1);
});
