/** The objects that a failed revision did not create, but found. Undoing that revision must not delete them. */
import type { Live } from '../objects/live.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './record/history.js';
import { hasFailed } from './record/marks.js';

/**
 * The ids of those that only failed revisions have, and that are older than the first of these.
 * `listedAs` gives the id under which a manifest has an object, such as a claim's StatefulSet.
 */
export async function adoptedByFailures(
  { cluster, history }: ReleaseContext,
  revisions: Revision[],
  live: Live,
  listedAs = (id: string): string => id,
): Promise<string[]> {
  if (live.size === 0 || !revisions.some(hasFailed)) return [];
  const proven = new Set<string>();
  const firstListed = new Map<string, Revision>();
  for (const revision of revisions) {
    for (const { id } of await cluster.objectsIn((await history.read(revision)).manifest)) {
      if (hasFailed(revision)) firstListed.set(id, revision);
      else proven.add(id);
    }
  }
  return [...live].flatMap(([id, { creationTimestamp, isEdited }]) => {
    const first = firstListed.get(listedAs(id));
    if (!first || proven.has(listedAs(id))) return [];
    // A revision that has been pruned may have created it, unless it is older than that one can be.
    const before = revisions.find(({ number }) => number < first.number);
    const bound = (before?.number ?? 0) === first.number - 1 ? first : before;
    const isOlder = creationTimestamp < (bound?.metadata.creationTimestamp ?? '');
    // Timestamps have whole seconds, so in doubt it tells whether another tool has written the object.
    return isOlder || (isEdited && creationTimestamp <= first.metadata.creationTimestamp) ? id : [];
  });
}
