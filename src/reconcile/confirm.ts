/**
 * The last look before a Job starts. Each kind has a watch of its own, so the cache can show a new HelmChart, and not
 * yet the HelmChartConfig or the variables that were applied just before it.
 */
import { isDeepStrictEqual } from 'node:util';
import type { HelmChart } from '../api/chart.js';
import { usesVariables } from '../job/related.js';
import type { Cluster } from '../kube/cluster.js';
import { ApiError } from '../kube/transport.js';
import { variablesIn } from './cache.js';
import type { Observed } from './observed.js';
import { reportedObstacle } from './obstacle.js';
import type { Decision } from './step.js';

export function needsConfirming(chart: HelmChart, { steps, claim }: Decision): boolean {
  if (chart.metadata.deletionTimestamp) return false;
  // Two blocked charts would otherwise take turns at being Queued, as fast as status can be written.
  if (claim?.kind === 'WaitForSlot' || claim?.kind === 'WaitForRelease') return !!reportedObstacle(chart);
  return steps.some(({ kind }) => kind === 'CreateJob');
}

/** Nothing, if the API server holds what the cache gave. `variablesKey` names the ConfigMap, or is "". */
export async function whyUnconfirmed(
  { chart, related }: Pick<Observed, 'chart' | 'related'>,
  cluster: Cluster,
  variablesKey: string,
): Promise<string | undefined> {
  const behind = (what: string): string => `The controller's watch has yet to bring a change of ${what}`;
  try {
    const config = await cluster.configs.get(chart.metadata);
    if (!isDeepStrictEqual(config?.spec, related.config)) return behind('the HelmChartConfig');

    const [namespace, name] = variablesKey.split('/');
    if (!namespace || !name || !usesVariables(chart.spec)) return undefined;
    const variables = variablesIn(variablesKey, await cluster.configMaps.get({ namespace, name }));
    return isDeepStrictEqual(variables, related.variables) ? undefined : behind("the cluster's variables");
  } catch (error) {
    if (error instanceof ApiError) return `The Job's inputs cannot be read: ${error.message}`;
    throw error;
  }
}
