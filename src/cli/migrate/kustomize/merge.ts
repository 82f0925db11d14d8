/** Applies and finds patches as Kustomize does for a custom resource: maps are merged, and lists are replaced. */
import { isDeepStrictEqual } from 'node:util';
import { applyPatch, type Operation } from 'rfc6902';
import { isMap, type Content } from '../../input/objects.js';

/** The result shares all that the patch does not touch with the original. */
export function merged(original: unknown, patch: unknown): unknown {
  if (!isMap(patch)) return patch;
  const { $patch: directive, ...entries } = patch;
  const result = new Map(Object.entries(isMap(original) && directive !== 'replace' ? original : {}));
  for (const [key, value] of Object.entries(entries)) {
    if (value === null || value === undefined || isDeletion(value)) result.delete(key);
    else result.set(key, merged(result.get(key), value));
  }
  return Object.fromEntries(result);
}

export function isDeletion(patch: unknown): boolean {
  return isMap(patch) && patch.$patch === 'delete';
}

/** Any strategic merge drops the keys that have nothing after them, wherever they are. */
export function withoutEmptyKeys(value: unknown): unknown {
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutEmptyKeys(inner)] as const);
  const isSame = entries.every(([key, inner]) => inner !== undefined && inner === value[key]);
  return isSame ? value : Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

/** Returns the smallest merge patch that turns one map into the other. */
export function difference(before: Content, after: Content): Content {
  const keys = [...new Set([...Object.keys(after), ...Object.keys(before)])];
  const entries = keys
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .map((key) => {
      const [old, wanted] = [before[key], after[key]];
      return [key, isMap(old) && isMap(wanted) ? difference(old, wanted) : (wanted ?? null)];
    });
  return Object.fromEntries(entries) as Content;
}

export function toJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) => inner ?? null);
}

/** Applies a JSON 6902 patch to a copy. Returns nothing if an operation fails. */
export function withOperations(original: unknown, operations: unknown[]): Content | undefined {
  const copy = JSON.parse(toJson(original)) as Content;
  try {
    for (const operation of JSON.parse(toJson(operations)) as Operation[]) {
      const fails = (each: Operation): boolean => applyPatch(copy, [each]).some(Boolean);
      // Kustomize lets `replace` add a key that is missing.
      if (fails(operation) && (operation.op !== 'replace' || fails({ ...operation, op: 'add' }))) return undefined;
    }
    return copy;
  } catch {
    return undefined;
  }
}
