import { existsSync, readdirSync } from 'node:fs';
import { cp, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { run } from '../support/command.js';
import { startController } from '../support/controller-process.js';
import { inCheckout } from '../support/environment.js';
import { doMainJob } from '../support/main-job.js';
import { startPage, useBrowser } from '../support/page.js';
import { createRunnerAccount } from '../support/runner-account.js';
import { useNamespace } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';

const open = useBrowser();

/** A copy has the uncommitted work too, and packing it does not rebuild the dist/ that other tests are running. */
async function copyOfCheckout() {
  const copy = scratchDirectory();
  const listing = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: inCheckout('.'),
  });
  const files = listing.split('\0').filter((file) => file && existsSync(inCheckout(file)));
  await Promise.all(files.map((file) => cp(inCheckout(file), join(copy, file))));
  return copy;
}

async function tarball() {
  const cwd = await copyOfCheckout();
  await symlink(inCheckout('node_modules'), join(cwd, 'node_modules'));
  const output = await run('npm', ['pack', '--silent'], { cwd });
  return join(cwd, output.trim().split('\n').at(-1));
}

async function gitUrl() {
  const cwd = await copyOfCheckout();
  const git = (...args) => run('git', ['-c', 'user.name=e2e', '-c', 'user.email=e2e@example.test', ...args], { cwd });
  await git('init');
  await git('add', '--all');
  await git('commit', '--no-gpg-sign', '--message=Snapshot');
  return `git+file://${cwd}`;
}

async function install(source) {
  const prefix = scratchDirectory();
  const npmInstall = ['npm', 'install', `--prefix=${prefix}`, '--prefer-offline', '--no-audit', '--no-fund', source];
  await run(inCheckout('test/cluster/outside'), npmInstall);
  return join(prefix, 'node_modules/.bin');
}

test.concurrent.each([
  ['npm pack', tarball, useNamespace('pack')],
  ['a git URL', gitUrl, useNamespace('git')],
])('the package installed from %s does the main job, and has the plugin and its page', async (_, source, namespace) => {
  const [bin] = await Promise.all([source().then(install), createRunnerAccount(namespace)]);
  const controller = startController(join(bin, 'helm-controller'), ['--watch-namespace', namespace.name]);

  await doMainJob(namespace, 'hello');

  const withPlugin = [`PATH=${bin}:${process.env.PATH}`, 'kubectl', 'helmchart'];
  expect(await run('env', [...withPlugin, '--help'])).toContain('rollback NAME [REVISION]');
  await namespace.applyChart('offered', { ignore: true });
  expect(await run('env', [...withPlugin, 'status', '-n', namespace.name])).toMatch(/^offered /m);
  const completing = [...withPlugin.toSpliced(2, 0, '__complete'), 'wait', '-n', namespace.name, 'off'];
  expect(await run('env', completing)).toBe('offered\n:4\n');
  const server = await startPage(['--no-open', '-n', namespace.name], { program: join(bin, 'kubectl-helmchart') });
  await (await open(server.address)).shows('offered');
  expect(readdirSync(join(bin, '..')).filter((name) => !name.startsWith('.'))).toEqual(['helm-controller']);
  expect(await controller.terminate()).toMatchObject({ code: 0 });
});
