/** Which of a HelmChart's Jobs, ConfigMaps and Secrets have served their purpose. */
import { keyOf } from '../../api/key.js';
import { ACTIONS } from '../../api/runner/actions.js';
import type { Attempt } from '../../api/status/memory.js';
import { latestIn, readRecord, type StatusRecord } from '../../api/status/record.js';
import type { Manifests } from '../../job/manifests.js';
import type { JobSummary, OwnedSummary } from '../../job/read/summaries.js';
import type { Charts } from './intent/dependencies.js';
import type { Observed } from './observed.js';
import { carries, hasNoJob } from './progress.js';
import type { Decision } from './step.js';

const JOBS_KEPT = 3;
/** Time for a sidecar that ships logs to finish and exit by itself. */
const SIDECAR_GRACE_MS = 10_000;

const isCheck = (attempt?: Attempt): boolean => !!attempt && ACTIONS[attempt.action].isRoutine;

/** For when no Job runs. With `next`, the record's attempt is about to get those objects. */
export function cleanupOf(
  observed: Observed,
  record: StatusRecord,
  next?: Manifests,
): Pick<Decision, 'steps' | 'wakeAt'> {
  const [attempt, plan] = [latestIn(record), record.plan];
  const { jobs, pods, configMaps, secrets, now } = observed;
  const newestFirst = jobs
    .filter((job) => !job.deletedAt)
    .sort((a, b) => (b.attempt?.number ?? 0) - (a.attempt?.number ?? 0));
  // Checks are counted apart, or they would soon push out every Job whose log is worth reading.
  const newest = (ofChecks: boolean, count: number): JobSummary[] =>
    newestFirst
      .filter((job) => isCheck(job.attempt) === ofChecks)
      .slice(0, count - Number(!!next && isCheck(attempt) === ofChecks));
  const kept = [...newest(false, JOBS_KEPT), ...newest(true, 1)];

  // A plan's diff is in its Job's log, and so that Job stays for as long as the plan does.
  const isHeldBySidecar = (job: JobSummary): boolean =>
    !!job.attempt &&
    job.metadata.name !== plan?.jobName &&
    pods.filter(carries(job.attempt)).some((pod) => pod.helm.kind === 'Exited' && pod.hasRunningSidecar);
  const sidecarsDueAt = next ? now : Date.parse(attempt?.outcome?.at ?? '') + SIDECAR_GRACE_MS;
  // Neither of these would ever end, and a suspended Job would run Helm again if it were resumed.
  const isStuck = (job: JobSummary): boolean => job.suspended || (isHeldBySidecar(job) && now >= sidecarsDueAt);

  const inUse = [...kept.flatMap((job) => job.mounts), next?.configMap?.metadata?.name, next?.secret?.metadata?.name];
  const isUnused = ({ metadata }: OwnedSummary): boolean => !inUse.includes(metadata.name);
  return {
    steps: [
      ...newestFirst
        .filter((job) => !kept.includes(job) || isStuck(job))
        .map((job) => ({ kind: 'DeleteJob', job }) as const),
      ...configMaps.filter(isUnused).map((configMap) => ({ kind: 'DeleteConfigMap', configMap }) as const),
      ...secrets.filter(isUnused).map((secret) => ({ kind: 'DeleteSecret', secret }) as const),
    ],
    wakeAt: now < sidecarsDueAt && kept.some(isHeldBySidecar) ? sidecarsDueAt : undefined,
  };
}

/** Of the Jobs whose result is recorded and whose log holds no pending plan: a check's, or else the oldest. */
export function spareJob(namespace: string, jobs: JobSummary[], charts: Pick<Charts, 'get'>): JobSummary | undefined {
  const isSpare = ({ metadata, chart, attempt, deletedAt }: JobSummary): boolean => {
    const owner = charts.get(keyOf(chart));
    const record = readRecord(owner ?? {});
    const [latest, plan] = [latestIn(record), record.plan];
    if (metadata.namespace !== namespace || owner?.metadata.uid !== chart.uid || !attempt || !latest) return false;
    const isRecorded =
      attempt.number < latest.number ||
      (attempt.startedAt === latest.startedAt && !!latest.outcome?.at && !hasNoJob(latest));
    return isRecorded && !deletedAt && metadata.name !== plan?.jobName;
  };
  const rank = ({ attempt }: JobSummary): string => `${Number(!isCheck(attempt))} ${attempt?.startedAt}`;
  return jobs.filter(isSpare).sort((a, b) => rank(a).localeCompare(rank(b)))[0];
}
