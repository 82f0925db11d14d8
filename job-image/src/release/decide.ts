/** What a release's history means for a request. All of this is pure. Revisions are listed newest first. */
import { LABEL } from '../../../src/api/names.js';
import type { Removals, RunnerRequest } from '../../../src/api/runner.js';
import { isOutside } from '../chart/versions.js';
import type { ReleaseRecord, Revision } from './history.js';
import { answersRun, copiedSourceOf, hasInputsOf, isMarked, isMarkedGood, sourceOf, wasMadeByJob } from './marks.js';
import { bearsOurName, isOurs } from './ownership.js';

/** A revision with its content. */
export interface Stored {
  revision: Revision;
  record: ReleaseRecord;
}

/** The revision that Helm compares an upgrade with. Without one, it installs. */
export function baseOf(revisions: Revision[]): Revision | undefined {
  const [latest] = revisions;
  return latest?.status === 'uninstalled' ? undefined : (revisions.find(isDeployed) ?? latest);
}

/** The revisions that have failed since the one that Helm compares with. Their objects may be in the cluster. */
export function failedSinceBase(revisions: Revision[]): Revision[] {
  const base = baseOf(revisions);
  return base ? revisions.filter(({ number }) => number > base.number) : [];
}

/** The newest revision, if a Job made it from these inputs. This is why a restore or a rename costs no revision. */
export function currentOf(revisions: Revision[], request: RunnerRequest): Revision | undefined {
  const [latest] = revisions;
  return latest && isDeployed(latest) && wasMadeFrom(latest, revisions, request) ? latest : undefined;
}

export function wasMadeFrom(revision: Revision, revisions: Revision[], request: RunnerRequest): boolean {
  return wasMadeByJob(revision, revisions) && hasInputsOf(revision, request);
}

/** The newest revision that is known to have worked. Helm's `superseded` does not say so: a failed one can get it too. */
export function lastGoodOf(
  revisions: Revision[],
  base: Stored | undefined,
  request: RunnerRequest,
): Revision | undefined {
  return revisions.find((each) => isMarkedGood(each) || (each === base?.revision && seemsGood(base, request)));
}

function seemsGood({ revision, record }: Stored, { options }: RunnerRequest): boolean {
  const tests = (record.hooks ?? []).filter(({ events }) => events?.includes('test'));
  const hasFailedTest = tests.some(({ last_run }) => last_run?.phase && last_run.phase !== 'Succeeded');
  // The runner that marked it would have marked it good too, had the tests passed.
  const awaitsTests = isMarked(revision) && !!options.test;
  return isDeployed(revision) && !hasFailedTest && !awaitsTests;
}

/**
 * The revision whose chart the request's source last resolved to. The search ends at the last good revision: a source
 * that was left for another, successfully, is resolved anew when it comes back.
 */
export function pinOf(revisions: Revision[], request: RunnerRequest): Revision | undefined {
  const reached = revisions.filter((each) => wasMadeByJob(each, revisions) && (isDeployed(each) || isMarkedGood(each)));
  const hasSource = (each: Revision): boolean =>
    hasInputsOf(each, request) ||
    (!!sourceOf(each) && sourceOf(each) === request.source?.digest && answersRun(each, request));
  const found = reached.find((each) => hasSource(each) || isMarkedGood(each));
  return found && hasSource(found) ? found : undefined;
}

/** The version that a range stays at, where the release has no pin. `asked` is the controller's version or range. */
export function presumedPin(asked: string, base: Stored | undefined, request: RunnerRequest): string | undefined {
  const range = request.source?.range ?? '';
  // Status is lost, and no mark says that the source has changed. Staying is the mistake that `run` can undo.
  const mayBeOurs =
    !request.hasDeployed &&
    !!base &&
    isDeployed(base.revision) &&
    [undefined, request.source?.digest].includes(copiedSourceOf(base.revision)) &&
    bearsOurName(base.revision, request) &&
    answersRun(base.revision, request);
  const candidates = [asked !== range && asked, mayBeOurs && base.record.chart.metadata.version];
  return candidates.find((version): version is string => !!version && !isOutside(version, range));
}

/** A rollback to a version within the spec's range pins the range there, whichever source that version came from. */
export function sourceAfterRollback(target: Revision, version: string, { source }: RunnerRequest): string | undefined {
  return source?.range !== undefined && !isOutside(version, source.range) ? source.digest : sourceOf(target);
}

/** Which data objects an upgrade may delete. The controller knows of checks and approvals, and the release of the rest. */
export function removalsAllowed(base: Revision | undefined, request: RunnerRequest): Removals {
  if (request.mayRemove) return request.mayRemove;
  // From a controller that is older than `mayRemove`, this is the sign of an approval.
  if (request.chartDigest || !base) return 'any';
  const hasLostStatus = bearsOurName(base, request) && !isOurs(base, request);
  const isUnedited = LABEL.digest in base.labels && hasInputsOf(base, request);
  return hasLostStatus || isUnedited ? 'none' : 'any';
}

/** The oldest revisions beyond `maxHistory`. Helm would spare only the deployed one, which may have failed its tests. */
export function prunable(revisions: Revision[], maxHistory: number): Revision[] {
  const spared = [revisions[0], revisions.find(isDeployed), revisions.find(isMarkedGood)];
  const surplus = maxHistory > 0 ? Math.max(revisions.length - maxHistory, 0) : 0;
  return revisions
    .filter((each) => !spared.includes(each))
    .reverse()
    .slice(0, surplus);
}

function isDeployed({ status }: Revision): boolean {
  return status === 'deployed';
}
