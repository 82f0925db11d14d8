/** One change may bring both a chart and what that needs, such as a CRD or a Secret, which the cluster does not have yet. */
import { dependenciesOf } from '../../api/chart.js';
import { changes } from '../output/previews.js';
import { chartOf } from '../manifests/manifests.js';
import type { AffectedChart } from './merged-cluster.js';
import type { Preview } from './plans.js';

/**
 * Plans the charts, allowing for those that need another to be applied first. A chart that lacks a kind is planned
 * again if another adds CRDs. A chart that lacks an object gets a remark instead of an error if a dependency changes.
 */
export async function planWithPrerequisites(
  charts: AffectedChart[],
  plan: (charts: AffectedChart[], expectsKinds?: boolean) => Promise<Preview[]>,
): Promise<Preview[]> {
  const previews = new Map((await plan(charts)).map((preview) => [preview.name, preview]));
  const bringsCrds = ({ change }: Preview): boolean =>
    !!change?.diffs.some(({ action, object }) => action !== 'Remove' && object.startsWith('CustomResourceDefinition '));
  const lackingKinds = charts.filter(({ key }) => previews.get(key)?.lacks === 'Kind');
  if (lackingKinds.length > 0 && [...previews.values()].some(bringsCrds))
    for (const preview of await plan(lackingKinds, true)) previews.set(preview.name, preview);

  const needs = new Map(charts.map((affected) => [affected.key, needsOf(affected)]));
  return [...previews.values()].map((preview) => {
    // A Set visits the entries that are added while it is iterated.
    const all = new Set(preview.lacks === 'Object' ? needs.get(preview.name) : []);
    for (const key of all) for (const next of needs.get(key) ?? []) all.add(next);
    const first = [...all].find((key) => changes(previews.get(key) ?? { name: key, warnings: [] }));
    const remark = `It is untried, since it may need something that comes with ${first}. As the cluster is: ${preview.error}`;
    return first ? { ...preview, error: undefined, remark, awaitsAnotherChart: true } : preview;
  });
}

function needsOf({ manifest, live }: AffectedChart): string[] {
  const chart = manifest && manifest.refusals.length === 0 ? chartOf(manifest) : live;
  return chart ? dependenciesOf(chart) : [];
}
