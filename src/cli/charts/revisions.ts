/** Reads Helm's records of a HelmChart's release, with the user's own rights. */
import { diffRevision, listRevisions } from '../../../job-image/src/index.js';
import type { RecordQuery, RevisionDiff, RevisionSummary, World } from '../../../job-image/src/index.js';
import { placeOf, type HelmChart } from '../../api/chart.js';
import { pick } from '../../api/objects.js';
import { hasSecretValues } from '../../job/related.js';
import type { Cluster } from '../../kube/cluster.js';
import { endpointOf } from '../preview/job-pool.js';

export async function revisionsOf(cluster: Cluster, chart: HelmChart): Promise<RevisionSummary[]> {
  return listRevisions(await queryFor(cluster, chart), worldOf(cluster));
}

export async function changesInRevision(cluster: Cluster, chart: HelmChart, revision: number): Promise<RevisionDiff> {
  return diffRevision(await queryFor(cluster, chart), worldOf(cluster), revision);
}

async function queryFor({ configs }: Cluster, chart: HelmChart): Promise<RecordQuery> {
  const { metadata, spec, status } = chart;
  // An overlay that cannot be read may name Secrets.
  const hideValues = await configs.get(metadata).then(
    (config) => hasSecretValues(spec, { config: config?.spec }),
    () => true,
  );
  return { release: pick(status?.release ?? placeOf(chart), ['name', 'namespace']), driver: spec.driver, hideValues };
}

function worldOf(cluster: Cluster): World {
  const output = { log: () => undefined, error: () => undefined };
  return { env: {}, endpoint: endpointOf(cluster), signal: new AbortController().signal, output };
}
