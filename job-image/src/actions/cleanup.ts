/** `cleanupOnFail`. Helm's own switch would also delete a claim that a pod has already written to. */
import { byId, changeOf, sparedIn } from '../objects/change.js';
import { isServed } from '../objects/live.js';
import { describeKept, namesOf } from '../objects/review.js';
import type { Stored } from '../release/decide.js';
import type { Revision } from '../release/history.js';
import { warn, type Run } from '../run.js';
import { survey } from './guard.js';

/** Deletes what the failed upgrade has created. An object that it only adopted is older than its revision. */
export async function cleanUpAfter(run: Run, failed: Revision, base: Stored): Promise<void> {
  const { api, history, log, request } = run;
  const seen = await survey(run, (await history.read(failed)).manifest, base.record.manifest);
  const stored = seen.stored.filter(
    ({ id }) => (seen.live.get(id)?.creationTimestamp ?? '') >= failed.metadata.creationTimestamp,
  );
  const rules = { release: request.release, shippedCrds: [], keepsData: true, needsOwner: true };
  const change = changeOf({ ...seen, stored: [...byId(stored).values()] }, rules);

  const spared = sparedIn(change);
  if (spared.length > 0) warn(run, 'ObjectKept', spared.map(describeKept).join(' '));
  for (const { path } of change.removed.filter(isServed).reverse()) await api.delete(path);
  if (change.removed.length > 0) log.info(`Deleted what the failed upgrade had created: ${namesOf(change.removed)}.`);
}
