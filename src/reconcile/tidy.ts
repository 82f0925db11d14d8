/** Which of a HelmChart's Jobs, ConfigMaps and Secrets have served their purpose. */
import type { Attempt } from '../api/status.js';
import type { Manifests } from '../job/manifests.js';
import type { JobView, OwnedView } from '../job/views.js';
import type { Observed } from './observed.js';
import { carries } from './progress.js';
import type { Decision } from './step.js';

const JOBS_KEPT = 3;
/** Time for a sidecar that ships logs to finish and exit by itself. */
const SIDECAR_GRACE_MS = 10_000;

const isCheck = (attempt?: Attempt): boolean => attempt?.action === 'Check';

/** For when the latest attempt, `last`, has ended. `next` is about to be created. */
export function tidy(
  observed: Observed,
  last: Attempt | undefined,
  next?: Manifests & { attempt: Attempt },
): Pick<Decision, 'steps' | 'wakeAt'> {
  const { jobs, pods, configMaps, secrets, now } = observed;
  const newestFirst = jobs
    .filter((job) => !job.deletedAt)
    .sort((a, b) => (b.attempt?.number ?? 0) - (a.attempt?.number ?? 0));
  // Checks are counted apart, or they would soon push out every Job whose log is worth reading.
  const newest = (ofChecks: boolean, count: number): JobView[] =>
    newestFirst
      .filter((job) => isCheck(job.attempt) === ofChecks)
      .slice(0, count - Number(!!next && isCheck(next.attempt) === ofChecks));
  const kept = [...newest(false, JOBS_KEPT), ...newest(true, 1)];

  const isHeldBySidecar = ({ attempt }: JobView): boolean =>
    !!attempt && pods.filter(carries(attempt)).some((pod) => pod.helm.kind === 'Exited' && pod.hasRunningSidecar);
  const sidecarsDueAt = next ? now : Date.parse(last?.outcome?.at ?? '') + SIDECAR_GRACE_MS;
  // Neither of these would ever end, and a suspended Job would run Helm again if it were resumed.
  const isStuck = (job: JobView): boolean => job.suspended || (isHeldBySidecar(job) && now >= sidecarsDueAt);

  const inUse = [...kept.flatMap((job) => job.mounts), next?.configMap?.metadata?.name, next?.secret?.metadata?.name];
  const isUnused = ({ metadata }: OwnedView): boolean => !inUse.includes(metadata.name);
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
