/**
 * The last look before a Job starts. Each kind has a watch of its own, so the cache can show a new HelmChart, and not
 * yet the HelmChartConfig or the variables that were applied just before it.
 */
import { isDeepStrictEqual } from 'node:util';
import type { HelmChart } from '../../api/chart.js';
import { readRecord } from '../../api/status/record.js';
import { usesVariables } from '../../job/related.js';
import type { Cluster } from '../../kube/cluster.js';
import { Blocked, blockedAt } from '../blocked-error.js';
import type { Observed } from '../decide/observed.js';
import type { Decision } from '../decide/step.js';
import { variablesIn } from './cache.js';

export function needsLiveRead(chart: HelmChart, { steps, claim }: Decision): boolean {
  if (chart.metadata.deletionTimestamp) return false;
  // Two blocked charts would otherwise take turns at being Queued, as fast as status can be written.
  if (claim?.kind.startsWith('Wait')) return readRecord(chart).blocked?.cause === 'Inputs';
  return steps.some(({ kind }) => kind === 'CreateJob');
}

/** Throws Blocked unless the API server holds what the cache gave. `variablesKey` names the ConfigMap, or is "". */
export async function confirmInputs(
  { chart, related }: Pick<Observed, 'chart' | 'related'>,
  cluster: Cluster,
  variablesKey: string,
): Promise<void> {
  const unread = blockedAt('Inputs', "The Job's inputs cannot be read");
  const behind = (what: string): Blocked =>
    new Blocked('Inputs', `The controller's watch has yet to bring a change of ${what}`);

  const config = await cluster.configs.get(chart.metadata).catch(unread);
  if (!isDeepStrictEqual(config?.spec, related.config)) throw behind('the HelmChartConfig');

  const [namespace, name] = variablesKey.split('/');
  if (!namespace || !name || !usesVariables(chart.spec)) return;
  const variables = variablesIn(variablesKey, await cluster.configMaps.get({ namespace, name }).catch(unread));
  if (!isDeepStrictEqual(variables, related.variables)) throw behind("the cluster's variables");
}
