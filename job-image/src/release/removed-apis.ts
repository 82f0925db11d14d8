/** Helm can do nothing with a release whose stored manifest has an API that the cluster no longer serves. */
import { isServed } from '../objects/live.js';
import { bodyOf, edited, nameOf, objectsIn } from '../objects/manifest.js';
import { warn, type Run } from '../run.js';
import type { Revision } from './history.js';
import { observe, type Release } from './observe.js';

/** Runs `step` on the release as Helm can read it. */
export function withServedBase<T>(run: Run, release: Release, step: (release: Release) => Promise<T>): Promise<T> {
  const { base } = release;
  if (!base) return step(release);
  return withServedApis(run, base.revision, async (isAmended) => step(isAmended ? await observe(run) : release));
}

/**
 * Runs `step` while the revision names each object by an API version that is served. An object whose kind is gone
 * has gone with it, and is left out, unless the revision is to be deployed again and so `needsAll`.
 */
export async function withServedApis<T>(
  run: Run,
  revision: Revision,
  step: (isAmended: boolean) => Promise<T>,
  { needsAll = false } = {},
): Promise<T> {
  const { cluster, history } = run;
  const { manifest = '' } = await history.read(revision);
  const amended = new Map<string, string>();
  const notes: string[] = [];
  for (const object of (await cluster.locate(objectsIn(manifest))).filter((each) => !isServed(each))) {
    const apiVersion = await cluster.successorOf(object);
    if (!apiVersion && needsAll) continue;
    amended.set(object.yaml, apiVersion ? JSON.stringify({ ...bodyOf(object), apiVersion }) : '');
    notes.push(
      `${nameOf(object)} of ${object.apiVersion} is taken ${apiVersion ? `for one of ${apiVersion}` : 'to be gone'}`,
    );
  }
  if (amended.size === 0) return step(false);

  warn(run, 'RemovedAPI', `Revision ${revision.number} uses an API that is no longer served: ${notes.join('; ')}.`);
  return history.withManifest(
    revision,
    edited(manifest, ({ yaml }) => amended.get(yaml) ?? yaml),
    () => step(true),
  );
}
