import type { HelmChart } from '../../api/chart.js';
import { HELM_CONTAINER, LABEL } from '../../api/names.js';
import type { Cluster } from '../../kube/cluster.js';
import type { V1Pod } from '../../kube/types.js';

/** The log of one of a chart's Jobs, if it has a pod in which Helm has started. */
export async function logOf(
  { pods }: Cluster,
  { metadata: { namespace, uid } }: HelmChart,
  jobName: string,
  follow = false,
): Promise<AsyncGenerator<string> | undefined> {
  const found = await pods.list(namespace, { labelSelector: `${LABEL.chartUid}=${uid},job-name=${jobName}` });
  const [best] = found.filter((pod) => rank(pod) > 0).sort((a, b) => rank(b) - rank(a));
  const name = best?.metadata?.name;
  return name ? pods.log({ namespace, name }, HELM_CONTAINER, follow) : undefined;
}

/** Kubernetes may give one Job a second pod, and then stop it. */
function rank({ status }: V1Pod): number {
  const state = status?.containerStatuses?.find(({ name }) => name === HELM_CONTAINER)?.state;
  if (state?.terminated) return state.terminated.exitCode === 0 ? 3 : 1;
  return state?.running ? 2 : 0;
}
