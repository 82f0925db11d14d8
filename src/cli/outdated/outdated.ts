/** `outdated`, on the cluster's HelmCharts or on manifests. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Cluster } from '../../kube/cluster.js';
import { placeIn, refusalFindings } from '../manifests/findings.js';
import { offlineContext } from '../manifests/load.js';
import { chartOf, Manifests } from '../manifests/manifests.js';
import { MergedCluster, type AffectedChart } from '../preview/merged-cluster.js';
import { planCandidates, type Candidate } from './costs.js';
import { findNewer, type Found, type Outdated } from './versions.js';

export type OutdatedRow = Outdated & { plans?: Candidate[] };

export interface OutdatedOptions {
  /** Whether each newer version is planned against the live release. */
  plans?: boolean;
  variablesKey?: string;
  timeoutSeconds: number;
  onProgress: (text: string) => void;
}

export async function outdatedInCluster(
  charts: HelmChart[],
  cluster: Cluster,
  options: OutdatedOptions,
): Promise<OutdatedRow[]> {
  const merged = await MergedCluster.of(new Manifests({ documents: [], unread: [] }, ''), cluster, options);
  const found = await findNewer(charts, merged.surroundings, options);
  const affected = charts.map((live) => ({ key: keyOf(live.metadata), live }));
  return options.plans ? withPlans(found, affected, { merged, cluster, ...options }) : found.map(({ row }) => row);
}

/** The cluster is needed only for plans. Versions are looked up with no login but those in the manifests. */
export async function outdatedInManifests(
  manifests: Manifests,
  connect: () => Cluster,
  { name, ...options }: OutdatedOptions & { name?: string },
): Promise<OutdatedRow[]> {
  const { defaults, variables } = offlineContext(manifests, options.variablesKey);
  const chosen = manifests.ours.filter((each) => each.kind === 'HelmChart' && (!name || each.name === name));
  if (name && chosen.length === 0) throw new Error(`the input has no HelmChart "${name}"`);
  const invalid = chosen
    .filter(({ refusals }) => refusals.length > 0)
    .map((each): OutdatedRow => {
      const error = refusalFindings(each)
        .map((finding) => `${placeIn(finding)}: ${finding.message}`)
        .join('; ');
      return { namespace: each.namespace, name: each.name, error };
    });
  const unreadable = manifests.unreadable.map((each) => ({ namespace: '', name: placeIn(each), error: each.message }));
  const charts = chosen.filter(({ refusals }) => refusals.length === 0).map(chartOf);
  const found = await findNewer(
    charts,
    {
      defaults,
      variables: () => Promise.resolve(variables),
      read: (namespace, reference) => Promise.resolve(manifests.object(namespace, reference)),
    },
    options,
  );
  if (!options.plans) return [...found.map(({ row }) => row), ...invalid, ...unreadable];

  const cluster = connect();
  const merged = await MergedCluster.of(manifests, cluster, options);
  const rows = await withPlans(found, await merged.affectedCharts(), { merged, cluster, ...options });
  return [...rows, ...invalid, ...unreadable];
}

async function withPlans(
  found: Found[],
  affected: AffectedChart[],
  context: Parameters<typeof planCandidates>[2],
): Promise<OutdatedRow[]> {
  const candidates = await planCandidates(found, new Map(affected.map((each) => [each.key, each])), context);
  return found.map(({ row }) => ({ ...row, plans: candidates.get(keyOf(row)) ?? [] }));
}
