/** Kustomize tidies whatever it walks through: it drops nulls, and merges entries of one name. It is pure. */
import { isDeepStrictEqual } from 'node:util';
import { isContainer, own } from '../../objects/json-patch.js';

type Tree = Record<string, unknown>;

/** The result of a merge patch in what that names, and the original in all else. */
export function onlyNamed(before: unknown, after: unknown, patch: unknown): unknown {
  if (Array.isArray(before) && Array.isArray(after) && Array.isArray(patch))
    return onlyNamedItems(before, after, patch);
  if (!isMap(before) || !isMap(after) || !isMap(patch) || patch.$patch === 'replace') return after;
  const entries = Object.keys({ ...before, ...after }).map((key) => [
    key,
    Object.hasOwn(patch, key) ? onlyNamed(own(before, key), own(after, key), patch[key]) : own(before, key),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** For any other step. What has only lost an empty map or the last digits of a number is as it was. */
export function withoutTidying(before: unknown, after: unknown): unknown {
  if (typeof before === 'bigint' && Number(before) === Number(after)) return before;
  if (Array.isArray(before) && Array.isArray(after)) return after.map((item, at) => withoutTidying(before[at], item));
  if (!isMap(before) || !isMap(after)) return after;
  const wasEmpty = (key: string): boolean => key === 'annotations' && Object.keys(before[key] ?? {}).length === 0;
  const keys = Object.keys({ ...before, ...after }).filter((key) => Object.hasOwn(after, key) || wasEmpty(key));
  return Object.fromEntries(
    keys.map((key) => [key, Object.hasOwn(after, key) ? withoutTidying(own(before, key), after[key]) : before[key]]),
  );
}

function onlyNamedItems(before: unknown[], after: unknown[], patch: unknown[]): unknown[] {
  const nameOf = (item: unknown): unknown => (isMap(item) ? item.name : undefined);
  const isReplaced = isDeepStrictEqual(after, patch) || patch.some((item) => isMap(item) && item.$patch === 'replace');
  // Mounts and ports are merged by other keys.
  const goesByName = [...before, ...patch].every(
    (item) => nameOf(item) && !['mountPath', 'containerPort', 'port'].some((key) => key in (item as Tree)),
  );
  if (isReplaced || !goesByName) return after;
  return after.flatMap((item) => {
    const isSame = (other: unknown): boolean => nameOf(other) === nameOf(item);
    const [originals, named] = [before.filter(isSame), patch.find(isSame)];
    if (after.find(isSame) !== item) return [];
    return named ? [onlyNamed(originals.at(-1), item, named)] : originals;
  });
}

function isMap(value: unknown): value is Tree {
  return isContainer(value) && !Array.isArray(value);
}
