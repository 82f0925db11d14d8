import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';

/** The text's value, or undefined if it is not JSON of that shape. */
export function parseJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Whether writing `value` as JSON would give what is `stored`, whatever the order of keys. */
export function isStoredAs(value: object, stored: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(value)), stored);
}
