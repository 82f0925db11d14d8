/**
 * The labels by which a release remembers how each revision came about. Helm copies labels to the next revision, also
 * when a person runs it, so each mark names the revision that it is true of.
 */
import { createHash } from 'node:crypto';
import { LABEL } from '../../../../src/api/names.js';
import type { RunnerRequest, UpgradeRequest } from '../../../../src/api/runner/request.js';
import { labelsCameFrom } from '../ownership.js';
import type { Revision } from './history.js';

type Labels = Record<string, string>;

export const UNKNOWN_SOURCE = 'unknown';

/** The marks of revision `number`, which the Job in `labels` makes from this source. */
export function marksFor(number: number, labels: Labels, source = UNKNOWN_SOURCE): Labels {
  return { [LABEL.revision]: `${number}.${signature(labels)}`, [LABEL.source]: source };
}

/** A rollback copies this from its target, as it should. An upgrade has to overwrite one that no longer holds. */
export function patchedMark(request: UpgradeRequest, latest: Revision | undefined): Labels {
  const isPatched = !!request.patchesFile;
  return isPatched || latest?.labels[LABEL.patched] ? { [LABEL.patched]: String(isPatched) } : {};
}

export function mayBePatched({ labels }: Revision): boolean {
  return labels[LABEL.patched] === 'true';
}

/** Whether a revision has more to pass, once it is deployed, before it is marked good. */
export function hasTestsOrSoak({ options, soakSeconds }: RunnerRequest): boolean {
  return !!(options.test || soakSeconds);
}

export function goodMark({ number }: Pick<Revision, 'number'>): Labels {
  return { [LABEL.good]: String(number) };
}

export function isMarkedGood({ number, labels }: Revision): boolean {
  return labels[LABEL.good] === String(number);
}

/** Helm's status does not tell: a failed revision can become `superseded`, and one that fails its tests is `deployed`. */
export function hasFailed(revision: Revision): boolean {
  return revision.status === 'failed' || (isMarked(revision) && !isMarkedGood(revision));
}

/** Whether a runner that leaves marks made this very revision. */
export function isMarked({ number, labels }: Revision): boolean {
  return labels[LABEL.revision] === `${number}.${signature(labels)}`;
}

/** The digest of the source that the revision's chart came from, if that is known. */
export function sourceOf(revision: Revision): string | undefined {
  return isMarked(revision) ? copiedSourceOf(revision) : undefined;
}

/** The same of the Job whose labels the revision bears, even if a rollback or a person has only copied them. */
export function copiedSourceOf({ labels }: Revision): string | undefined {
  return hasMarksOfItsJob(labels) && labels[LABEL.source] !== UNKNOWN_SOURCE ? labels[LABEL.source] : undefined;
}

/** Whether the revision's labels are its own, and not those that a person's upgrade or rollback has copied. */
export function wasMadeByJob(revision: Revision, revisions: Revision[]): boolean {
  const { labels } = revision;
  if (hasMarksOfItsJob(labels)) return isMarked(revision);
  return !!labels[LABEL.job] && !labelsCameFrom(revision, revisions);
}

/** Whether the revision's labels name the request's inputs and `run` annotation. */
export function hasInputsOf(revision: Revision, request: RunnerRequest): boolean {
  return hasDigestOf(revision, request) && matches(LABEL.run, revision, request);
}

export function hasDigestOf(revision: Revision, request: RunnerRequest): boolean {
  return matches(LABEL.digest, revision, request);
}

/** False if the request asks for the latest chart, and the revision was made before it did. */
export function mayKeepVersionOf(revision: Revision, request: UpgradeRequest): boolean {
  return !request.asksForLatest || matches(LABEL.run, revision, request);
}

function matches(name: string, { labels }: Revision, request: RunnerRequest): boolean {
  return !(name in request.labels) || labels[name] === request.labels[name];
}

/** A Job with a plain Helm image copies the marks too, but under its own name. */
function hasMarksOfItsJob(labels: Labels): boolean {
  return !!labels[LABEL.revision]?.endsWith(`.${signature(labels)}`);
}

function signature(labels: Labels): string {
  return createHash('sha256')
    .update(labels[LABEL.job] ?? '')
    .digest('hex')
    .slice(0, 8);
}
