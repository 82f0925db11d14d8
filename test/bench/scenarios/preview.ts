/** The plugin on a repository of manifests. */
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { FIXTURE_REPO, inCheckout } from '../../support/environment.js';
import { helmChart } from '../../support/helm-chart.js';
import { figure, median, range, ratio, seconds } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';

const ROUNDS = 5;
const DIFFED = 20;

export const title = `The plugin, median of ${ROUNDS} rounds`;

const run = promisify(execFile);
const plugin = (...args: string[]) => run('node', [inCheckout('dist/kubectl-helmchart.js'), ...args]);

export async function measure(stage: Stage) {
  const root = mkdtempSync(join(tmpdir(), 'bench-'));
  const folderOf = (count: number, specOf: (index: number) => Record<string, unknown>) => {
    const folder = mkdtempSync(join(root, 'manifests-'));
    for (const index of range(count))
      writeFileSync(join(folder, `${index}.yaml`), stringify(helmChart(`chart-${index}`, specOf(index))));
    return folder;
  };
  const valuesContent = stringify(Object.fromEntries(range(20).map((at) => [`group${at}`, { size: at, name: 'x' }])));
  const chained = (index: number) => ({
    chart: 'echo',
    repo: FIXTURE_REPO,
    valuesContent,
    dependsOn: index > 0 ? [{ name: `chart-${index - 1}` }] : [],
  });
  const [few, many] = [500, 5000].map((count) => folderOf(count, chained));

  const hello = { chart: 'hello', repo: FIXTURE_REPO, wait: false, valuesContent: 'replicas: 0' };
  await Promise.all(range(DIFFED).map((index) => stage.deploy(`chart-${index}`, hello)));
  const changed = folderOf(DIFFED, () => ({ ...hello, valuesContent: 'replicas: 1' }));
  const diff = async () => {
    const { stdout } = await plugin('diff', '-f', changed, `--namespace=${NAMESPACE}`).catch((error) => error);
    if (!stdout.includes(`${DIFFED} of ${DIFFED} would change`)) throw new Error(`diff printed: ${stdout}`);
  };
  const dryRuns = async () => {
    for (const index of range(DIFFED))
      await run('helm', [
        'upgrade',
        `chart-${index}`,
        'hello',
        `--namespace=${NAMESPACE}`,
        `--repo=${FIXTURE_REPO}`,
        '--set=replicas=1',
        '--dry-run=server',
      ]);
  };

  const steps = [() => plugin('lint', '-f', few), () => plugin('lint', '-f', many), diff, dryRuns];
  const times = steps.map((): number[] => []);
  for (const at of range(ROUNDS * steps.length)) {
    const start = performance.now();
    await steps[at % steps.length]();
    times[at % steps.length].push(performance.now() - start);
  }
  rmSync(root, { recursive: true });
  const [lintFew, lintMany, ours, helm] = times.map(median);
  return [
    figure('lint of 500 HelmCharts', lintFew, seconds, 2000),
    ratio('lint of 5,000 / of 500', [lintMany, lintFew], seconds, 10),
    ratio(`diff -f of ${DIFFED} charts / as many dry runs of Helm in a row`, [ours, helm], seconds, 1.5),
  ];
}
