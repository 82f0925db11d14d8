/** How the manifests of two revisions differ. It is pure. */
import type { ChangeCounts } from '../../../../src/api/runner/outcome.js';
import { groupOf, objectsIn, type ManifestObject } from '../../objects/manifest.js';
import type { ReleaseRecord } from './record.js';

/** An object that is added has no `before`, and one that is removed has no `after`. */
export interface ChangedObject {
  before?: ManifestObject;
  after?: ManifestObject;
}

/** `before` is absent for an install. An object that names no namespace is in `namespace`. */
export function changedObjects(
  before: ReleaseRecord | undefined,
  after: ReleaseRecord,
  namespace: string,
): ChangedObject[] {
  const idOf = (object: ManifestObject): string =>
    [groupOf(object), object.kind, object.metadata.namespace || namespace, object.metadata.name].join('/');
  const byId = (record?: ReleaseRecord): Map<string, ManifestObject> =>
    new Map(objectsIn(record?.manifest ?? '').map((object) => [idOf(object), object]));
  const [old, next] = [byId(before), byId(after)];
  // Helm writes the name of the template above each object.
  const textOf = (object?: ManifestObject): string | undefined => object?.yaml.replace(/^# Source: .*/m, '').trim();
  return [...new Set([...old.keys(), ...next.keys()])]
    .map((id) => ({ before: old.get(id), after: next.get(id) }))
    .filter((each) => textOf(each.before) !== textOf(each.after));
}

export function countChanges(changed: ChangedObject[]): ChangeCounts {
  const add = changed.filter(({ before }) => !before).length;
  const remove = changed.filter(({ after }) => !after).length;
  return { add, change: changed.length - add - remove, remove };
}
