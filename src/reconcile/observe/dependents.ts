/** Who may hold up the deletion of a HelmChart. Anyone can name it in `dependsOn`, so that alone gives no such power. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Defaults } from '../../job/defaults.js';
import { breachesOfLimits } from '../../job/validation/limits.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Charts } from '../decide/intent/dependencies.js';

/** For a chart that is being deleted, it leaves out each dependent whose Jobs may not write in the chart's namespace. */
export async function withEntitledDependents(
  { metadata }: HelmChart,
  charts: Charts,
  { cluster, config }: { cluster: Cluster; config: Defaults },
): Promise<Charts> {
  if (!metadata.deletionTimestamp) return charts;
  const isEntitled = async (other: HelmChart): Promise<boolean> => {
    const { namespace } = other.metadata;
    if (namespace === metadata.namespace) return true;
    const account = { namespace, name: other.spec.serviceAccountName || config.jobServiceAccount };
    return breachesOfLimits(other, config).length === 0 && cluster.mayCreate(account, 'secrets', metadata.namespace);
  };
  // The cache may gain a dependent before the decision is made, and that one counts until it has been looked at.
  const unentitled = new Set<string>();
  for (const other of charts.dependentsOf(keyOf(metadata)))
    if (!(await isEntitled(other))) unentitled.add(other.metadata.uid);
  const counts = (other: HelmChart, key: string): boolean =>
    key !== keyOf(metadata) || !unentitled.has(other.metadata.uid);
  return { ...charts, dependentsOf: (key) => charts.dependentsOf(key).filter((other) => counts(other, key)) };
}
