/** `outdated` on a repository of manifests, whose charts come from a few large indexes. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { inCheckout } from '../../support/environment.js';
import { helmChart } from '../../support/helm-chart.js';
import { count, figure, median, range, ratio, seconds } from '../figures.js';

const [ROUNDS, CHARTS, REPOSITORIES, VERSIONS] = [5, 500, 5, 50];

export const title = `outdated, median of ${ROUNDS} rounds`;

/** With the fields that a public repository's entries have. */
function indexOf(charts: number) {
  const entry = (name: string, version: string) => ({
    apiVersion: 'v2',
    name,
    version,
    appVersion: version,
    created: '2030-01-01T00:00:00Z',
    description: 'A chart that is described in about as many words as the charts of a public repository are.',
    digest: 'ab'.repeat(32),
    keywords: ['web', 'server', 'example'],
    maintainers: [{ name: 'Example', url: 'https://example.test' }],
    urls: [`${name}-${version}.tgz`],
  });
  const versions = range(VERSIONS).map((at) => `${1 + Math.floor(at / 25)}.${Math.floor(at / 5) % 5}.${at % 5}`);
  const entries = range(charts).map((at) => [`app-${at}`, versions.map((version) => entry(`app-${at}`, version))]);
  return stringify({ apiVersion: 'v1', entries: Object.fromEntries(entries) }, { aliasDuplicateObjects: false });
}

export async function measure() {
  const root = mkdtempSync(join(tmpdir(), 'bench-'));
  const index = indexOf(CHARTS / REPOSITORIES);
  let reads = 0;
  const server = createServer((_, response) => response.end(index, () => reads++));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const urlOf = (at: number) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${at % REPOSITORIES}`;
  const manifests = mkdtempSync(join(root, 'manifests-'));
  for (const at of range(CHARTS)) {
    const spec = { chart: `app-${Math.floor(at / REPOSITORIES)}`, repo: urlOf(at), version: '1.0.0' };
    writeFileSync(join(manifests, `${at}.yaml`), stringify(helmChart(`chart-${at}`, spec)));
  }

  const env = { ...process.env, HELM_CONFIG_HOME: root, HELM_CACHE_HOME: root };
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { env });
  const plugin = (command: string) => run('node', inCheckout('dist/kubectl-helmchart.js'), command, '-f', manifests);
  for (const at of range(REPOSITORIES)) await run('helm', 'repo', 'add', `r${at}`, urlOf(at));
  const timed = async (work: () => Promise<unknown>) => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
  const outdated = async () => {
    const { stdout } = await plugin('outdated');
    if (stdout.match(/1\.0\.4 +1\.4\.4 +2\.4\.4/g)?.length !== CHARTS) throw new Error(`outdated printed: ${stdout}`);
  };

  const rounds = [];
  while (rounds.length < ROUNDS) {
    const theirs = await timed(() => plugin('lint').then(() => run('helm', 'repo', 'update')));
    reads = 0;
    rounds.push({ theirs, ours: await timed(outdated), reads });
  }
  rmSync(root, { recursive: true });
  const [ours, theirs] = ['ours', 'theirs'].map((side) => median(rounds.map((round) => round[side])));
  const size = `${(index.length / 1e6).toFixed(1)} MB`;
  return [
    figure(
      `Reads of ${REPOSITORIES} indexes of ${size}`,
      Math.max(...rounds.map((round) => round.reads)),
      count,
      REPOSITORIES,
    ),
    ratio(`outdated of ${CHARTS} HelmCharts / lint and helm repo update`, [ours, theirs], seconds, 2),
  ];
}
