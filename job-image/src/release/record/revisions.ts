/** What a release's history means for a request. All of this is pure. Revisions are listed newest first. */
import type { RollbackRequest, RunnerRequest, UpgradeRequest } from '../../../../src/api/runner/request.js';
import { originOf, type Origin } from '../../chart/origin.js';
import { isOutside } from '../../chart/versions.js';
import { bearsOurName } from '../ownership.js';
import type { Revision, Stored } from './history.js';
import {
  copiedSourceOf,
  hasDigestOf,
  hasFailed,
  hasInputsOf,
  hasTestsOrSoak,
  isMarked,
  isMarkedGood,
  mayKeepVersionOf,
  sourceOf,
  wasMadeByJob,
} from './marks.js';

/** The revision that Helm compares an upgrade with. Without one, it installs. */
export function baseOf(revisions: Revision[]): Revision | undefined {
  const [latest] = revisions;
  return latest?.status === 'uninstalled' ? undefined : (revisions.find(isDeployed) ?? latest);
}

/** If the newest revision has failed: it and those before it, back to the last one that was applied in full. */
export function unsettledIn(revisions: Revision[]): Revision[] {
  if (revisions[0]?.status !== 'failed') return [];
  const settled = revisions.find(isDeployed) ?? revisions.find(({ status }) => status !== 'failed');
  return revisions.filter(({ number, status }) => number >= (settled?.number ?? 0) && status !== 'uninstalled');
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

function seemsGood({ revision, record }: Stored, request: RunnerRequest): boolean {
  const tests = (record.hooks ?? []).filter(({ events }) => events?.includes('test'));
  const hasFailedTest = tests.some(({ last_run }) => last_run?.phase && last_run.phase !== 'Succeeded');
  // The runner that marked it would have marked it good too, had the tests and the soak passed.
  const awaitsTests = isMarked(revision) && hasTestsOrSoak(request);
  return isDeployed(revision) && !hasFailedTest && !awaitsTests;
}

/**
 * The revision whose chart the request's source last resolved to. The search ends at the last good revision: a source
 * that was left for another, successfully, is resolved anew when it comes back.
 */
export function pinOf(revisions: Revision[], request: UpgradeRequest): Revision | undefined {
  const reached = revisions.filter((each) => wasMadeByJob(each, revisions) && (isDeployed(each) || isMarkedGood(each)));
  const hasSource = (each: Revision): boolean =>
    (hasDigestOf(each, request) || sourceOf(each) === request.source.digest) && mayKeepVersionOf(each, request);
  const found = reached.find((each) => hasSource(each) || isMarkedGood(each));
  return found && hasSource(found) ? found : undefined;
}

/** The chart that a range stays at, where the release has no pin. `asked` is the controller's pin, or else the range. */
export function presumedPin(asked: string, base: Stored | undefined, request: UpgradeRequest): Origin | undefined {
  const range = request.source.range ?? '';
  const held = base && originOf(base.record.chart.metadata);
  const kept = base && staysAsFound(base, request) ? held : undefined;
  if (request.source.isGit) {
    // Status follows the deployed revision, also one of another source, and no range would rule its commit out.
    const isAnothers = held?.commit === asked && base && copiedSourceOf(base.revision) !== request.source.digest;
    if (asked !== range && !isAnothers) return { version: asked, commit: asked };
    return kept?.commit ? kept : undefined;
  }
  const candidates = [asked !== range && asked, kept?.version];
  const version = candidates.find((each): each is string => !!each && !isOutside(each, range));
  return version ? { version } : undefined;
}

/** A HelmChart that has deployed nothing keeps the version that it finds, unless its `run` annotation asks for more. */
function staysAsFound({ revision, record }: Stored, request: UpgradeRequest): boolean {
  if (request.hasDeployed || !isDeployed(revision) || !mayKeepVersionOf(revision, request)) return false;
  const { source, location } = request;
  // Its status was lost. A mark of another source says that the spec has moved on since.
  if (bearsOurName(revision, request)) return [undefined, source.digest].includes(copiedSourceOf(revision));
  return !source.isGit && location.chart.split('/').at(-1) === record.chart.metadata.name;
}

/**
 * A rollback to a version within the spec's range pins the range there, whichever source that version came from.
 * A commit pins only the source that it came from, since no other repository need have it.
 */
export function sourceAfterRollback(target: Revision, chart: Origin, { source }: RollbackRequest): string | undefined {
  const isInRange =
    source.range !== undefined && !source.isGit && !chart.commit && !isOutside(chart.version, source.range);
  return isInRange ? source.digest : sourceOf(target);
}

/** The oldest revisions beyond `maxHistory`. Helm would spare only the deployed one, which may have failed its tests. */
export function prunable(revisions: Revision[], maxHistory: number): Revision[] {
  const lastGood = revisions.find(isMarkedGood);
  // Its age tells which objects the failures since then have created, and which they have only found.
  const firstFailure = revisions.findLast((each) => each.number > (lastGood?.number ?? 0) && hasFailed(each));
  const spared = [revisions[0], revisions.find(isDeployed), lastGood, firstFailure];
  const surplus = maxHistory > 0 ? Math.max(revisions.length - maxHistory, 0) : 0;
  return revisions
    .filter((each) => !spared.includes(each))
    .reverse()
    .slice(0, surplus);
}

function isDeployed({ status }: Revision): boolean {
  return status === 'deployed';
}
