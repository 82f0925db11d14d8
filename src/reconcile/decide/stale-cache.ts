/** When the cache is not to be trusted. A list makes the API server read the whole namespace, so this must be rare. */
import type { HelmChart } from '../../api/chart.js';
import { FINALIZER } from '../../api/names.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import type { JobSummary } from '../../job/read/summaries.js';
import type { Observed } from './observed.js';
import { carries, hasNoJob, latestAttempt } from './progress.js';

export interface Runs extends Pick<Observed, 'chart' | 'jobs' | 'pods'> {
  /** An earlier HelmChart of this name vanished during an attempt, whose pod the watch may have yet to bring. */
  mayHaveRunningPredecessor?: boolean;
  /** The cache lacks the pods that had succeeded by then. */
  podsListedAt?: number;
}

/** How long a Job may be without a pod before its events are worth reading. */
const NO_POD_MS = 2000;
/** The same for a pod that has not started. A new one often has a passing Warning, such as a volume not yet known. */
const NO_START_MS = 10_000;

/** The name of a Job that is missing, most likely because the watch has yet to bring it. It can be asked for alone. */
export function awaitedJob(cached: Runs, now: number): string | undefined {
  const attempt = latestAttempt(cached);
  if (!attempt || attempt.outcome || isOlder(attempt, NO_POD_MS, now)) return undefined;
  return cached.jobs.some(carries(attempt)) ? undefined : attempt.jobName;
}

/** Adds a Job that was asked for by name, unless it is another HelmChart's. */
export function withJob<T extends Runs>(cached: T, job: JobSummary | undefined): T {
  if (job?.chart.uid !== cached.chart.metadata.uid) return cached;
  return { ...cached, jobs: [...cached.jobs.filter(({ metadata }) => metadata.name !== job.metadata.name), job] };
}

/** Whether cached Jobs and pods could mislead, by hiding one that exists or showing one as not yet started. */
export function mayBeStale(cached: Runs, now: number): boolean {
  if (cached.mayHaveRunningPredecessor) return true;
  // If status was lost, nothing says which Job is the latest.
  if (hasLostStatus(cached.chart)) return true;
  const attempt = latestAttempt(cached);
  if (!attempt) return false;
  // A Job outranks status only if it still exists: a lost one's name is reused, and a late watch replays the first.
  const recorded = latestIn(readRecord(cached.chart));
  if (recorded && recorded.startedAt !== attempt.startedAt) return true;
  if (attempt.outcome) return attempt.outcome.result === 'Cancelled' || mayHaveUnseenJob(attempt);

  const job = cached.jobs.find(carries(attempt));
  const helm = cached.pods.find(carries(attempt))?.helm;
  if (helm?.kind === 'Running') return false;
  if (helm?.kind === 'Exited') return helm.code !== 0 && mayHaveUnseenSuccess(attempt, cached);
  if (!job || job.ended) return true;
  if (!helm) return isOlder(attempt, NO_POD_MS, now);
  return helm.kind === 'Unaccounted' || !!helm.blockedBy || isSlowToStart(attempt, now);
}

export function isSlowToStart(attempt: Attempt, now: number): boolean {
  return isOlder(attempt, NO_START_MS, now);
}

function mayHaveUnseenJob(attempt: Attempt): boolean {
  return hasNoJob(attempt) && !!attempt.outcome?.quietAt;
}

/** Kubernetes may give a Job a second pod, whose failure must not hide that the first has succeeded. */
function mayHaveUnseenSuccess({ startedAt }: Attempt, { podsListedAt = 0 }: Runs): boolean {
  return Date.parse(startedAt) <= podsListedAt;
}

/** Until it has our finalizer, a chart runs no Job. The API server gives it a status, but no conditions. */
function hasLostStatus({ metadata: { generation, finalizers = [] }, status }: HelmChart): boolean {
  // An error is reported without a look at the Jobs.
  const record = readRecord({ status });
  const isBlank = !status?.conditions || (!!record.blocked && !latestIn(record));
  return isBlank && (generation > 1 || finalizers.includes(FINALIZER));
}

function isOlder({ startedAt }: Attempt, ms: number, now: number): boolean {
  return now >= Date.parse(startedAt) + ms;
}
