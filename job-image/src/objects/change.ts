/** The objects on both sides of an upgrade or a rollback. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { Addressed, Live, Located } from './live.js';
import { bodyOf } from './manifest.js';

export interface Survey {
  /** Of the revision that Helm compares with. */
  stored: Located[];
  /** Of the revision that it is to make. An uninstall has none. */
  rendered: Located[];
  /** The hooks that the step runs. */
  hooks: Located[];
  live: Live;
}

/** Those that leave the release and still exist. */
export function droppedIn({ stored, rendered, live }: Omit<Survey, 'hooks'>): Located[] {
  const after = byId(rendered);
  return [...byId(stored).values()].filter(({ id }) => !after.has(id) && isStanding(live, id));
}

/** Those that exist, and that the two manifests have differently. */
export function changedIn({ stored, rendered, live }: Survey): { before: Located; after: Located }[] {
  const former = byId(stored);
  return [...byId(rendered).values()].flatMap((after) => {
    const before = live.has(after.id) && former.get(after.id);
    return before && differs(before, after) ? { before, after } : [];
  });
}

export function isStanding(live: Live, id: string): boolean {
  return live.has(id) && !live.get(id)?.deletionTimestamp;
}

export function differs(before: Located, after: Located): boolean {
  return before.yaml !== after.yaml && !isDeepStrictEqual(bodyOf(before), bodyOf(after));
}

/** Of an object that a manifest holds twice, Helm applies the later one last. */
export function byId<T extends Addressed>(objects: T[]): Map<string, T> {
  return new Map(objects.map((object) => [object.id, object]));
}
