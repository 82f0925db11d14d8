/** What a plain checkout lacks is fetched, or refused by name. */
import { expect, test } from '@jest/globals';
import { applyOnce, applySecret, deployed } from '../support/access.js';
import { after, checkAndFollow, CHECKED, edit } from '../support/attempts.js';
import { basic } from '../support/chart-server.js';
import { stalls } from '../support/every-state.js';
import type { GitRepository, Tree } from '../support/git-repository.js';
import { gitRepository, overHttp, overOneHost } from '../support/git.js';
import { usePlugin } from '../support/plugin.js';
import { configMap } from '../support/verbatim.js';
import { useRunner } from './support/harness.js';

const { namespace } = useRunner('submodules');
const { plugin } = usePlugin(namespace);

const CHART = {
  'web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0' },
  'web/values.yaml': { colour: 'blue' },
};
const MAP = configMap('{{ .Release.Name }}', { colour: '{{ .Values.colour }}' });
const login = { username: 'reader', password: 'marker-4e1d' };
const inGit = (url: string, ref = 'main') => ({ repo: undefined, chart: 'web', git: { url, ref } });
const colourOf = async (name: string) => (await namespace.get('configmap', name)).data.colour;

async function committed(tree: Tree) {
  const repository = await gitRepository();
  await repository.commit(tree);
  return repository;
}

async function addSubmodule(parent: GitRepository, path: string, url: string, child: GitRepository) {
  await parent.git('update-index', '--add', '--cacheinfo', `160000,${await child.git('rev-parse', 'HEAD')},${path}`);
  for (const [key, value] of Object.entries({ path, url }))
    await parent.git('config', '--file=.gitmodules', `submodule.${path}.${key}`, value);
  await parent.git('add', '.gitmodules');
  await parent.git('commit', '--quiet', '--message=A submodule');
}

test.concurrent('submodules that the chart reaches are fetched with the login, and no other is', async () => {
  const [parent, templates, inner, env] = await Promise.all(
    [
      { ...CHART, 'web/red.yaml': { link: '../env/red.yaml' } },
      { 'README.md': '' },
      { 'map.yaml': MAP },
      { 'red.yaml': { colour: 'red' } },
    ].map(committed),
  );
  const host = await overOneHost({ parent, templates, inner, env }, basic(login));
  await addSubmodule(templates, 'inner', '../inner.git', inner);
  await templates.git('rm', '--quiet', 'README.md');
  await templates.git('commit', '--quiet', '--message=Only the submodule');
  await addSubmodule(parent, 'web/templates', `${host}/templates.git`, templates);
  await addSubmodule(parent, 'env', '../env.git', env);
  await addSubmodule(parent, 'unrelated', '../gone.git', env);

  const authSecret = await applySecret(namespace, 'nested', login);
  await deployed(
    await applyOnce(namespace, 'nested', { ...inGit(`${host}/parent.git`), authSecret, valuesFiles: ['red.yaml'] }),
  );

  expect(await colourOf('nested')).toBe('red');
});

test.concurrent('a submodule on another host gets no login, and one of another transport is refused', async () => {
  const child = await committed({ 'map.yaml': MAP });
  const authSecret = await applySecret(namespace, 'elsewhere', login);
  const failures = Object.entries({
    elsewhere: [await overHttp(child, { authorization: basic(login) }), 'SourceUnavailable', 'wants a login'],
    local: [`file://${child.directory}`, 'SourceRefused', 'Its URL is not https://'],
  }).map(async ([name, [url, reason, cause]]) => {
    const parent = await committed(CHART);
    await addSubmodule(parent, 'web/templates', url, child);
    const chart = await applyOnce(namespace, name, {
      ...inGit(await overHttp(parent, { authorization: basic(login) })),
      authSecret,
    });
    expect((await chart.reaches(reason)).message).toMatch(
      new RegExp(`The submodule web/templates cannot be fetched.*${cause}`),
    );
  });
  await Promise.all(failures);
});

test.concurrent('a submodule counts towards the limits of its repository', async () => {
  const [parent, child] = [await committed(CHART), await committed({ big: Buffer.alloc(2 ** 20) })];
  const blob = await child.git('rev-parse', 'HEAD:big');
  const copies = Array.from({ length: 501 }, (_, index) => ['--cacheinfo', `100644,${blob},copy-${index}`]);
  await child.git('update-index', '--add', ...copies.flat());
  await child.git('commit', '--quiet', '--message=Many copies');
  await addSubmodule(parent, 'web/files', await overHttp(child), child);

  const chart = await applyOnce(namespace, 'large', inGit(await overHttp(parent)));

  expect((await stalls(chart)).message).toContain('its files take over 500 MiB');
});

test.concurrent('a file in Git LFS is refused by name, unless the chart ignores it', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
  const repository = await committed({ ...CHART, 'web/files/rules.json': pointer });
  const chart = await applyOnce(namespace, 'lfs', inGit(await overHttp(repository)));
  expect((await stalls(chart)).message).toContain('files/rules.json is in Git LFS');

  await repository.commit({ 'web/.helmignore': 'files/\n' });
  expect((await edit(chart, { timeout: 99 })).reason).toBe('Deployed');
});

test.concurrent('a values file may be anywhere in the repository, and a change of it upgrades', async () => {
  const repository = await committed({ ...CHART, 'web/templates/map.yaml': MAP, 'env/prod.yaml': { colour: 'red' } });
  const spec = { ...inGit(await overHttp(repository)), valuesFiles: ['../env/prod.yaml'], ...CHECKED };
  const chart = await namespace.installChart('beside', spec);

  await repository.commit({ 'env/prod.yaml': { colour: 'green' } });
  await checkAndFollow(chart);
  expect(await colourOf('beside')).toBe('green');

  await chart.apply({ valuesFiles: ['../../prod.yaml'] });
  expect((await chart.reaches('InvalidSpec')).message).toContain('spec.valuesFiles[0]');
});

test.concurrent('after a force-push, status says that the commit is gone, and how to move on', async () => {
  const repository = await committed({ ...CHART, 'web/templates/map.yaml': MAP });
  const commit = await repository.git('rev-parse', 'HEAD');
  const chart = await namespace.installChart('forced', { ...inGit(await overHttp(repository)), backOffLimit: 0 });
  await repository.git('commit', '--quiet', '--amend', '--message=Rewritten');
  await repository.git('reflog', 'expire', '--expire=now', '--all');
  await repository.git('gc', '--quiet', '--prune=now');

  const { message } = await edit(chart, { set: { colour: 'red' } });

  expect(message).toContain(`no longer has the deployed commit ${commit}`);
  const [, command] = /`kubectl helmchart (.*?)`/.exec(message);
  expect((await after(chart, () => plugin(...command.split(' ')))).release.commit).toBe(
    await repository.git('rev-parse', 'HEAD'),
  );
});

test.concurrent("the hash of a tag stands for the tag's commit", async () => {
  const repository = await gitRepository();
  const commit = await repository.commit(CHART, 'v1');

  const chart = await applyOnce(
    namespace,
    'tag',
    inGit(await overHttp(repository), await repository.git('rev-parse', 'v1')),
  );

  expect((await deployed(chart)).commit).toBe(commit);
});
