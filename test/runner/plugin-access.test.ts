/** The plugin reaches the cluster wherever kubectl does, and reads large input within a small heap. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { kubectl, run } from '../support/command.js';
import { inCheckout, NODE_ADDRESS } from '../support/environment.js';
import { helmChart } from '../support/helm-chart.js';
import { startProxy } from '../support/proxy.js';
import { scratchDirectory } from '../support/scratch.js';

const config = JSON.parse(await kubectl(['config', 'view', '--raw', '--flatten', '--minify', '--output=json']));

function fileWith(content: string) {
  const file = join(scratchDirectory(), 'file.yaml');
  writeFileSync(file, content);
  return file;
}

const plugin = (variables: string[], ...args: string[]) =>
  run('env', [...variables, 'node', '--max-old-space-size=256', inCheckout('dist/kubectl-helmchart.js'), ...args]);

test.concurrent('it goes through HTTPS_PROXY, unless NO_PROXY names the cluster', async () => {
  const proxy = await startProxy({ username: 'user', password: 'for-the-proxy' });
  const [{ name, cluster }] = config.clusters;
  const host = `${NODE_ADDRESS}:${new URL(cluster.server).port}`;
  const clusters = [{ name, cluster: { ...cluster, server: `https://${host}` } }];
  const variables = [`KUBECONFIG=${fileWith(stringify({ ...config, clusters }))}`, `HTTPS_PROXY=${proxy.url}`];

  await plugin([...variables, `NO_PROXY=${NODE_ADDRESS}/32`], 'status');
  expect([...proxy.asked]).toEqual([]);
  await expect(plugin(variables, 'status')).rejects.toThrow('failed (1)');
  proxy.allowed.add(host);
  expect(JSON.parse(await plugin(variables, 'status', '-o', 'json'))).toHaveProperty('items');
});

test.concurrent("a login plugin's words are shown, and it may take longer than a request", async () => {
  await kubectl(['create', 'serviceaccount', 'slow-login']).catch(() => undefined);
  const token = (await kubectl(['create', 'token', 'slow-login'])).trim();
  const apiVersion = 'client.authentication.k8s.io/v1';
  const credential = fileWith(JSON.stringify({ apiVersion, kind: 'ExecCredential', status: { token } }));
  const script = `echo 'Enter the code ABCD' >&2; sleep 17; cat ${credential}`;
  const exec = { apiVersion, command: 'sh', args: ['-c', script], interactiveMode: 'Never' };
  const users = [{ name: config.users[0].name, user: { exec } }];

  await expect(plugin([`KUBECONFIG=${fileWith(stringify({ ...config, users }))}`], 'status')).rejects.toThrow(
    /Enter the code ABCD\n.*slow-login" cannot list/s,
  );
  await kubectl(['delete', 'serviceaccount', 'slow-login']);
});

test.concurrent('import ports a List of 3,000 releases', async () => {
  const url = 'https://charts.example.test';
  const source = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'HelmRepository', spec: { url } };
  const values = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, { enabled: true, size: at }]));
  const releases = Array.from({ length: 3000 }, (_, at) => ({
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: `app-${at}`, namespace: 'apps' },
    spec: { chart: { spec: { chart: 'app', sourceRef: { kind: source.kind, name: 'charts' } } }, values },
  }));
  const items = [{ ...source, metadata: { name: 'charts', namespace: 'apps' } }, ...releases];

  const output = await plugin([], 'import', '-f', fileWith(JSON.stringify({ apiVersion: 'v1', kind: 'List', items })));

  expect(output.match(/^kind: HelmChart$/gm)).toHaveLength(3000);
});

const item = `- ${JSON.stringify(helmChart('web', { chart: 'stable/nginx' }))}\n`;

test.concurrent.each([
  ['a list of 30 MB', '16777216 bytes', `apiVersion: v1\nkind: List\nitems:\n${item.repeat(30e6 / item.length)}`],
  ['a million documents', '50000 documents', 'a: 1\n---\n'.repeat(1e6)],
])('lint refuses %s, as over %s', async (_, limit, content) => {
  const file = fileWith(content);
  const said = join(scratchDirectory(), 'said');
  const lint = `node --max-old-space-size=256 ${inCheckout('dist/kubectl-helmchart.js')} lint -f ${file} >${said} 2>&1`;

  await expect(run('sh', ['-c', lint])).rejects.toThrow('failed (1)');
  expect(readFileSync(said, 'utf8')).toContain(`over the limit of ${limit}`);
});
