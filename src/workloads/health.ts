/** The one rule of health, by kstatus. The wait, the soak, the root cause and `Healthy` all go by it. */
import type { V1ObjectMeta } from '../kube/types.js';
import { standingOf, type RawWorkload } from './kstatus.js';

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

/** Any object, as the API server has it. */
export interface Subject {
  apiVersion: string;
  kind: string;
  metadata: Pick<V1ObjectMeta, 'generation' | 'finalizers'> & { deletionTimestamp?: unknown };
  spec?: { replicas?: number; paused?: boolean; suspend?: boolean };
  status?: {
    observedGeneration?: unknown;
    conditions?: Condition[] | null;
    phase?: string;
    availableReplicas?: number;
  };
}

export interface Health {
  /** What keeps it from being healthy. Absent if nothing does. */
  lack?: string;
  /** Whether it will not get better by waiting. */
  hasFailed?: boolean;
  /** Whether its controller says that it is at work on it. */
  isUpdating?: boolean;
}

/** By group and kind. No other built-in kind has anything to wait for. */
const RULES: Record<string, (object: Subject) => Health> = {
  // Nothing rolls out until someone resumes it.
  'apps Deployment': (object) => (object.spec?.paused ? {} : standingOf('Deployment', object as RawWorkload)),
  'apps StatefulSet': (object) => standingOf('StatefulSet', object as RawWorkload),
  'apps DaemonSet': (object) => standingOf('DaemonSet', object as RawWorkload),
  'apps ReplicaSet': replicaSet,
  ' ReplicationController': replicaSet,
  'batch Job': job,
  ' Pod': pod,
  ' PersistentVolumeClaim': ({ status: { phase = 'Pending' } = {} }) =>
    phase === 'Bound' ? {} : { lack: `it is ${phase}`, hasFailed: phase === 'Lost' },
  'apiextensions.k8s.io CustomResourceDefinition': definition,
};

export function hasOwnRule(object: Pick<Subject, 'apiVersion' | 'kind'>): boolean {
  return typeOf(object) in RULES;
}

/** `custom` takes the place of the rule for the object's kind. */
export function healthOf(object: Subject, custom?: (object: Subject) => Health): Health {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  if (deletionTimestamp)
    return {
      lack: `it is being deleted${finalizers.length > 0 ? `, and is held by ${finalizers.join(' and ')}` : ''}`,
    };
  const own = !custom && RULES[typeOf(object)];
  return own ? own(object) : (unobserved(object) ?? (custom ?? byConditions)(object));
}

/** Whether a Job or a pod has run to its end, well or not. */
export function hasFinished(object: Subject): boolean {
  if (typeOf(object) === ' Pod') return ['Succeeded', 'Failed'].includes(object.status?.phase ?? '');
  return typeOf(object) === 'batch Job' && ['Complete', 'Failed'].some((type) => holds(object, type));
}

function replicaSet(object: Subject): Health {
  const [wanted, available] = [object.spec?.replicas ?? 1, object.status?.availableReplicas ?? 0];
  return unobserved(object) ?? (available < wanted ? { lack: `${available} of ${wanted} pods are available` } : {});
}

function job(object: Subject): Health {
  // The second comes first, while the pods are still being stopped.
  const failure = holds(object, 'Failed') ?? holds(object, 'FailureTarget');
  if (failure) return { lack: told('it has failed', failure), hasFailed: true };
  return holds(object, 'Complete') || object.spec?.suspend ? {} : { lack: 'it has yet to complete', isUpdating: true };
}

function pod(object: Subject): Health {
  if (object.status?.phase === 'Failed') return { lack: 'it has failed', hasFailed: true };
  return object.status?.phase === 'Succeeded' || holds(object, 'Ready') ? {} : { lack: 'it is not ready' };
}

function definition(object: Subject): Health {
  const names = conditionOf(object, 'NamesAccepted');
  if (names?.status === 'False') return { lack: told('its names are not accepted', names), hasFailed: true };
  return holds(object, 'Established') ? {} : { lack: 'it is not served yet' };
}

/** An object that has none of these conditions is healthy by being there. */
function byConditions(object: Subject): Health {
  const [stalled, reconciling] = [holds(object, 'Stalled'), holds(object, 'Reconciling')];
  const ready = conditionOf(object, 'Ready');
  const isStale = (each?: Condition): boolean => (each?.observedGeneration || Infinity) < generationOf(object);
  if ([stalled, ready].some(isStale)) return UNOBSERVED;
  if (stalled) return { lack: told('it is stalled', stalled), hasFailed: true };
  if (reconciling) return { lack: told('it is being reconciled', reconciling), isUpdating: true };
  return ready && ready.status !== 'True' ? { lack: told('it is not Ready', ready) } : {};
}

const UNOBSERVED = { lack: 'its controller has yet to see its spec', isUpdating: true };

function unobserved(object: Subject): Health | undefined {
  const observed = object.status?.observedGeneration;
  return typeof observed === 'number' && observed < generationOf(object) ? UNOBSERVED : undefined;
}

function generationOf({ metadata }: Subject): number {
  return metadata.generation ?? 0;
}

/** A custom resource may have anything under this name. */
function conditionOf({ status }: Subject, type: string): Condition | undefined {
  return Array.isArray(status?.conditions) ? status.conditions.find((each) => each?.type === type) : undefined;
}

function holds(object: Subject, type: string): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'True' ? condition : undefined;
}

function told(what: string, { reason, message }: Condition): string {
  return message || reason ? `${what} (${message || reason})` : what;
}

function typeOf({ apiVersion, kind }: Pick<Subject, 'apiVersion' | 'kind'>): string {
  return `${apiVersion.replace(/\/?[^/]*$/, '')} ${kind}`;
}
