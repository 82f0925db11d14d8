import { isDeepStrictEqual } from 'node:util';

export interface Operation {
  op: 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

/** The JSON Patch that turns `live` into `wanted`. */
export function differences(live: unknown, wanted: unknown, path = ''): Operation[] {
  if (isDeepStrictEqual(live, wanted)) return [];
  if (wanted === undefined) return [{ op: 'remove', path }];
  if (live === undefined) return [{ op: 'add', path, value: wanted }];
  const sizeOf = (value: unknown): number => (Array.isArray(value) ? value.length : -1);
  if (!isContainer(live) || !isContainer(wanted) || sizeOf(live) !== sizeOf(wanted))
    return [{ op: 'replace', path, value: wanted }];
  return Object.keys({ ...live, ...wanted }).flatMap((key) =>
    differences(own(live, key), own(wanted, key), `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
  );
}

/** The keys that a JSON Pointer is made of. */
export function stepsOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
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
