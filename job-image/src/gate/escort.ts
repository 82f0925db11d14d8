import type { Call } from '../io/endpoint.js';
import type { Addressed, Served } from '../objects/live.js';
import type { Reply } from './relay.js';

/** What goes along with Helm as it applies a revision's objects. Helm waits for each of these, and ends if one throws. */
export interface Escort {
  /** The ids of the manifest's objects. */
  readonly objects: string[];
  /** Before Helm's first request about an object of the manifest. */
  beforeApplying(object: Served<Addressed>): Promise<void>;
  /** For a change of an object of the manifest. `send` passes a request on to the API server. */
  update(object: Served<Addressed>, call: Call, send: (call: Call) => Promise<Reply>): Promise<Reply>;
  /** Once all the objects are applied, before the hooks that follow and before the revision counts as deployed. */
  afterApplying(): Promise<void>;
}
