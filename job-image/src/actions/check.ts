/** Looks for a newer chart and for drift. It never makes a revision: the controller starts an upgrade if one is due. */
import { isDeepStrictEqual } from 'node:util';
import { looksForDrift } from '../../../src/api/chart.js';
import type { Findings, Standing } from '../../../src/api/runner/outcome.js';
import type { FetchedChart, ReleaseFinding } from '../../../src/api/status/status.js';
import { contentDigestOf } from '../chart/archive.js';
import { isBelow, originOf, type Origin } from '../chart/origin.js';
import { checkDrift } from '../drift/check.js';
import { Failure, reasonOf } from '../io/failure.js';
import type { UpgradeContext } from '../plan/context.js';
import { warnOfWithdrawal } from '../plan/prepare.js';
import { isSameChart, sourceGives } from '../plan/render.js';
import { isOurs } from '../release/ownership.js';
import type { Revision, Stored } from '../release/record/history.js';
import { mayBePatched } from '../release/record/marks.js';
import type { ReleaseRecord } from '../release/record/record.js';
import { wasMadeFrom } from '../release/record/revisions.js';
import { standingOf } from '../release/standing.js';
import { stateOf } from '../release/state.js';
import type { Ending } from './ending.js';

/** `cause` says why some of the work could not be done. */
type Found = Findings & Standing & { cause?: Error };

/** Drift comes first, so that a repository that is down does not keep it from being repaired. */
export async function check(context: UpgradeContext): Promise<Ending> {
  const { history, request } = context;
  const { revisions, lock } = stateOf(await history.list(), request, Date.now());
  if (lock.kind !== 'None') throw new Failure(`The release is ${lock.revision.status}`, 'ReleaseLocked');
  const { cause, ...found } = await (request.pending
    ? checkBeside(context, revisions, request.pending)
    : checkAtSpec(context, revisions));
  return cause ? { kind: 'Failed', cause, ...found } : { kind: 'Checked', ...found };
}

async function checkAtSpec(context: UpgradeContext, revisions: Revision[]): Promise<Found> {
  const { history, request } = context;
  const latest = latestIn(revisions);
  if (!latest) return departure(context, 'Missing', 'uninstalled');
  const standing = await standingOf(context, revisions);

  const own = revisions.find((each) => isOurs(each, request) && wasMadeFrom(each, revisions, request));
  const wanted = own && (await history.open(own));
  const found =
    wanted && standing.owned && isEquivalent(await history.open(latest), wanted)
      ? await lookForDrift(context, latest)
      : departure(context, 'Changed', `revision ${latest.number} was not made from this HelmChart's spec`);
  const moved =
    wanted && request.sourceMayMove && (await lookAtSource(givesAnotherChart(context, wanted.record.chart)));
  return { ...standing, ...found, ...moved };
}

/** The check of a release that is known not to be at the spec. Whatever is deployed is what counts. */
async function checkBeside(
  context: UpgradeContext,
  revisions: Revision[],
  pending: Partial<FetchedChart>,
): Promise<Found> {
  const { log, request } = context;
  const latest = latestIn(revisions);
  const standing = latest && (await standingOf(context, revisions));
  const deployed = revisions.find(({ number }) => number === standing?.deployed?.revision);
  const missing = !latest && request.hasDeployed && departure(context, 'Missing', 'uninstalled');
  if (latest && deployed !== latest && looksForDrift(request.options)) {
    const why = latest.status === 'failed' ? 'has failed, and may be partly applied' : "is not this HelmChart's";
    log.warn('NotChecked', `The objects are not checked for drift, since revision ${latest.number} ${why}.`);
  }
  const found = deployed && deployed === latest && (await lookForDrift(context, deployed));
  const moved = !!pending.chartVersion && (await lookAtSource(hasMovedOn(context, pending, deployed)));
  return { ...standing, ...missing, ...found, ...moved };
}

function latestIn([latest]: Revision[]): Revision | undefined {
  return latest?.status === 'uninstalled' ? undefined : latest;
}

/** A person's revision with the same chart and values, as after a rollback and back, is no cause for an upgrade. */
function isEquivalent({ revision, record }: Stored, wanted: Stored): boolean {
  // Helm does not store the patches, so only what they made can be compared.
  const isPatched = [revision, wanted.revision].some(mayBePatched);
  return (
    revision.status === 'deployed' &&
    isSameChart(record.chart, wanted.record.chart) &&
    isDeepStrictEqual(record.config, wanted.record.config) &&
    (!isPatched || record.manifest === wanted.record.manifest)
  );
}

function departure({ log, request }: UpgradeContext, release: ReleaseFinding, how: string): Found {
  log.info(`Drifted: the release: ${how}`);
  const outdated = request.options.driftPolicy === 'Correct' && !request.pending ? 'Release' : undefined;
  return { release, outdated, drift: { count: 1, objects: [`the release: ${how}`] } };
}

async function lookForDrift(context: UpgradeContext, revision: Revision): Promise<Found> {
  if (!looksForDrift(context.request.options)) return {};
  const { drift, error } = await checkDrift(context, await context.history.open(revision));
  return { drift, cause: error && new Failure(`Could not check or repair ${drift.errors?.[0]}`, reasonOf(error)) };
}

/** A source that fails takes nothing from what has been found already. */
function lookAtSource(hasMoved: Promise<boolean>): Promise<Found> {
  return hasMoved.then(
    (moved) => (moved ? { outdated: 'Chart' } : {}),
    (cause: Error) => ({ cause }),
  );
}

async function givesAnotherChart(context: UpgradeContext, deployed: ReleaseRecord['chart']): Promise<boolean> {
  if (await wouldGoDown(context, originOf(deployed.metadata))) return false;
  const isSame = await sourceGives(context, deployed);
  context.log.info(isSame ? 'The source gives the chart that is deployed.' : 'The source now gives another chart.');
  return !isSame;
}

/** Whether the source has moved on from the chart that was planned, or that failed. */
async function hasMovedOn(
  context: UpgradeContext,
  pending: Partial<FetchedChart>,
  revision?: Revision,
): Promise<boolean> {
  const { history, log, source } = context;
  const isPending = ({ version, commit }: Origin): boolean =>
    version === pending.chartVersion && commit === pending.commit;
  const deployed = revision && originOf((await history.read(revision)).chart.metadata);
  if (deployed && (await wouldGoDown(context, deployed)) && isPending(deployed)) return false;
  const offered = await source.fetch();
  const { version, digest, files, content } = offered;
  const isSame = content
    ? isPending(offered) || content === pending.chartDigest
    : isPending(offered) && [undefined, digest, contentDigestOf(files)].includes(pending.chartDigest);
  log.info(isSame ? `The source still gives version ${version}.` : 'The source now gives another chart.');
  return !isSame;
}

/** Warns if a range now leads only to a version below the deployed one. */
async function wouldGoDown(context: UpgradeContext, deployed: Origin): Promise<boolean> {
  const offered = await context.source.fetch();
  const isLower = context.request.source.range !== undefined && isBelow(offered, deployed);
  if (isLower) warnOfWithdrawal(context, offered, deployed);
  return isLower;
}
