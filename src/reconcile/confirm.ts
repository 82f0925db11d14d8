/**
 * The last look before a Job is started or replaced. Each kind has a watch of its own, so the cache can show a new
 * HelmChart, and not yet the HelmChartConfig or the variables that were applied just before it.
 */
import { isDeepStrictEqual } from 'node:util';
import { usesVariables, type Related } from '../job/related.js';
import type { Cluster } from '../kube/cluster.js';
import { variablesIn } from './cache.js';
import type { Observed } from './observed.js';
import { readRelated } from './secrets.js';
import type { Decision } from './step.js';

export function needsConfirming({ steps }: Decision): boolean {
  return steps.some((step) => step.kind === 'CreateJob' || (step.kind === 'DeleteJob' && step.foreground));
}

/** What the API server holds now, or nothing if the cache was right. */
export async function correctedRelated(
  { chart, related }: Pick<Observed, 'chart' | 'related'>,
  cluster: Cluster,
  clusterVariables: string,
): Promise<Related | undefined> {
  const [namespace, name] = clusterVariables.split('/');
  const [config, variables] = await Promise.all([
    cluster.configs.get(chart.metadata).then((found) => found?.spec),
    namespace && name && usesVariables(chart.spec)
      ? cluster.configMaps.get({ namespace, name }).then((found) => variablesIn(clusterVariables, found))
      : related.variables,
  ]);
  const wasRight = isDeepStrictEqual([config, variables], [related.config, related.variables]);
  return wasRight ? undefined : readRelated(chart, { config, variables }, cluster);
}
