/** After a failure, each of the release's objects may be as any of several revisions has it. */
import { byId, differs } from '../objects/change.js';
import { isServed, type Located, type Served } from '../objects/live.js';
import { manifestOf } from '../objects/manifest.js';
import { isOwnedBy } from '../objects/ownership.js';
import { changesIn } from '../objects/preview.js';
import { tryApply } from '../objects/trial.js';
import type { ReleaseContext } from './context.js';
import type { Revision, Stored } from './record/history.js';
import { unsettledIn } from './record/revisions.js';
import { withServedApis, type ServedRevision } from './removed-apis.js';

export interface Applied extends ServedRevision {
  /** The ids of the objects that only the other revisions have. */
  leftovers: Set<string>;
}

/** The manifest that the cluster is at. If Helm takes that for the manifest of `base`, it undoes what has failed. */
export async function appliedManifest(context: ReleaseContext, base: Stored, revisions: Revision[]): Promise<Applied> {
  const { cluster, history, request } = context;
  const served = await withServedApis(context, base);
  const own = byId(served.objects);
  const versions = new Map<string, Served[]>();
  for (const revision of unsettledIn(revisions).filter(({ number }) => number !== base.revision.number)) {
    for (const object of (await cluster.objectsIn((await history.read(revision)).manifest)).filter(isServed)) {
      const known = [own.get(object.id) ?? [], ...(versions.get(object.id) ?? [])].flat();
      if (known.every((each) => differs(each, object)))
        versions.set(object.id, [...(versions.get(object.id) ?? []), object]);
    }
  }

  const live = await cluster.lookUp([...versions.values()].flat());
  const replacements = new Map<string, Located>();
  for (const [id, others] of versions) {
    if (!isOwnedBy(request.release, live.get(id))) continue;
    const nearest = await nearestToLive(context, [own.get(id) ?? [], ...others].flat().filter(isServed));
    if (nearest && nearest !== own.get(id)) replacements.set(id, nearest);
  }
  if (replacements.size === 0) return { ...served, leftovers: new Set() };
  const objects = [...new Map([...own, ...replacements]).values()];
  const leftovers = new Set([...replacements.keys()].filter((id) => !own.has(id)));
  return { objects, manifest: manifestOf(objects.map(({ yaml }) => yaml)), leftovers };
}

/** Of two that the live object has in full, one has only added to the other, and so it is the longer. */
async function nearestToLive(context: ReleaseContext, versions: Served[]): Promise<Served | undefined> {
  if (versions.length === 1) return versions[0];
  const distances = new Map<Served, number>();
  for (const version of versions) {
    const { preview } = await tryApply(context, version, false);
    distances.set(version, preview ? changesIn(preview).length : Number.MAX_SAFE_INTEGER);
  }
  return versions.toSorted(
    (a, b) => (distances.get(a) ?? 0) - (distances.get(b) ?? 0) || b.yaml.length - a.yaml.length,
  )[0];
}
