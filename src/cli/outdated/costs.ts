/** What an upgrade to each newer version would cost, by a plan against the live release. */
import { fetchChartFiles, type ChartFiles } from '../../../job-image/src/index.js';
import { keyOf } from '../../api/key.js';
import type { Spec } from '../../api/spec/spec.js';
import type { Cluster } from '../../kube/cluster.js';
import { endpointOf, runAll } from '../preview/job-pool.js';
import { runAsLocalJob, type LocalHost } from '../preview/local-job.js';
import type { AffectedChart, MergedCluster } from '../preview/merged-cluster.js';
import { previewOf, type Preview } from '../preview/plans.js';
import type { Found } from './versions.js';

export const DISTANCES = ['patch', 'minor', 'major'] as const;

export interface Candidate extends Omit<Preview, 'name'> {
  version: string;
}

/** By the HelmChart's key. `affected` has each chart of `found`. */
export async function planCandidates(
  found: Found[],
  affected: Map<string, AffectedChart>,
  { merged, cluster, onProgress }: { merged: MergedCluster; cluster: Cluster; onProgress: (text: string) => void },
): Promise<Map<string, Candidate[]>> {
  const tasks = found.flatMap((each) => {
    const key = keyOf(each.row);
    const chart = affected.get(key);
    let formerChart: Promise<ChartFiles | undefined> | undefined;
    return DISTANCES.flatMap((distance) => (chart && each.row[distance]) ?? []).map((version) => ({
      name: `${key} ${version}`,
      work: async (host: LocalHost): Promise<[string, Candidate]> => {
        const trial = {
          edit: (spec: Spec) => atVersion(spec, version),
          formerChart: await (formerChart ??= currentChart(each, host)),
        };
        const overlay = merged.manifests.get('HelmChartConfig', key);
        return [key, { version, ...(await previewOf(chart as AffectedChart, overlay, merged, { ...host, ...trial })) }];
      },
    }));
  });
  const candidates = new Map<string, Candidate[]>();
  for (const [key, candidate] of await runAll(tasks, endpointOf(cluster), onProgress))
    candidates.set(key, [...(candidates.get(key) ?? []), candidate]);
  return candidates;
}

/** A chart that is ignored is planned too, since the question is what would happen. */
export function atVersion(spec: Spec, version: string): Spec {
  const active = { ...spec, ignore: undefined };
  delete active.ignoreWhen;
  if (spec.git) return { ...active, git: { ...spec.git, ref: `refs/tags/${version}` } };
  const isInRegistry = [spec.chart, spec.repo].some((each) => each?.trim().startsWith('oci://'));
  const chart = isInRegistry ? spec.chart?.trim().replace(/(?<=(^|\/)[^/:@]+)[:@][^/]*$/, '') : spec.chart;
  return { ...active, chart, version };
}

/** Undefined if the source no longer has it. */
async function currentChart({ query, row }: Found, host: LocalHost): Promise<ChartFiles | undefined> {
  if (!query || !row.current) return undefined;
  const { command } = query;
  const { location, source } = command.request;
  const chart = location.kind === 'Registry' ? location.chart.replace(/[:@][^/]*$/, '') : location.chart;
  const version = location.kind === 'Git' ? `refs/tags/${row.current}` : row.current;
  const request = {
    ...command.request,
    location: { ...location, chart, version },
    source: { ...source, range: undefined },
  };
  return runAsLocalJob(command, host, (world) => fetchChartFiles(request, world)).catch(() => undefined);
}
