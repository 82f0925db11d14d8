/** What an upgrade would make, without making it. Secrets are in all of this, so none of it may be printed. */
import { isDeepStrictEqual } from 'node:util';
import { during, Failure } from '../failure.js';
import { templateArgs, upgradeArgs } from '../helm/flags.js';
import { jsonIn } from '../helm/output.js';
import { edited, objectsIn, type ManifestObject } from '../objects/manifest.js';
import type { ChartFile, ReleaseRecord } from '../release/history.js';
import type { Run } from '../run.js';
import { originOf } from './origin.js';

export type Rendered = Pick<ReleaseRecord, 'config' | 'manifest' | 'hooks'> & { isApproximate?: boolean };

/** `args` must name a chart that has been fetched. */
export async function dryRun(run: Run, args = upgradeArgs(run)): Promise<ReleaseRecord> {
  const output = await during('render', run.helm.read([...args, '--dry-run=server', '--output=json']));
  return jsonIn(output) as ReleaseRecord;
}

/** Whether the source gives this very chart. If a kind is missing, Helm renders nothing, and the version has to tell. */
export async function sourceGives(run: Run, chart: ReleaseRecord['chart']): Promise<boolean> {
  const [given, stored] = [await run.source.fetch(), originOf(chart.metadata)];
  if (given.commit) return given.commit === stored.commit || given.content === stored.content;
  if (given.version !== stored.version) return false;
  try {
    return isSameChart((await dryRun(run)).chart, chart);
  } catch (error) {
    if (lacksKind(error)) return true;
    throw error;
  }
}

/** A dry run or, if the chart needs CRDs that it `bringsCrds` for, its manifest as rendered without the cluster. */
export async function render(
  run: Run,
  args: string[],
  { isUpgrade, bringsCrds }: { isUpgrade: boolean; bringsCrds: boolean },
): Promise<Rendered> {
  try {
    return await dryRun(run, args);
  } catch (error) {
    if (!bringsCrds || !lacksKind(error)) throw error;
    return {
      ...withHooksApart(await template(run, run.source.args, [`--is-upgrade=${isUpgrade}`])),
      isApproximate: true,
    };
  }
}

function withHooksApart(output: string): Rendered {
  const eventsOf = ({ metadata }: ManifestObject): string[] | undefined =>
    metadata.annotations?.['helm.sh/hook']?.toLowerCase().split(/\s*,\s*/);
  return {
    manifest: edited(output, (object) => (eventsOf(object) ? '' : object.yaml)),
    hooks: objectsIn(output)
      .filter(eventsOf)
      .map((object) => ({ manifest: object.yaml, events: eventsOf(object) })),
  };
}

export async function template(run: Run, chart: string[], flags: string[]): Promise<string> {
  // The plugin may have no cluster.
  const cluster = await run.api.find<{ gitVersion: string }>('/version');
  const version = cluster ? [`--kube-version=${cluster.gitVersion}`] : [];
  return during('render', run.helm.read([...templateArgs(run, chart), ...flags, ...version]));
}

/** Whether a dry run failed on a kind that the cluster does not serve, as it does before a chart's own CRDs are in. */
function lacksKind(error: unknown): boolean {
  return error instanceof Failure && error.message.includes('no matches for kind');
}

/** By its content and not by what it renders, which may be random. Helm does not store subcharts, so they are not seen. */
export function isSameChart(a: ReleaseRecord['chart'], b: ReleaseRecord['chart']): boolean {
  const filesOf = (files?: ChartFile[] | null): object =>
    Object.fromEntries((files ?? []).map(({ name, data }) => [name, data]));
  const contentOf = ({ metadata, templates, files, values }: ReleaseRecord['chart']): unknown[] => [
    metadata.version,
    metadata.appVersion,
    originOf(metadata).content,
    filesOf(templates),
    filesOf(files),
    values,
  ];
  return isDeepStrictEqual(contentOf(a), contentOf(b));
}
