/** What an upgrade would make, without making it. Secrets are in all of this, so none of it may be printed. */
import { isDeepStrictEqual } from 'node:util';
import { kubeVersionFlag } from '../chart/crds.js';
import { originOf } from '../chart/origin.js';
import { isStoredAs } from '../chart/stored.js';
import { throughGate } from '../gate/gate.js';
import { templateArguments, upgradeArguments } from '../helm/flags.js';
import { jsonIn } from '../helm/output.js';
import { during, Failure } from '../io/failure.js';
import { edited, objectsIn, type ManifestObject } from '../objects/manifest.js';
import { HOOK } from '../objects/ownership.js';
import { methodFor } from '../release/method.js';
import type { Amendment, ChartFile, ReleaseRecord } from '../release/record/record.js';
import type { UpgradeContext } from './context.js';

export type Rendered = Pick<ReleaseRecord, 'config' | 'manifest' | 'hooks'> & { isApproximate?: boolean };

async function dryRun(context: UpgradeContext, amendments: Amendment[]): Promise<ReleaseRecord> {
  const { helm, postRenderer, request, source } = context;
  await source.fetch();
  const args = [
    ...upgradeArguments(request, source.args, await methodFor(context)),
    '--dry-run=server',
    '--output=json',
  ];
  const output = throughGate(context, { amendments: () => amendments }, (options) =>
    helm.read(args, { ...options, postRenderer }),
  );
  return jsonIn(await during('render', output)) as ReleaseRecord;
}

/** Whether the source gives this very chart. If a kind is missing, Helm renders nothing, and the version has to tell. */
export async function sourceGives(context: UpgradeContext, chart: ReleaseRecord['chart']): Promise<boolean> {
  const [given, stored] = [await context.source.fetch(), originOf(chart.metadata)];
  if (given.commit) return given.commit === stored.commit || given.content === stored.content;
  if (given.version !== stored.version) return false;
  // A chart may refuse to render as an upgrade, as for want of a password that it has generated.
  if (isStoredAs(given.files, chart)) return true;
  try {
    return isSameChart((await dryRun(context, [])).chart, chart);
  } catch (error) {
    if (lacksKind(error)) return true;
    throw error;
  }
}

/** A dry run or, if the chart needs CRDs that it `bringsCrds` for, its manifest as rendered without the cluster. */
export async function render(
  context: UpgradeContext,
  amendments: Amendment[],
  { isUpgrade, bringsCrds }: { isUpgrade: boolean; bringsCrds: boolean },
): Promise<Rendered> {
  try {
    return await dryRun(context, amendments);
  } catch (error) {
    if (!bringsCrds || !lacksKind(error)) throw error;
    return { ...withHooksApart(await template(context, [`--is-upgrade=${isUpgrade}`])), isApproximate: true };
  }
}

export async function template(context: UpgradeContext, flags: string[]): Promise<string> {
  const { cluster, helm, postRenderer, request, source } = context;
  await source.fetch();
  const args = [...templateArguments(request, source.args), ...(await kubeVersionFlag(cluster)), ...flags];
  return during('render', helm.read(args, { postRenderer }));
}

function withHooksApart(output: string): Rendered {
  const eventsOf = ({ metadata }: ManifestObject): string[] | undefined =>
    metadata.annotations?.[HOOK]?.toLowerCase().split(/\s*,\s*/);
  return {
    manifest: edited(output, (object) => (eventsOf(object) ? '' : object.yaml)),
    hooks: objectsIn(output)
      .filter(eventsOf)
      .map((object) => ({ manifest: object.yaml, events: eventsOf(object) })),
  };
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
