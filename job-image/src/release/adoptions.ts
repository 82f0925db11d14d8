/** The objects that a failed revision did not create, but found. Undoing that revision must not delete them. */
import type { Live } from '../objects/live.js';
import type { ReleaseContext } from './context.js';
import type { Revision } from './history.js';
import { isMarked, isMarkedGood } from './marks.js';

/** Helm's status does not tell: a failed revision can become `superseded`, and one that fails its tests is `deployed`. */
function hasFailed(revision: Revision): boolean {
  return revision.status === 'failed' || (isMarked(revision) && !isMarkedGood(revision));
}

/** The ids of those that only failed revisions have, and that are older than the first of these. */
export async function adoptedByFailures(
  { cluster, history }: ReleaseContext,
  revisions: Revision[],
  live: Live,
): Promise<string[]> {
  if (live.size === 0 || !revisions.some(hasFailed)) return [];
  const proven = new Set<string>();
  const firstListed = new Map<string, string>();
  for (const revision of revisions) {
    for (const { id } of await cluster.objectsIn((await history.read(revision)).manifest)) {
      if (hasFailed(revision)) firstListed.set(id, revision.metadata.creationTimestamp);
      else proven.add(id);
    }
  }
  return [...live].flatMap(([id, { creationTimestamp, isEdited }]) => {
    const listedAt = firstListed.get(id) ?? '';
    // Timestamps have whole seconds.
    const isOlder = creationTimestamp < listedAt || (creationTimestamp === listedAt && isEdited);
    return isOlder && !proven.has(id) ? id : [];
  });
}
