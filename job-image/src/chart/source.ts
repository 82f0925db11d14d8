/** The chart that the arguments name, for steps that need it before the upgrade. */
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DRY_RUN_FLAGS } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import type { ReleaseRecord } from '../release/history.js';
import type { Run } from '../run.js';

/** After `upgrade --install NAME`. */
const CHART_AT = 3;

export function chartArgs({ args, request }: Run): string[] {
  return args.slice(CHART_AT, CHART_AT + request.chartArgCount);
}

/** The run with its chart downloaded, and the archive's digest. One that is a file already cannot change, and has none. */
export async function withLocalChart(run: Run): Promise<{ run: Run; digest?: string }> {
  const { args, helm, request } = run;
  if (args[CHART_AT]?.startsWith('/')) return { run };
  const folder = mkdtempSync(join(tmpdir(), 'chart-'));
  await helm.run(['pull', ...chartArgs(run), `--destination=${folder}`]);
  const archive = join(folder, ...readdirSync(folder));
  return {
    run: {
      ...run,
      args: args.toSpliced(CHART_AT, request.chartArgCount, archive),
      request: { ...request, chartArgCount: 1 },
    },
    digest: createHash('sha256').update(readFileSync(archive)).digest('hex').slice(0, 32),
  };
}

/** The revision that this upgrade would make. Secrets are in it, so it must not be printed. */
export async function dryRun({ helm }: Run, upgrade: string[]): Promise<ReleaseRecord> {
  const output = await helm.read([
    ...upgrade.filter((arg) => !DRY_RUN_FLAGS.includes(arg)),
    '--dry-run=server',
    '--output=json',
  ]);
  // A registry's "Pulled:" lines may come first.
  return JSON.parse(output.slice(output.search(/^\{/m))) as ReleaseRecord;
}

/** Whether a dry run failed on a kind that the cluster does not serve, as it does before a chart's own CRDs are in. */
export function lacksKind(error: unknown): boolean {
  return error instanceof Failure && error.message.includes('no matches for kind');
}

/** From its Chart.yaml. */
export async function chartMetadata(run: Run): Promise<{ name: string; version: string }> {
  const { parse } = await import('yaml');
  const text = await run.helm.read(['show', 'chart', ...chartArgs(run)]);
  return parse(text, { schema: 'failsafe' }) as { name: string; version: string };
}

/** The manifest, without hooks, as rendered with no cluster to check it against. It must not be printed either. */
export async function renderOffline({ api, args, helm }: Run, isUpgrade: boolean): Promise<string> {
  const { gitVersion } = await api.get<{ gitVersion: string }>('/version');
  const isForUpgrade = (arg: string): boolean =>
    [...DRY_RUN_FLAGS, '--reset-values'].includes(arg) || arg.startsWith('--history-max=');
  return helm.read([
    'template',
    ...args.slice(CHART_AT - 1).filter((arg) => !isForUpgrade(arg)),
    '--no-hooks',
    `--is-upgrade=${isUpgrade}`,
    `--kube-version=${gitVersion}`,
  ]);
}
