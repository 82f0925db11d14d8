/** Helm can do nothing with a release whose stored manifest has an API that the cluster no longer serves. */
import { isServed, type Located } from '../objects/live.js';
import { bodyOf, edited, nameOf } from '../objects/manifest.js';
import type { ReleaseContext } from './context.js';
import type { Stored } from './record/history.js';

export interface ServedRevision {
  objects: Located[];
  /** What Helm has to be shown in place of the stored one, if anything. */
  manifest?: string;
}

/**
 * The revision, with each object named by an API version that is served. An object whose kind is gone has gone with it,
 * and is left out, unless the revision is to be deployed again and so `needsAll`.
 */
export async function withServedApis(
  { cluster, log }: ReleaseContext,
  { revision, record }: Stored,
  { needsAll = false } = {},
): Promise<ServedRevision> {
  const objects = await cluster.objectsIn(record.manifest);
  const amended = new Map<string, string>();
  const notes: string[] = [];
  for (const object of objects.filter((each): boolean => !isServed(each))) {
    const apiVersion = await cluster.successorOf(object);
    if (!apiVersion && needsAll) continue;
    amended.set(object.yaml, apiVersion ? JSON.stringify({ ...bodyOf(object), apiVersion }) : '');
    notes.push(
      `${nameOf(object)} of ${object.apiVersion} is taken ${apiVersion ? `for one of ${apiVersion}` : 'to be gone'}`,
    );
  }
  if (amended.size === 0) return { objects };

  log.warn('RemovedAPI', `Revision ${revision.number} uses an API that is no longer served: ${notes.join('; ')}.`);
  const manifest = edited(record.manifest ?? '', ({ yaml }) => amended.get(yaml) ?? yaml);
  return { objects: await cluster.objectsIn(manifest), manifest };
}
