/** Where the cache is not believed without a look at the API server. */
import { isDeepStrictEqual } from 'node:util';
import type { HelmChart } from '../../api/chart.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import { usesVariables } from '../../job/related.js';
import type { Cluster } from '../../kube/cluster.js';
import { Blocked, blockedAt } from '../blocked-error.js';
import type { Observed } from '../decide/observed.js';
import type { Decision } from '../decide/step.js';
import { summarizeChart, variablesIn, type Cache } from './cache.js';

/**
 * For some seconds after its CRD is upgraded, a watch still drops the fields that the earlier CRD lacked. Such a status
 * must not be taken for one that has lost `internal`.
 */
export function mayBePruned(chart: HelmChart): boolean {
  return !!chart.status?.jobName && !latestIn(readRecord(chart));
}

/** Gives nothing if the HelmChart has changed since, which its watch will tell. */
export async function readWhole(chart: HelmChart, cache: Cache, cluster: Cluster): Promise<HelmChart | undefined> {
  const { namespace, name, resourceVersion } = chart.metadata;
  // The controller's role lists HelmCharts, and does not get them.
  const [stored] = await cluster.charts.list(namespace, { fieldSelector: `metadata.name=${name}` });
  if (stored?.metadata.resourceVersion !== resourceVersion) return undefined;
  const whole = summarizeChart(stored);
  if (!mayBePruned(whole)) cache.charts.correct(whole);
  return whole;
}

export function needsLiveRead(chart: HelmChart, { steps, claim }: Decision): boolean {
  if (chart.metadata.deletionTimestamp) return false;
  // Two blocked charts would otherwise take turns at being Queued, as fast as status can be written.
  if (claim?.kind.startsWith('Wait')) return readRecord(chart).blocked?.cause === 'Inputs';
  return steps.some(({ kind }) => kind === 'CreateJob');
}

/**
 * The last look before a Job starts. Each kind has a watch of its own, so the cache can show a new HelmChart, and not
 * yet the HelmChartConfig or the variables that were applied just before it. Throws Blocked unless the API server holds
 * what the cache gave. `variablesKey` names the ConfigMap, or is "".
 */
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
