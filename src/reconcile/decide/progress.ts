/** How far the latest attempt has come, as its Job and pod show it. */
import { makesRevision } from '../../api/runner/request.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import { resultOf, type Result } from '../../job/read/result.js';
import type { JobSummary, PodSummary } from '../../job/read/summaries.js';
import type { Observed } from './observed.js';

export type Progress =
  /** There is no attempt, or status already has its outcome. */
  | { kind: 'Settled' }
  | { kind: 'Starting'; attempt: Attempt }
  | { kind: 'Blocked'; attempt: Attempt; job: JobSummary; cause: string }
  | { kind: 'Running'; attempt: Attempt }
  | { kind: 'Ended'; attempt: Attempt; result: Result; sawExit: boolean }
  /** The Job was never created, or was deleted along with its pod. Nobody can tell which. */
  | { kind: 'Lost'; attempt: Attempt };

/**
 * A pod on a lost node is Terminating for ever, and its Helm may well be running. But the API server refuses the pod's
 * token from a minute after its deletion, and remembers a token for 10 seconds. The rest allows for the clocks.
 */
const LOCKED_OUT_MS = 80_000;

type Seen = Pick<Observed, 'chart' | 'jobs' | 'pods' | 'now' | 'defaults' | 'startWarning'>;

export function progressOf(observed: Seen): Progress {
  const attempt = latestAttempt(observed);
  if (!attempt || attempt.outcome) return { kind: 'Settled' };
  const job = observed.jobs.find(carries(attempt));
  const pods = observed.pods.filter(carries(attempt));

  const live = pods.find((pod) => mayRunHelm(pod, observed));
  if (live && (live.helm.kind === 'Running' || !job)) return { kind: 'Running', attempt };
  const ended = !live && endOf(job, pods, isDoneAtExit(attempt, observed));
  if (ended) return { kind: 'Ended', attempt: asItTurnedOut(attempt, ended.result), ...ended };
  if (!job) return { kind: 'Lost', attempt };

  const cause = (live?.helm.kind === 'NotStarted' && live.helm.blockedBy) || observed.startWarning;
  return cause ? { kind: 'Blocked', attempt, job, cause } : { kind: 'Starting', attempt };
}

/**
 * A Job or pod carries its own record, which outranks status: status may have been lost, or a request to create the
 * Job may have landed after the controller gave up on it.
 */
export function latestAttempt({ chart, jobs, pods }: Pick<Observed, 'chart' | 'jobs' | 'pods'>): Attempt | undefined {
  const recorded = latestIn(readRecord(chart));
  const [found] = [...pods, ...jobs]
    .flatMap((summary) => (summary.chart.uid === chart.metadata.uid && summary.attempt) || [])
    .sort((a, b) => b.number - a.number || b.startedAt.localeCompare(a.startedAt));
  if (!found || !recorded) return found ?? recorded;
  const isUnaccounted = found.number === recorded.number && (!recorded.outcome || hasNoJob(recorded));
  return found.number > recorded.number || isUnaccounted ? found : recorded;
}

/** The next attempt takes such an attempt's Job name, so that at most one of the two Jobs can ever exist. */
export function hasNoJob({ outcome }: Attempt): boolean {
  return outcome?.result === 'Lost' || outcome?.reason === 'JobRejected';
}

/** What could still run Helm for this HelmChart, if anything. */
export function stillAtWork(observed: Seen): JobSummary | PodSummary | undefined {
  const { jobs, pods } = observed;
  const mayMakePod = ({ attempt, ended }: JobSummary): boolean => !ended && !(attempt && pods.some(carries(attempt)));
  return pods.find((pod) => mayRunHelm(pod, observed)) ?? jobs.find(mayMakePod);
}

export function carries(attempt: Attempt): (summary: JobSummary | PodSummary) => boolean {
  return (summary) => summary.attempt?.jobName === attempt.jobName && summary.attempt.startedAt === attempt.startedAt;
}

/** An Apply that has met a risk has changed nothing, and has made a plan instead. */
function asItTurnedOut(attempt: Attempt, { report }: Result): Attempt {
  return attempt.action === 'Apply' && report?.kind === 'Planned'
    ? { ...attempt, action: 'Plan', trigger: { ...attempt.trigger, planFirst: true }, approved: undefined }
    : attempt;
}

function mayRunHelm({ helm, deletedAt = Infinity }: PodSummary, { now }: Seen): boolean {
  return (helm.kind === 'NotStarted' || helm.kind === 'Running') && now < deletedAt + LOCKED_OUT_MS;
}

/** Whether the Job's success is all there is to know. A runner may have ended in a plan or given way, and a plain Helm not. */
function isDoneAtExit({ action }: Attempt, { chart, jobs }: Seen): boolean {
  const { digest, revision } = readRecord(chart).release ?? {};
  const images = new Set(jobs.map(({ image }) => image));
  // Only the runner reports a revision.
  const hasPlainHelm = !!digest && !revision && jobs.length > 1 && images.size === 1;
  return action === 'Uninstall' || (makesRevision({ action }) && hasPlainHelm);
}

/** The container's exit shows seconds before the Job's condition does, and says more. */
function endOf(
  job: JobSummary | undefined,
  pods: PodSummary[],
  needsNoReport: boolean,
): { result: Result; sawExit: boolean } | undefined {
  // Kubernetes may give one Job a second pod, and then stop it. That must not hide the first one's success.
  const succeeded = pods.filter(({ helm }) => helm.kind === 'Exited' && helm.code === 0);
  for (const { helm, disruption } of [...succeeded, ...pods]) {
    if (helm.kind === 'Exited') return { result: resultOf(helm, disruption), sawExit: true };
  }
  if (job?.ended?.succeeded) {
    const failure = { reason: 'JobInterrupted', message: 'its pod was deleted before its report was read' } as const;
    return { result: needsNoReport ? {} : { failure }, sawExit: true };
  }
  const message = pods[0] ? (pods[0].disruption ?? 'its pod was lost') : job?.ended?.message;
  return message ? { result: { failure: { reason: 'JobInterrupted', message } }, sawExit: false } : undefined;
}
