/**
 * Helm does not record which of a revision's values were secret, and a later Job may no longer be given them. So a label
 * holds their paths, as a Bloom filter. Its only mistake can be to take a plain value for a secret one.
 */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { LABEL } from '../../../../src/api/names.js';
import type { UpgradeRequest, ValuesInput } from '../../../../src/api/runner/request.js';
import { readDocuments } from '../../../../src/api/syntax/yaml.js';
import { decodeText } from '../../../../src/text/decode.js';
import { isContainer } from '../../objects/json-patch.js';
import type { Revision } from './history.js';

const NONE = 'none';
/** As many as fit a label in hexadecimal. */
const BITS = 240;
const HASHES = 3;
const EVERY_PATH = (1n << BigInt(BITS)) - 1n;

/** A value that is no map. A list counts as one, since Helm never merges two. */
export interface Leaf {
  path: string[];
  value: unknown;
}

export function secretPathsLabel(request: UpgradeRequest): Record<string, string> {
  const filter = secretPathsOf(request);
  return { [LABEL.secretKeys]: filter ? filter.toString(16).padStart(BITS / 4, '0') : NONE };
}

/** Undefined if the revision does not say. */
export function secretPathsIn({ labels }: Revision): bigint | undefined {
  const label = labels[LABEL.secretKeys] ?? '';
  if (label === NONE) return 0n;
  return new RegExp(`^[0-9a-f]{${BITS / 4}}$`).test(label) ? BigInt(`0x${label}`) : undefined;
}

export function secretPathsOf({ values }: UpgradeRequest): bigint {
  const leaves = values.filter(({ isSecret }) => isSecret).map(leavesOf);
  if (leaves.includes(undefined)) return EVERY_PATH;
  return leaves.flat().reduce((filter, leaf) => filter | bitsOf(leaf?.path), 0n);
}

export function mayHave(filter: bigint, { path }: Leaf): boolean {
  const bits = bitsOf(path);
  return (filter & bits) === bits;
}

/** Undefined if only Helm can read the file. */
export function leavesOf({ path, targetPath }: ValuesInput): Leaf[] | undefined {
  const text = decodeText(readFileSync(path));
  if (targetPath) {
    const upToIndex = /^(?:\\.|[^\\[])*/s.exec(targetPath)?.[0] ?? '';
    const keys = upToIndex.match(/(?:\\.|[^\\.])+/gs) ?? [];
    return [{ path: keys.map((key) => key.replace(/\\(.)/gs, '$1')), value: text }];
  }
  try {
    return readDocuments(text).flatMap((document) => leavesIn(document ?? {}));
  } catch {
    return undefined;
  }
}

export function leavesIn(value: unknown, path: string[] = []): Leaf[] {
  if (!isContainer(value) || Array.isArray(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => leavesIn(inner, [...path, key]));
}

function bitsOf(path: string[] = []): bigint {
  const hash = createHash('sha256').update(JSON.stringify(path)).digest();
  const places = Array.from({ length: HASHES }, (_, index) => hash.readUInt16BE(2 * index) % BITS);
  return places.reduce((bits, place) => bits | (1n << BigInt(place)), 0n);
}
