import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { errorCodeFor, parse } from '../../../src/cli/command-line/kubectl-syntax.js';
import { COMMANDS } from '../../../src/cli/commands/index.js';
import { complete } from '../../../src/cli/command-line/completion.js';
import { loadKubeConfig } from '../../../src/kube/kubeconfig.js';

test.each([
  ['-n apps status', { namespace: 'apps' }],
  ['status -n=apps -ojson', { namespace: 'apps', output: 'json' }],
  ['status -A --context=c', { 'all-namespaces': true, context: 'c' }],
  ['-o json -A=true status', { output: 'json', 'all-namespaces': true }],
  ['logs -fn apps web', { follow: true, namespace: 'apps' }],
  ['logs web --follow=false', { follow: false }],
  ['status -Ao=json', { 'all-namespaces': true, output: 'json' }],
  ['logs web -fn=apps', { follow: true, namespace: 'apps' }],
])('%s is read as kubectl would', (line, flags) => expect(parse(line.split(' '))).toHaveProperty('flags', flags));

test.each([
  ['stats', 'unknown command "stats"'],
  ['wait', 'usage: kubectl helmchart wait NAME'],
  ['run a b', 'usage: kubectl helmchart run NAME'],
  ['approve web ', 'usage: kubectl helmchart approve NAME [ID]'],
  ['run web -A', 'run has no flag -A'],
  ['--as=admin run web', 'run has no flag --as'],
  ['logs web --follow=maybe', '--follow takes no value'],
  ['status --follow=false', 'status has no flag --follow:'],
  ['-n --context status', '-n needs a value'],
  ['status -n', '-n needs a value'],
  ['status -n -A', '-n needs a value'],
  ['status -n a/b', 'not the name of a namespace'],
  ['status -o wide', '-o takes only json'],
])('"%s" is refused', (line, message) => expect(() => parse(line.split(' '))).toThrow(message));

test('--help with any value runs nothing', () =>
  expect(parse(['run', 'web', '--help=false'])).toHaveProperty('kind', 'Help'));

test('what follows -- stays as it is', () => expect(parse(['import', '--', '-n=a'])).toHaveProperty('args', ['-n=a']));

test.each([
  ['diff', 2],
  ['-n --context diff web', 2],
  ['status diff -x', 1],
])('an error in "%s" exits with %i', (line, code) => expect(errorCodeFor(line.split(' '))).toBe(code));

test.each(COMMANDS)('$name has help and a section in the manual', ({ name }) => {
  expect(parse([name, '--help'])).toHaveProperty('text', expect.stringContaining(`kubectl helmchart ${name}`));
  expect(parse(['help', name])).toEqual(parse([name, '-h']));
  expect(readFileSync(new URL('../../../docs/plugin.md', import.meta.url), 'utf8')).toContain(`\n## ${name}\n`);
});

test.each([
  ['r', ['run', 'rollback', 'resume']],
  ['-n apps wait ', ['apps-web']],
  ['wait web --f', ['--for']],
  ['wait --for R', ['Ready', 'RolledBack']],
  ['wait --for=R', ['Ready', 'RolledBack']],
  ['help r', ['run', 'rollback', 'resume']],
  ['wait -n ', []],
  ['rollback web ', []],
  ['import ', []],
])('"%s" is completed with %j', async (line, expected) => {
  const candidates = await complete(line.split(' '), async ({ namespace }) => [`${namespace}-web`]);
  expect(candidates.map((each) => each.split('\t')[0])).toEqual(expected);
});

const folder = mkdtempSync(join(tmpdir(), 'kubeconfigs-'));
afterAll(() => rmSync(folder, { recursive: true }));

function kubeconfig(name: string): string {
  const clusters = [name, 'shared'].map((each) => ({ name: each, cluster: { server: `https://${name}.test` } }));
  const contexts = [name, 'shared'].map((each) => ({ name: each, context: { cluster: each } }));
  writeFileSync(join(folder, name), JSON.stringify({ clusters, contexts, 'current-context': name }));
  return join(folder, name);
}
const searchPath = [join(folder, 'absent'), kubeconfig('first'), kubeconfig('second')].join(delimiter);

test.each([
  ['the first file of KUBECONFIG chooses the context', {}, 'first'],
  ['the first file wins a name that two have', { context: 'shared' }, 'first'],
  ['--context may be in any file', { context: 'second' }, 'second'],
  ['--kubeconfig replaces KUBECONFIG', { kubeconfig: kubeconfig('third') }, 'third'],
])('%s', (_, choice, host) =>
  expect(loadKubeConfig(choice, searchPath).getCurrentCluster()?.server).toBe(`https://${host}.test`),
);

test.each([
  [{ context: 'third' }, searchPath, 'has no context "third"'],
  [{ kubeconfig: 'absent' }, searchPath, 'there is no kubeconfig absent'],
  [{}, join(folder, 'absent'), `no cluster to connect to in ${join(folder, 'absent')}`],
])('%j never falls back to another cluster', (choice, path, message) =>
  expect(() => loadKubeConfig(choice, path)).toThrow(message),
);

test('a broken kubeconfig is named, and not quoted', () => {
  const path = join(folder, 'broken');
  writeFileSync(path, 'token: hunter2\n  users: [');
  expect(() => loadKubeConfig({ kubeconfig: path })).toThrow(`the kubeconfig ${path} cannot be read`);
  expect(() => loadKubeConfig({ kubeconfig: path })).not.toThrow('hunter2');
});
