/** Digests are stored in status and on releases. A change to how one is computed would rerun every chart. */
import { createHash } from 'node:crypto';

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, sortKeys);
}

/** 128 bits, in hex, whatever the order of keys. */
export function digest(value: unknown): string {
  return digestBytes(canonicalJson(value));
}

export function digestBytes(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

/** A digest in which an empty field is the same as an absent one, so that adding a field to the API changes none. */
export function digestFields(fields: Record<string, string | object | undefined>): string {
  const isSet = (value?: string | object): boolean =>
    typeof value === 'object' ? Object.keys(value).length > 0 : !!value;
  return digest(Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))));
}
