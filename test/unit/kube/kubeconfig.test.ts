import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { loadKubeConfig } from '../../../src/kube/kubeconfig.js';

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

test('a kubeconfig may be in UTF-16, and its paths are relative to it', () => {
  const path = join(folder, 'from-powershell');
  const clusters = [{ name: 'a', cluster: { server: 'https://a.test', 'certificate-authority': 'ca.crt' } }];
  const config = { clusters, contexts: [{ name: 'a', context: { cluster: 'a' } }], 'current-context': 'a' };
  writeFileSync(path, `\ufeff${JSON.stringify(config)}`, 'utf16le');
  expect(loadKubeConfig({ kubeconfig: path }).getCurrentCluster()?.caFile).toBe(join(folder, 'ca.crt'));
});
