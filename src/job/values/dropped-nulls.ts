/** A client-side `kubectl apply` stores no null. But its annotation has the manifest as it was written. */
import type { Annotated } from '../../api/chart.js';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** In any other field, a null means the same as nothing. */
const FREE_FORM = ['values', 'valuesTemplate', 'set'];
/** Values that are nested any deeper are refused. */
const MAX_DEPTH = 110;

type Tree = Record<string, unknown>;

/** The part of the written spec that leads to nulls, if it has any. */
export function nullsIn({ annotations = {} }: Annotated): Tree | undefined {
  const text = annotations[LAST_APPLIED];
  if (!text?.includes('null')) return undefined;
  try {
    const { spec } = JSON.parse(text) as { spec: Tree };
    return onlyNulls(Object.fromEntries(FREE_FORM.map((name) => [name, spec[name] ?? undefined])), 0);
  } catch {
    // Anyone may have written it.
    return undefined;
  }
}

/** The annotation as it is worth keeping, which is seldom at all. */
export function briefLastApplied(metadata: Annotated): Record<string, string> {
  const spec = nullsIn(metadata);
  return spec ? { [LAST_APPLIED]: JSON.stringify({ spec }) } : {};
}

/** The very same object if it lacks none of them. A value that has been stored since is newer than the null. */
export function withNulls<T>(stored: T, nulls: Tree = {}): T {
  if (!isMap(stored)) return stored;
  const restored = Object.entries(nulls).flatMap(([key, inner]): [string, unknown][] => {
    if (!Object.hasOwn(stored, key)) return inner === null ? [[key, null]] : [];
    const value = isMap(inner) ? withNulls(stored[key], inner) : stored[key];
    return value === stored[key] ? [] : [[key, value]];
  });
  return restored.length > 0 ? { ...stored, ...Object.fromEntries(restored) } : stored;
}

/** A list is stored whole, with any null in it. */
function onlyNulls(map: Tree, depth: number): Tree | undefined {
  const entries = Object.entries(map)
    .map(([key, value]) => [
      key,
      value === null ? null : isMap(value) && depth < MAX_DEPTH && onlyNulls(value, depth + 1),
    ])
    .filter(([, nulls]) => nulls === null || nulls);
  return entries.length > 0 ? (Object.fromEntries(entries) as Tree) : undefined;
}

function isMap(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
