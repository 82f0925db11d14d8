/** Helm's lock is the status of the newest revision, and a Helm that is killed never clears it. */
import { LABEL } from '../../../src/api/names.js';
import { rollsBack, type RunnerRequest } from '../../../src/api/runner/request.js';
import { isOurs } from './ownership.js';
import type { Revision } from './record/history.js';
import { wasMadeByJob } from './record/marks.js';

/** The statuses that Helm can upgrade from. */
const AT_REST = ['deployed', 'failed', 'superseded', 'uninstalled'];

export type Lock =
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
