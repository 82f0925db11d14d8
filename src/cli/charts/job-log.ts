/** Reads the logs of a HelmChart's Jobs. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { HelmChart } from '../../api/chart.js';
import { HELM_CONTAINER, LABEL } from '../../api/names.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import type { ProposedPlan } from '../../api/status/status.js';
import { summarizeJob, summarizePod, type PodSummary } from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import type { V1Pod } from '../../kube/types.js';
import { diffIn } from '../output/plan.js';
import { getChart } from './lookup.js';
import { explain, phaseOf } from './phase.js';

/** The HelmChart is polled, because both the Job's name and its pod may change during the wait. */
const POLL_MS = 500;

interface LogOptions {
  /** Whether the log of the last check is wanted. */
  check?: boolean;
  follow?: boolean;
  /** Hears each new cause of a wait for a Job that is due. */
  onWaiting: (cause: string) => void;
}

/** Opens the log of the latest Job that did more than check. With `follow`, it waits for a Job that is due. */
export async function openLatestLog(
  cluster: Cluster,
  ref: Ref,
  { check = false, follow = false, onWaiting }: LogOptions,
): Promise<AsyncGenerator<string>> {
  if (check) return openCheckLog(cluster, await getChart(cluster, ref), follow);
  let reported: string | undefined;
  for (;;) {
    const chart = await getChart(cluster, ref);
    const job = latestJobOf(chart);
    const isRunning = !!job?.isRunning;
    const waitsForNext = follow && !isRunning && isJobDue(chart);
    const log = job && !waitsForNext && (await logOf(cluster, chart, job.name, follow));
    if (log) return log;
    if (!waitsForNext && !(follow && isRunning)) throw new Error(whyNoLog(chart));

    const current = explain(phaseOf(chart));
    if (current !== reported) onWaiting(current);
    reported = current;
    await sleep(POLL_MS);
  }
}

/** The newest Job that did more than check. */
export function latestJobOf(chart: HelmChart): { name: string; isRunning: boolean } | undefined {
  const record = readRecord(chart);
  const { attempt, history = [] } = record;
  const latest = latestIn(record);
  // The history has a check only if it has repaired something, and only the latest check's Job is kept.
  if (latest?.action === 'Check' && history[0]?.jobName === latest.jobName)
    return { name: latest.jobName, isRunning: false };
  if (attempt && attempt.action !== 'Check') return { name: attempt.jobName, isRunning: !attempt.outcome };
  const entry = history.find(({ action }) => action !== 'Check');
  return entry && { name: entry.jobName, isRunning: false };
}

async function openCheckLog(cluster: Cluster, chart: HelmChart, follow: boolean): Promise<AsyncGenerator<string>> {
  const { namespace, name, uid } = chart.metadata;
  const jobs = await cluster.jobs.list(namespace, { labelSelector: `${LABEL.chartUid}=${uid}` });
  const checks = jobs.flatMap((job) => summarizeJob(job).attempt ?? []).filter(({ action }) => action === 'Check');
  for (const { jobName } of checks.sort((a, b) => b.number - a.number)) {
    const log = await logOf(cluster, chart, jobName, follow);
    if (log) return log;
  }
  throw new Error(`${name} has no check whose log is kept`);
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
  const job = latestJobOf(chart);
  const current = explain(phaseOf(chart));
  if (!job) return `${chart.metadata.name} has had no Job. ${current}`;
  return job.isRunning
    ? `Job ${job.name} has not started (-f waits for it). ${current}`
    : `the log of Job ${job.name} is gone. ${current}`;
}

/** Returns the log of one of a chart's Jobs, if that Job has a pod in which Helm has started. */
async function logOf(
  cluster: Cluster,
  chart: HelmChart,
  jobName: string,
  follow = false,
): Promise<AsyncGenerator<string> | undefined> {
  const pod = await podOf(cluster, chart, jobName);
  return pod && cluster.pods.log(pod.metadata, HELM_CONTAINER, follow);
}

/** The pod of one of a chart's Jobs in which Helm has started, if there is one. */
export async function podOf(
  { pods }: Cluster,
  { metadata }: HelmChart,
  jobName: string,
): Promise<PodSummary | undefined> {
  const found = await pods.list(metadata.namespace, {
    labelSelector: `${LABEL.chartUid}=${metadata.uid},job-name=${jobName}`,
  });
  const [best] = found.filter((pod) => rank(pod) > 0).sort((a, b) => rank(b) - rank(a));
  return best && summarizePod(best);
}

/** Kubernetes may give a Job a second pod and then stop that pod, so a pod that succeeded or still runs ranks higher. */
function rank({ status }: V1Pod): number {
  const state = status?.containerStatuses?.find(({ name }) => name === HELM_CONTAINER)?.state;
  if (state?.terminated) return state.terminated.exitCode === 0 ? 3 : 1;
  return state?.running ? 2 : 0;
}
