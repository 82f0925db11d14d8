/** Helm's lock is the status of the newest revision, and a Helm that is killed never clears it. */
import { LABEL } from '../../../src/api/names.js';
import { rollsBack, type RunnerRequest } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import type { Revision } from './history.js';
import { wasMadeByJob } from './marks.js';
import { isOurs } from './ownership.js';
import { warn, type Run } from '../run.js';

/** The statuses that Helm can upgrade from. */
const AT_REST = ['deployed', 'failed', 'superseded', 'uninstalled'];

type Lock =
  { kind: 'None' } | { kind: 'Abandoned'; revision: Revision } | { kind: 'Held'; revision: Revision; until: Date };

export function lockOf(revisions: Revision[], request: RunnerRequest, now: number): Lock {
  const [revision] = revisions;
  if (!revision || AT_REST.includes(revision.status)) return { kind: 'None' };
  const changedAt = Math.max(
    1000 * Number(revision.labels.modifiedAt ?? 0),
    Date.parse(revision.metadata.creationTimestamp),
  );
  const until = new Date(changedAt + 1000 * request.timeoutSeconds);
  // The controller starts a Job only once its earlier ones have ended, so a lock of theirs has no holder.
  if (wasLeftByOurJob(revisions, request) || now >= until.getTime()) return { kind: 'Abandoned', revision };
  return { kind: 'Held', revision, until };
}

/** Clears an abandoned lock, and throws if someone may still hold one. Returns whether the history has changed. */
export async function unlock(run: Run, revisions: Revision[]): Promise<boolean> {
  const lock = lockOf(revisions, run.request, Date.now());
  if (lock.kind === 'None') return false;
  const { number, status } = lock.revision;
  if (lock.kind === 'Held') {
    const message = `Revision ${number} is ${status}, by a Helm that may be running until ${lock.until.toISOString()}`;
    throw new Failure(message, 'ReleaseLocked');
  }
  // An uninstall simply carries on from where the last one stopped.
  if (status === 'uninstalling' && run.request.action === 'Uninstall') return false;
  await run.history.markFailed(lock.revision, `Interrupted while ${status}`);
  warn(run, 'ReleaseRecovered', `Revision ${number} was left ${status}, and is now marked failed.`);
  return true;
}

function wasLeftByOurJob([latest, ...older]: Revision[], request: RunnerRequest): boolean {
  const { failurePolicy } = request.options;
  const [previous, ...rest] = older;
  if (!latest) return false;
  switch (latest.status) {
    case 'pending-rollback':
      // It has the labels of the revision that it returns to, so the failure before it has to tell.
      return rollsBack(request.options) && previous?.status === 'failed' && wasMadeByOurJob(previous, rest, request);
    case 'uninstalling':
      return isOurs(latest, request) && (request.action === 'Uninstall' || failurePolicy === 'reinstall');
    default:
      // Kubernetes may give one Job a second pod, so a lock in this very Job's name may have a holder.
      return latest.labels[LABEL.job] !== request.labels[LABEL.job] && wasMadeByOurJob(latest, older, request);
  }
}

function wasMadeByOurJob(revision: Revision, older: Revision[], request: RunnerRequest): boolean {
  return isOurs(revision, request) && wasMadeByJob(revision, older);
}
