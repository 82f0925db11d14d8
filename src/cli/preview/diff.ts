/** Plans what applying some manifests would change in the cluster. */
import type { Cluster } from '../../kube/cluster.js';
import { placeIn } from '../manifests/findings.js';
import type { Manifests } from '../manifests/manifests.js';
import type { LocalHost } from './local-job.js';
import { MergedCluster, type AffectedChart } from './merged-cluster.js';
import { previewOf, type Preview } from './plans.js';
import { planWithPrerequisites } from './prerequisites.js';
import { runAll } from './job-pool.js';

const NO_SETTINGS =
  "the controller's settings cannot be read from its Deployment, so the built-in defaults stand in for them";

interface PreviewOptions {
  /** The ConfigMap that holds the cluster's variables, as `namespace/name`. */
  variablesKey?: string;
  onProgress: (text: string) => void;
  warn: (text: string) => void;
}

export async function previewManifests(
  manifests: Manifests,
  cluster: Cluster,
  { variablesKey, onProgress, warn }: PreviewOptions,
): Promise<Preview[]> {
  const merged = await MergedCluster.of(manifests, cluster, variablesKey);
  const charts = await merged.affectedCharts();
  const plan = (some: AffectedChart[], expectsKinds?: boolean): Promise<Preview[]> => {
    const tasks = some.map((affected) => ({
      name: affected.key,
      work: (host: LocalHost) =>
        previewOf(affected, manifests.get('HelmChartConfig', affected.key), merged, { ...host, expectsKinds }),
    }));
    return runAll(tasks, (call) => cluster.raw({ ...call, body: call.body ?? Buffer.alloc(0) }), onProgress);
  };
  if (charts.length + manifests.unreadable.length === 0)
    throw new Error('the input has no HelmChart, and nothing that one in the cluster refers to');
  if (!merged.knowsSettings) warn(NO_SETTINGS);

  return [
    ...manifests.unreadable.map((each) => ({ name: placeIn(each), error: each.message, warnings: [] })),
    ...(await planWithPrerequisites(charts, plan)),
  ];
}
