/** Which risks hold an upgrade, and which of them an approval covers. All of this is pure. */
import { createHash } from 'node:crypto';
import type { RecordedPlan } from './record.js';
import type { Risk } from './status.js';

/** `details` are all that the message may name only a few of. An approval covers those and no others. */
export type FoundRisk = Risk & { details?: string[] };

/** These lose data, or an object that is in service, so they wait for approval whatever `approval` says. */
const LOSSES = ['DataDeleted', 'ValuesDropped', 'Recreated'];
/** A plan has to fit a termination message, so more risks than this are approved only as a whole. */
const MAX_NAMED = 32;
/** In a list of digests, this stands for every risk that is no loss. */
const ALL_BUT_LOSSES = 'others';

export function isLoss({ kind }: Pick<Risk, 'kind'>): boolean {
  return LOSSES.includes(kind);
}

/** The risks, as a plan records them. */
export function riskDigestsOf(risks: FoundRisk[]): string {
  const digests = risks.map(digestOf).sort();
  return (digests.length > MAX_NAMED ? shortDigest(digests.join()) : digests.join('.')) || 'none';
}

/** A digest that was made without details covers the object, whatever it holds. */
export function isApproved(risk: FoundRisk, riskDigests = 'none'): boolean {
  const names = [digestOf(risk), digestOf({ ...risk, details: undefined }), !isLoss(risk) && ALL_BUT_LOSSES];
  return riskDigests.split('.').some((each) => names.includes(each));
}

/** What the approval of a plan covers. A plan that was stored without digests names the data objects that it deletes. */
export function approvedBy({ riskDigests, changes }: RecordedPlan): string {
  const deleted = changes.filter(({ destructive }) => destructive);
  const digests = deleted.map(({ object }) => digestOf({ kind: 'DataDeleted', object }));
  return riskDigests ?? [...digests, ALL_BUT_LOSSES].join('.');
}

function digestOf({ kind, object, details }: Omit<FoundRisk, 'message'>): string {
  return shortDigest(JSON.stringify([kind, object, details]));
}

function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 10);
}
