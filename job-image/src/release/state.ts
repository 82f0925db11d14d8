/** What state a release is in, for a request. It is computed here and nowhere else. */
import type { RunnerRequest } from '../../../src/api/runner/request.js';
import { Failure } from '../io/failure.js';
import type { ReleaseContext } from './context.js';
import { lockOf, type Lock } from './lock.js';
import { isOurs, owningRevision } from './ownership.js';
import type { Revision, Stored } from './record/history.js';
import { goodMark, isMarkedGood } from './record/marks.js';
import type { Amendment } from './record/record.js';
import { baseOf, currentOf, lastGoodOf } from './record/revisions.js';

export type ReleaseState =
  /** There is no release, or only the history of one that this HelmChart has uninstalled. */
  | 'Absent'
  /** It was made by hand, by another tool or by another HelmChart. */
  | 'Unmanaged'
  /** A Helm may still be at work on it. */
  | 'Locked'
  /** Its newest revision has failed, or was abandoned. */
  | 'Failed'
  /** Its newest revision was made from the request's inputs. */
  | 'InSync'
  | 'OutOfSync';

export interface Release {
  state: ReleaseState;
  /** Newest first. One that was abandoned is shown as failed. */
  revisions: Revision[];
  lock: Lock;
  /** The revision that says whose the release is. */
  holder?: Revision;
  /** The newest revision, if a Job made it from the request's inputs, for whichever HelmChart. */
  current?: Revision;
  /** The revision that Helm compares an upgrade with. */
  base?: Stored;
  lastGood?: Revision;
}

export const ABSENT: Release = { state: 'Absent', revisions: [], lock: { kind: 'None' } };

/** It is pure. */
export function stateOf(stored: Revision[], request: RunnerRequest, now: number): Release {
  const lock = lockOf(stored, request, now);
  const isAbandoned = (revision: Revision): boolean => lock.kind === 'Abandoned' && revision === lock.revision;
  const revisions = stored.map((each) => (isAbandoned(each) ? { ...each, status: 'failed' } : each));
  const [holder, current] = [owningRevision(stored), currentOf(revisions, request)];
  const checks: [ReleaseState, unknown][] = [
    ['Unmanaged', holder && !isOurs(holder, request)],
    ['Absent', !baseOf(revisions)],
    ['Locked', lock.kind === 'Held'],
    ['Failed', revisions[0]?.status === 'failed'],
    ['InSync', current],
  ];
  return { state: checks.find(([, holds]) => holds)?.[0] ?? 'OutOfSync', revisions, lock, holder, current };
}

export async function observe({ history, request }: ReleaseContext): Promise<Release> {
  const release = stateOf(await history.list(), request, Date.now());
  const revision = baseOf(release.revisions);
  const base = revision && (await history.open(revision));
  return { ...release, base, lastGood: lastGoodOf(release.revisions, base, request) };
}

export function checkNotLocked({ lock }: Release): void {
  if (lock.kind !== 'Held') return;
  const { number, status } = lock.revision;
  const message = `Revision ${number} is ${status}, by a Helm that may be running until ${lock.until.toISOString()}`;
  throw new Failure(message, 'ReleaseLocked');
}

/** What `mend` stores, for a Helm that reads the release before that. */
export function amendmentsOf({ lock, lastGood }: Release): Amendment[] {
  const abandoned = lock.kind === 'Abandoned' ? [lock.revision] : [];
  const unmarked = lastGood && !isMarkedGood(lastGood) ? [lastGood] : [];
  return [
    ...abandoned.map((each) => ({ name: each.metadata.name, failure: causeOfFailure(each) })),
    ...unmarked.map((each) => ({ name: each.metadata.name, labels: goodMark(each) })),
  ];
}

/** Clears an abandoned lock, and marks the last good revision: once it is superseded, nothing else could tell. */
export async function mend({ history, log }: ReleaseContext, { lock, lastGood }: Release): Promise<void> {
  if (lock.kind === 'Abandoned') {
    const { revision } = lock;
    await history.markFailed(revision, causeOfFailure(revision));
    log.warn('ReleaseRecovered', `Revision ${revision.number} was left ${revision.status}, and is now marked failed.`);
  }
  if (lastGood && !isMarkedGood(lastGood)) await history.label(lastGood, goodMark(lastGood));
}

function causeOfFailure({ status }: Revision): string {
  return `Interrupted while ${status}`;
}
