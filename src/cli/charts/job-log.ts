/** Reads the logs of a HelmChart's Jobs. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { HelmChart } from '../../api/chart.js';
import { HELM_CONTAINER, LABEL } from '../../api/names.js';
import { readRecord } from '../../api/status/record.js';
import type { ProposedPlan } from '../../api/status/status.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import type { V1Pod } from '../../kube/types.js';
import { diffIn } from '../output/plan.js';
import { getChart } from './lookup.js';
import { explain, phaseOf } from './phase.js';

/** The HelmChart is polled, because both the Job's name and its pod may change during the wait. */
const POLL_MS = 500;

/** Opens the latest Job's log. With `follow`, it waits for a Job that is due, and tells `onWaiting` each new cause. */
export async function openLatestLog(
  cluster: Cluster,
  ref: Ref,
  { follow = false, onWaiting }: { follow?: boolean; onWaiting: (cause: string) => void },
): Promise<AsyncGenerator<string>> {
  let reported: string | undefined;
  for (;;) {
    const chart = await getChart(cluster, ref);
    const { attempt } = readRecord(chart);
    const isRunning = !!attempt && !attempt.outcome;
    const waitsForNext = follow && !isRunning && isJobDue(chart);
    const log = attempt && !waitsForNext && (await logOf(cluster, chart, attempt.jobName, follow));
    if (log) return log;
    if (!waitsForNext && !(follow && isRunning)) throw new Error(whyNoLog(chart));

    const current = explain(phaseOf(chart));
    if (current !== reported) onWaiting(current);
    reported = current;
    await sleep(POLL_MS);
  }
}

/** Reads a plan's diff from the log of the Job that made the plan. */
export async function readPlanDiff(cluster: Cluster, chart: HelmChart, plan: ProposedPlan): Promise<string[]> {
  const log: string[] = [];
  for await (const line of (await logOf(cluster, chart, plan.jobName)) ?? []) log.push(line);
  const lines = diffIn(log, plan);
  if (!lines) throw new Error(`the log of Job ${plan.jobName} is gone`);
  return lines;
}

function isJobDue(chart: HelmChart): boolean {
  return phaseOf(chart).phase === 'Progressing';
}

function whyNoLog(chart: HelmChart): string {
  const { attempt } = readRecord(chart);
  const current = explain(phaseOf(chart));
  if (!attempt) return `${chart.metadata.name} has had no Job. ${current}`;
  return attempt.outcome
    ? `the log of Job ${attempt.jobName} is gone. ${current}`
    : `Job ${attempt.jobName} has not started (-f waits for it). ${current}`;
}

/** Returns the log of one of a chart's Jobs, if that Job has a pod in which Helm has started. */
async function logOf(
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

/** Kubernetes may give a Job a second pod and then stop that pod, so a pod that succeeded or still runs ranks higher. */
function rank({ status }: V1Pod): number {
  const state = status?.containerStatuses?.find(({ name }) => name === HELM_CONTAINER)?.state;
  if (state?.terminated) return state.terminated.exitCode === 0 ? 3 : 1;
  return state?.running ? 2 : 0;
}
