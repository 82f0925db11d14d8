import type { UpgradeRequest } from '../../../src/api/runner/request.js';
import type { Source } from '../chart/source.js';
import type { PostRenderer } from '../helm/post-renderer.js';
import type { Scratch } from '../io/scratch.js';
import type { ReleaseContext } from '../release/context.js';

/** For the actions that have a chart and values: an upgrade, a plan and a check. */
export interface UpgradeContext extends ReleaseContext<UpgradeRequest> {
  readonly source: Source;
  readonly scratch: Scratch;
  /** What changes the rendered objects, if anything does. */
  readonly postRenderer?: PostRenderer;
}
