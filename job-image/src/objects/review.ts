/** Whether a Change may go ahead, and what Helm has to be told so that it does just that. All of this is pure. */
import { createHash } from 'node:crypto';
import type { Removals } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import { dataLostIn, sparedIn, type Change, type KeptBecause } from './change.js';
import type { Located } from './live.js';
import { edited, manifestOf, nameOf } from './manifest.js';

/** A plan has to fit a termination message, so more data objects or risks than this are approved only as a whole. */
const MAX_NAMED = 32;

const BECAUSE: Record<KeptBecause, string> = {
  Policy: 'its helm.sh/resource-policy says so',
  FailedRevision: 'only a failed revision had it',
  OtherRelease: 'it belongs to another release',
  NoRelease: 'Helm did not create it',
  ShippedCrd: 'the chart has it in crds/',
  Data: 'it holds data',
};

/** Names the data objects that a change deletes, so that an approval covers those and no others. */
export function removalsIn(change: Change): string | undefined {
  return listed(digestsOfLost(change));
}

/** Sorted digests, as a plan records them. */
export function listed(digests: string[]): string | undefined {
  return (digests.length > MAX_NAMED ? shortDigest(digests.join()) : digests.join('.')) || undefined;
}

export function isCovered(digests: string[], allowed: string): boolean {
  return allowed === listed(digests) || digests.every((digest) => allowed.split('.').includes(digest));
}

/** The refusal of a change that deletes data which nobody has agreed to lose. */
export function refusalOf(change: Change, allowed: Removals): Failure | undefined {
  if (allowed === 'any' || isCovered(digestsOfLost(change), allowed)) return undefined;
  const why = allowed === 'none' ? 'nobody has asked for that' : 'that is not what was approved';
  return new Failure(`The upgrade would delete ${namesOf(dataLostIn(change))}, and ${why}`, 'ApprovalRequired');
}

/**
 * The stored manifest that makes Helm carry out the change, if the real one would not. It lacks the objects to spare.
 * For a rollback it `adopts` those that were left behind, since there Helm 3 fails on an object that it does not expect.
 */
export function amendedManifest(
  manifest: string,
  stored: Located[],
  change: Change,
  adopts = false,
): string | undefined {
  const ids = new Set(sparedIn(change).map(({ object }) => object.id));
  // A manifest may hold an object twice.
  const spared = new Set(stored.filter(({ id }) => ids.has(id)).map(({ yaml }) => yaml));
  const adopted = adopts ? change.adopted : [];
  if (spared.size + adopted.length === 0) return undefined;
  return edited(manifest, ({ yaml }) => (spared.has(yaml) ? '' : yaml)) + manifestOf(adopted.map(({ yaml }) => yaml));
}

export function describeKept({ object, because }: Change['kept'][number]): string {
  return `${nameOf(object)} is left in place, since ${BECAUSE[because]}.`;
}

export function namesOf(objects: Located[]): string {
  return objects.map(nameOf).join(', ');
}

function digestsOfLost(change: Change): string[] {
  return dataLostIn(change)
    .map(({ id }) => shortDigest(id))
    .sort();
}

export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 10);
}
