/** Plans what applying some manifests would change in the cluster. */
import { keyOf } from '../../api/key.js';
import type { Cluster } from '../../kube/cluster.js';
import { placeIn } from '../manifests/findings.js';
import { chartOf, type Manifests } from '../manifests/manifests.js';
import { endpointOf, runAll } from './job-pool.js';
import type { LocalHost } from './local-job.js';
import { MergedCluster, type AffectedChart } from './merged-cluster.js';
import { previewOf, type Preview } from './plans.js';
import { planWithPrerequisites } from './prerequisites.js';
import { previewRemoval, successorsOf } from './removals.js';

const NO_SETTINGS =
  "the controller's settings cannot be read from its Deployment, so the built-in defaults stand in for them";

interface PreviewOptions {
  /** The manifests before the change. What they have and the input lacks is deleted. */
  base?: Manifests;
  /** The ConfigMap that holds the cluster's variables, as `namespace/name`. */
  variablesKey?: string;
  onProgress: (text: string) => void;
  warn: (text: string) => void;
}

export interface Previews {
  previews: Preview[];
  /** Without a base: the keys of the live HelmCharts beside those of the input, which the change may have removed. */
  unchecked?: string[];
}

export async function previewManifests(
  manifests: Manifests,
  cluster: Cluster,
  options: PreviewOptions,
): Promise<Previews> {
  const { base, onProgress, warn } = options;
  const merged = await MergedCluster.of(manifests, cluster, options);
  const [charts, removed] = [await merged.affectedCharts(), await merged.removedCharts()];
  const { unreadable } = manifests;
  // The change may be the one that repairs such a file.
  for (const each of base?.unreadable ?? [])
    warn(`--base: ${placeIn(each)}: ${each.message}. Its removal would not show`);
  if (charts.length + unreadable.length + (base?.ours.length ?? 0) === 0)
    throw new Error('the input has no HelmChart, and nothing that one in the cluster refers to');
  if (!merged.knowsSettings) warn(NO_SETTINGS);

  const remaining = manifests
    .all('HelmChart')
    .filter(({ refusals }) => refusals.length === 0)
    .map(chartOf);
  const predecessors = new Map(
    removed.flatMap((chart) => successorsOf(chart, remaining).map(({ metadata }) => [keyOf(metadata), chart] as const)),
  );
  const plan = (some: AffectedChart[], expectsKinds?: boolean): Promise<Preview[]> => {
    const tasks = some.map((affected) => {
      const [overlay, predecessor] = [manifests.get('HelmChartConfig', affected.key), predecessors.get(affected.key)];
      const work = (host: LocalHost): Promise<Preview> =>
        previewOf(affected, overlay, merged, { ...host, expectsKinds, predecessor });
      return { name: affected.key, work };
    });
    return runAll(tasks, endpointOf(cluster), onProgress);
  };
  const removals = removed.map((chart) => ({
    name: keyOf(chart.metadata),
    work: (host: LocalHost) => previewRemoval(chart, remaining, merged, host),
  }));

  const previews = [
    ...unreadable.map((each) => ({ name: placeIn(each), error: each.message, warnings: [] })),
    ...(await runAll(removals, endpointOf(cluster), onProgress)),
    ...(await planWithPrerequisites(charts, plan)),
  ];
  const checked = new Set(charts.map(({ key }) => key));
  return { previews, unchecked: base ? undefined : (await merged.neighbours()).filter((key) => !checked.has(key)) };
}
