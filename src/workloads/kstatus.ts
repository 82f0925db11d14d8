/** kstatus's rules for the three kinds of workload, in one form. */
import type { WorkloadKind } from '../api/runner/request.js';
import type { V1DaemonSet, V1Deployment, V1StatefulSet } from '../kube/types.js';

export type RawWorkload = V1Deployment | V1StatefulSet | V1DaemonSet;

export interface Standing {
  wanted: number;
  /** How many of its pods serve. */
  available: number;
  /** How many its strategy lets be down in a rollout. */
  spare: number;
  /** What keeps it from being what kstatus calls Current. */
  lack?: string;
  /** Whether its own status says that it has yet to reach its spec. */
  isUpdating: boolean;
  hasFailed?: boolean;
}

export function standingOf(kind: WorkloadKind, workload: RawWorkload): Standing {
  const { metadata = {}, status } = workload;
  const standing = RULES[kind](workload as never);
  if (metadata.deletionTimestamp) return { ...standing, lack: 'it is being deleted', hasFailed: true };
  if (status?.observedGeneration === metadata.generation) return standing;
  return { ...standing, lack: 'its controller has yet to see its spec', isUpdating: true };
}

const RULES = { Deployment: deployment, StatefulSet: statefulSet, DaemonSet: daemonSet };

function deployment({ spec, status = {} }: V1Deployment): Standing {
  const { replicas: wanted = 1, strategy = {}, paused } = spec ?? {};
  const { replicas = 0, updatedReplicas = 0, availableReplicas: available = 0, conditions = [] } = status;
  const updated = paused ? wanted : updatedReplicas;
  const reasonOf = (type: string): string | undefined => conditions.find((each) => each.type === type)?.reason;
  const isRolledOut = [undefined, 'NewReplicaSetAvailable', 'DeploymentPaused'].includes(reasonOf('Progressing'));
  const hasFailed = reasonOf('Progressing') === 'ProgressDeadlineExceeded';
  const lack = lackOf({ wanted, available, updated, replicas }) ?? (isRolledOut ? undefined : 'it has yet to roll out');
  const causes = [
    hasFailed && 'its rollout has passed its deadline',
    lack,
    lack && reasonOf('ReplicaFailure') === 'FailedCreate' && 'its pods cannot be created',
  ];
  return {
    wanted,
    available,
    spare: strategy.type === 'Recreate' ? wanted : share(strategy.rollingUpdate?.maxUnavailable, wanted),
    lack: causes.filter(Boolean).join(', and ') || undefined,
    isUpdating: !isRolledOut,
    hasFailed,
  };
}

function statefulSet({ spec, status }: V1StatefulSet): Standing {
  const { replicas: wanted = 1, updateStrategy: { type, rollingUpdate = {} } = {} } = spec ?? {};
  const { replicas = 0, availableReplicas: available = 0, updatedReplicas = 0 } = status ?? {};
  // Those that its strategy leaves as they are count as up to date.
  const updated = type === 'OnDelete' ? wanted : updatedReplicas + (rollingUpdate.partition ?? 0);
  return {
    wanted,
    available,
    spare: share(rollingUpdate.maxUnavailable, wanted),
    lack: lackOf({ wanted, available, updated, replicas }),
    isUpdating: status?.currentRevision !== status?.updateRevision && updated < wanted,
  };
}

function daemonSet({ spec, status }: V1DaemonSet): Standing {
  const { type, rollingUpdate } = spec?.updateStrategy ?? {};
  const { desiredNumberScheduled: wanted = 0, numberAvailable: available = 0, ...counts } = status ?? {};
  const { currentNumberScheduled: replicas = 0, updatedNumberScheduled = 0 } = counts as Record<string, number>;
  const updated = type === 'OnDelete' ? wanted : updatedNumberScheduled;
  return {
    wanted,
    available,
    spare: share(rollingUpdate?.maxUnavailable, wanted),
    lack: lackOf({ wanted, available, updated, replicas }),
    isUpdating: updated < replicas,
  };
}

function lackOf({
  wanted,
  available,
  updated,
  replicas,
}: Record<'wanted' | 'available' | 'updated' | 'replicas', number>): string | undefined {
  if (available < wanted) return `${available} of ${wanted} pods are available`;
  if (updated < wanted) return `${updated} of ${wanted} pods are up to date`;
  if (replicas <= wanted) return undefined;
  return replicas > updated
    ? 'its new pods have yet to replace the old ones'
    : `it has ${replicas} pods, and is to have ${wanted}`;
}

/** A number or a percentage. It is rounded up and is at least one, since to call a rollout a fault is the worse mistake. */
function share(limit: number | string = 1, of: number): number {
  return Math.max(typeof limit === 'number' ? limit : Math.ceil((of * parseInt(limit)) / 100), 1);
}
