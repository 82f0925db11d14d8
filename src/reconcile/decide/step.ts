import type { Notice } from '../../api/notifications.js';
import { ACTIONS } from '../../api/runner/actions.js';
import type { Attempt } from '../../api/status/memory.js';
import type { Place, Status } from '../../api/status/status.js';
import type { Manifests } from '../../job/manifests.js';
import type { OwnedSummary } from '../../job/read/summaries.js';
import type { V1ConfigMap, V1Secret } from '../../kube/types.js';

export interface Event {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** The Job that it is about, if not the one in status. */
  job?: string;
}

/** One write to the API server, or one notice to hand over. */
export type Step =
  | { kind: 'SetFinalizers'; finalizers: string[] }
  /** Removes `approved-by`. It `isUrgent` while there is a plan, whose approval could be credited to that name. */
  | { kind: 'RemoveApprover'; isUrgent: boolean }
  | { kind: 'SetStatus'; status: Status }
  | { kind: 'CreateConfigMap'; configMap: V1ConfigMap }
  | { kind: 'CreateSecret'; secret: V1Secret }
  | { kind: 'CreateJob'; job: Manifests['job'] }
  | { kind: 'CancelJob' | 'DeleteJob'; job: OwnedSummary }
  | { kind: 'EndWait'; pod: OwnedSummary }
  | { kind: 'DeleteConfigMap'; configMap: OwnedSummary }
  | { kind: 'DeleteSecret'; secret: OwnedSummary }
  | { kind: 'Notify'; notice: Notice }
  | { kind: 'CreateEvent'; event: Event };

/** What a chart holds or waits for. `scheduler.ts` says what each kind takes. */
export interface Claim {
  kind: 'Hold' | 'HoldRelease' | 'Park' | 'WaitForShare' | 'WaitForRelease' | 'WaitForSlot' | 'WaitToPark';
  release: Place;
  isRoutine: boolean;
}

export function claimOf(kind: Claim['kind'], { action, release }: Pick<Attempt, 'action' | 'release'>): Claim {
  return { kind, release, isRoutine: ACTIONS[action].isRoutine };
}

/** The steps run in order and stop at the first that fails. The controller may die between any two. */
export interface Decision {
  steps: Step[];
  claim?: Claim;
  /** When to look again, even if nothing changes. */
  wakeAt?: number;
  /** The attempt whose outcome this decision is the first to record. */
  ended?: Attempt;
}
