import type { StepSituation } from '../situations.js';
import type { LiveObject, Revision } from '../snapshot.js';
import type { World } from '../world.js';

/** What the controller may do in answer to a step. */
export interface Taken {
  /** Who is behind any change of the release. Absent if nothing may change. */
  cause?: 'edit' | 'approval' | 'rollback' | 'hand' | 'check' | 'restore';
  /** The versions of the chart that may be planned or deployed. */
  versions?: string[];
  /** Whether the chart must end Ready or with a plan, if those versions are sound and can be fetched. */
  mustDeploy?: boolean;
  /** Whether the release was right already, so that the chart must stay Ready with no new revision. */
  mustStay?: boolean;
  /** The deletions in a plan that a person has approved. */
  approved?: string[];
  /** The plan that a person has approved. */
  plan?: { add: number; change: number; remove: number; changes: { action: string; object: string; hook?: boolean }[] };
  /** The object that was edited or deleted before a check. */
  tampered?: { object: LiveObject; isToBeRepaired: boolean; wasRepaired: boolean };
  /** The revision that a person asked to roll back to. */
  target?: Revision;
  /** The situations that it brought about. */
  reached?: (StepSituation | false)[];
}

export interface Step {
  /** How likely it is to come next. Steps that lead somewhere from here weigh more, so that few Jobs are wasted. */
  weight(world: World): number;
  /** Returns once the HelmCharts are at rest. It first says what it is about to do, in case they never are. */
  take(world: World, announce: (text: string) => void): Promise<Taken>;
}
