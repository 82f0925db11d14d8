/** Reads HelmCharts from the cluster. */
import { dependenciesOf, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import type { Connection } from '../connection.js';

/** HelmCharts by `namespace/name`. A dependency that could not be read has the reason instead. */
export type ChartsByKey = Map<string, HelmChart | 'NotFound' | 'Forbidden'>;

export function notFound({ namespace, name }: Ref): Error {
  return new Error(`there is no HelmChart "${name}" in namespace "${namespace}"`);
}

export async function getChart({ charts }: Cluster, ref: Ref): Promise<HelmChart> {
  const chart = await charts.get(ref);
  if (!chart) throw notFound(ref);
  return chart;
}

export interface Selection {
  name?: string;
  allNamespaces?: boolean;
  selector?: string;
}

/** The HelmCharts that a command's arguments select. The result's `namespace` is empty if they are from all. */
export async function selectCharts(
  { cluster, namespace }: Connection,
  { name, allNamespaces, selector }: Selection,
): Promise<Connection & { charts: HelmChart[] }> {
  checkSelection({ name, allNamespaces, selector });
  if (name) return { cluster, namespace, charts: [await getChart(cluster, { namespace, name })] };
  const scope = allNamespaces ? '' : namespace;
  return { cluster, namespace: scope, charts: await cluster.charts.list(scope, { labelSelector: selector }) };
}

export function checkSelection({ name, allNamespaces, selector }: Selection): void {
  if (name && (allNamespaces || selector)) throw new Error(`${allNamespaces ? '-A' : '-l'} cannot be used with a NAME`);
}

export function noCharts(namespace: string): string {
  return namespace ? `No HelmCharts found in ${namespace} namespace.` : 'No HelmCharts found.';
}

export function refuseIfDeleted({ metadata }: HelmChart): void {
  if (metadata.deletionTimestamp) throw new Error(`${metadata.name} is being deleted`);
}

/** Returns the given HelmCharts and all that they depend on, directly or not. */
export async function withDependencies(cluster: Cluster, charts: HelmChart[]): Promise<ChartsByKey> {
  const known: ChartsByKey = new Map(charts.map((chart) => [keyOf(chart.metadata), chart]));
  // A Map visits the entries that are added while it is iterated.
  for (const chart of known.values()) {
    const unread = typeof chart === 'string' ? [] : dependenciesOf(chart).filter((key) => !known.has(key));
    for (const key of unread) {
      const [namespace = '', name = ''] = key.split('/');
      const found = await cluster.charts.get({ namespace, name }).catch((error: unknown) => {
        if (hasCode(error, 403)) return 'Forbidden' as const;
        throw error;
      });
      known.set(key, found ?? 'NotFound');
    }
  }
  return known;
}
