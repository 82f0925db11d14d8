import { createPatch, Pointer } from 'rfc6902';
import type { VoidableDiff } from 'rfc6902/diff.js';

export interface Operation {
  op: 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

/** The JSON Patch that turns `live` into `wanted`. */
export function differences(live: unknown, wanted: unknown): Operation[] {
  return createPatch(live, wanted, listDifferences as VoidableDiff) as Operation[];
}

/**
 * Compares lists by position, and replaces a list whose length changes. The library would insert and remove items,
 * which shifts the later indexes, and callers have to be able to leave out any operation.
 */
function listDifferences(live: unknown, wanted: unknown, pointer: Pointer): Operation[] | undefined {
  if (!Array.isArray(live) || !Array.isArray(wanted)) return undefined;
  const path = pointer.toString();
  if (live.length !== wanted.length) return [{ op: 'replace', path, value: wanted }];
  return live.flatMap((item, index) =>
    differences(item, wanted[index]).map((operation) => ({ ...operation, path: `${path}/${index}${operation.path}` })),
  );
}

/** The keys that a JSON Pointer is made of. */
export function stepsOf(pointer: string): string[] {
  return Pointer.fromJSON(pointer).tokens.slice(1);
}

export function isUnder({ path }: Operation, pointers: string[]): boolean {
  return pointers.some((pointer) => `${path}/`.startsWith(`${pointer}/`));
}

export function own(container: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(container, key) ? container[key] : undefined;
}

export function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
