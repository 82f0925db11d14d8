/** `cleanupOnFail`. Helm's own switch would delete before anyone could look at the pods that failed. */
import { Guard } from '../gate/guard.js';
import { locateHooks, stepFor } from '../gate/step.js';
import { droppedIn } from '../objects/change.js';
import { namesOf } from '../objects/manifest.js';
import type { ReleaseContext } from '../release/context.js';
import type { Stored } from '../release/record/history.js';
import type { Made } from './upgrade.js';

/** Deletes what the failed upgrade has created. */
export async function cleanUpAfter(context: ReleaseContext, { record, adopted }: Made, base: Stored): Promise<void> {
  const { cluster, history, log } = context;
  const [stored, rendered] = [await cluster.objectsIn(record.manifest), await cluster.objectsIn(base.record.manifest)];
  const survey = { stored, rendered, hooks: [], live: await cluster.lookUp(stored) };
  const nextHooks = await locateHooks(context, base.record.hooks);
  const step = await stepFor(context, survey, {
    revisions: await history.list(),
    needsOwner: true,
    nextHooks,
    adopted,
  });
  const guard = new Guard(context, step);
  await guard.removeAll(droppedIn(survey));
  guard.report();
  const deleted = [...guard.deleted.values()].map(({ object }) => object).reverse();
  if (deleted.length > 0) log.info(`Deleted what the failed upgrade had created: ${namesOf(deleted)}.`);
}
