import type { LiveObject } from '../objects.js';
import type { StepSituation } from '../situations.js';
import type { DataObject, Snapshot } from '../snapshot.js';
import type { World } from '../world.js';

export interface Plan {
  add: number;
  change: number;
  remove: number;
  changes: { action: string; object: string; hook?: boolean; destructive?: boolean }[];
  risks?: { kind: string; object: string }[];
}

/** What the controller may do in answer to a step. */
export interface Taken {
  /** Who is behind any change of the release. Absent if nothing may change. */
  cause?: 'edit' | 'approval' | 'rollback' | 'hand' | 'check' | 'restore' | 'scaling';
  /** The versions of the chart that may be planned or deployed. */
  versions?: string[];
  /** Whether the chart must end Ready or with a plan, if those versions are sound and can be fetched. */
  mustDeploy?: boolean;
  /** Whether the release was right already, so that the chart must stay Ready with no new revision. */
  mustStay?: boolean;
  /** The data that the step itself deleted by hand. */
  deletedByHand?: DataObject[];
  /** The cluster once the HelmChart was deleted, and before it was applied again. */
  afterDeletion?: Snapshot;
  /** The plan that a person has approved. */
  plan?: Plan;
  /** The object that was edited or deleted before a check. */
  tampered?: { object: LiveObject; isToBeRepaired: boolean; wasRepaired: boolean };
  /** The situations that it brought about. */
  reached?: (StepSituation | false)[];
}

export interface Step {
  /** How likely it is to come next. Steps that lead somewhere from here weigh more, so that few Jobs are wasted. */
  weight(world: World): number;
  /** Returns once the HelmCharts are at rest. It first says what it is about to do, in case they never are. */
  take(world: World, announce: (text: string) => void): Promise<Taken>;
}
