/** Reading and annotating the HelmChart that a command names. */
import type { HelmChart } from '../../api/chart.js';
import { GROUP } from '../../api/names.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import type { Invocation } from '../command-line/options.js';
import { json } from '../output/text.js';

export function refOf({ namespace, args: [name = ''] }: Invocation): Ref {
  return { namespace, name: nameIn(name) };
}

/** Also takes what `kubectl get -o name` prints. */
export function nameIn(argument: string): string {
  return argument.replace(/^helmcharts?(\.[a-z.]+)?\/(?=.)/, '');
}

export function notFound({ namespace, name }: Ref): Error {
  return new Error(`there is no HelmChart "${name}" in namespace "${namespace}"`);
}

export async function getChart({ charts }: Cluster, ref: Ref): Promise<HelmChart> {
  const chart = await charts.get(ref);
  if (!chart) throw notFound(ref);
  return chart;
}

export function refuseIfDeleted({ metadata }: HelmChart): void {
  if (metadata.deletionTimestamp) throw new Error(`${metadata.name} is being deleted`);
}

/** Patches the chart's metadata, and says so as kubectl does. */
export async function amend(
  { connect, flags, print }: Invocation,
  { metadata }: HelmChart,
  patch: { resourceVersion?: string; annotations: Record<string, string | null> },
  done: string,
): Promise<void> {
  const chart = await connect().charts.merge(metadata, { metadata: patch });
  print(flags.output ? json(chart) : `helmchart.${GROUP}/${metadata.name} ${done}`);
}
