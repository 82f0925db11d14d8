/** Looks for a newer chart and for drift. It never makes a revision: the controller starts an upgrade if one is due. */
import { isDeepStrictEqual } from 'node:util';
import { looksForDrift } from '../../../src/api/chart.js';
import type { FetchedChart, ReleaseFinding } from '../../../src/api/status.js';
import { contentDigestOf } from '../chart/archive.js';
import { isBelow, originOf, type Origin } from '../chart/origin.js';
import { isSameChart, sourceGives } from '../chart/render.js';
import { checkDrift } from '../drift/check.js';
import { Failure } from '../failure.js';
import { reasonOf } from '../outcome.js';
import { wasMadeFrom, type Stored } from '../release/decide.js';
import type { ReleaseRecord, Revision } from '../release/history.js';
import { mayBePatched } from '../release/marks.js';
import { reportRelease } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { lockOf } from '../release/recovery.js';
import { warn, type Run } from '../run.js';
import { withdrawn } from './prepare.js';

/** Drift comes first, so that a repository that is down does not keep it from being repaired. */
export async function check(run: Run): Promise<void> {
  const { history, request } = run;
  const revisions = await history.list();
  const latest = revisions[0]?.status === 'uninstalled' ? undefined : revisions[0];
  if (lockOf(revisions, request, Date.now()).kind !== 'None')
    throw new Failure(`The release is ${latest?.status}`, 'ReleaseLocked');
  if (request.pending) return checkBeside(run, latest, request.pending);
  if (!latest) return found(run, 'Missing', 'uninstalled');
  await reportRelease(run);

  const own = revisions.find((each) => isOurs(each, request) && wasMadeFrom(each, revisions, request));
  const wanted = own && { revision: own, record: await history.read(own) };
  const isAtSpec = wanted && isEquivalent({ revision: latest, record: await history.read(latest) }, wanted);
  if (!isAtSpec) found(run, 'Changed', `revision ${latest.number} was not made from this HelmChart's spec`);
  const failure = isAtSpec ? await lookForDrift(run, latest) : undefined;
  if (wanted && request.sourceMayMove) await lookForAnotherChart(run, wanted.record.chart);
  if (failure) throw failure;
}

/** The check of a release that is known not to be at the spec. Whatever is deployed is what counts. */
async function checkBeside(run: Run, latest: Revision | undefined, pending: Partial<FetchedChart>): Promise<void> {
  const { request } = run;
  const deployed = latest && (await reportRelease(run));
  if (!latest && request.hasDeployed) found(run, 'Missing', 'uninstalled');
  const isWhole = deployed && deployed.number === latest.number;
  if (latest && !isWhole && looksForDrift(request.options)) {
    const why = latest.status === 'failed' ? 'has failed, and may be partly applied' : "is not this HelmChart's";
    warn(run, 'NotChecked', `The objects are not checked for drift, since revision ${latest.number} ${why}.`);
  }
  const failure = isWhole ? await lookForDrift(run, deployed) : undefined;
  if (pending.chartVersion) await lookForSuccessor(run, pending, deployed);
  if (failure) throw failure;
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

function found(run: Run, finding: ReleaseFinding, how: string): void {
  const { log, report, request } = run;
  // A controller that sends no `source` is too old to read a finding, and shows drift only if it was asked to.
  if (!request.source && !looksForDrift(request.options))
    throw new Failure(`The release has changed: ${how}`, 'HelmFailed');
  log.info(`Drifted: the release: ${how}`);
  report.release = finding;
  report.drift = { count: 1, objects: [`the release: ${how}`] };
  report.outdated = request.options.driftPolicy === 'Correct' && !request.pending ? 'Release' : undefined;
}

/** Returns a failure if some object could not be checked or repaired. */
async function lookForDrift(run: Run, revision: Revision): Promise<Failure | undefined> {
  if (!looksForDrift(run.request.options)) return undefined;
  const { drift, error } = await checkDrift(run, { revision, record: await run.history.read(revision) });
  run.report.drift = drift;
  return error && new Failure(`Could not check or repair ${drift.errors?.[0]}`, reasonOf(error));
}

async function lookForAnotherChart(run: Run, deployed: ReleaseRecord['chart']): Promise<void> {
  const { log, report } = run;
  if (await wouldGoDown(run, originOf(deployed.metadata))) return;
  const isSame = await sourceGives(run, deployed);
  log.info(isSame ? 'The source gives the chart that is deployed.' : 'The source now gives another chart.');
  if (!isSame) report.outdated = 'Chart';
}

/** Looks whether the source has moved on from the chart that was planned, or that failed. */
async function lookForSuccessor(run: Run, pending: Partial<FetchedChart>, revision?: Revision): Promise<void> {
  const { history, log, report, source } = run;
  const isPending = ({ version, commit }: Origin): boolean =>
    version === pending.chartVersion && commit === pending.commit;
  const deployed = revision && originOf((await history.read(revision)).chart.metadata);
  if (deployed && (await wouldGoDown(run, deployed)) && isPending(deployed)) return;
  const offered = await source.fetch();
  const { version, digest, files, content } = offered;
  const isSame = content
    ? isPending(offered) || content === pending.chartDigest
    : isPending(offered) && [undefined, digest, contentDigestOf(files)].includes(pending.chartDigest);
  log.info(isSame ? `The source still gives version ${version}.` : 'The source now gives another chart.');
  if (!isSame) report.outdated = 'Chart';
}

/** Warns if a range now leads only to a version below the deployed one. */
async function wouldGoDown(run: Run, deployed: Origin): Promise<boolean> {
  const offered = await run.source.fetch();
  const isLower = run.request.source?.range !== undefined && isBelow(offered, deployed);
  if (isLower) withdrawn(run, offered, deployed);
  return isLower;
}
