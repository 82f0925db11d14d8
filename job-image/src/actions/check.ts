/** Looks for a newer chart and for drift. It never makes a revision: the controller starts an upgrade if one is due. */
import { isDeepStrictEqual } from 'node:util';
import type { FetchedChart, ReleaseFinding } from '../../../src/api/status.js';
import { contentDigestOf } from '../chart/archive.js';
import { isSameChart, sourceGives } from '../chart/render.js';
import { isLower } from '../chart/versions.js';
import { checkDrift } from '../drift/check.js';
import { Failure } from '../failure.js';
import { reasonOf } from '../outcome.js';
import { wasMadeFrom } from '../release/decide.js';
import type { ReleaseRecord, Revision } from '../release/history.js';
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
  const wanted = own && (await history.read(own));
  const held = await history.read(latest);
  const isAtSpec = wanted && isEquivalent(latest, held, wanted);
  if (!isAtSpec) found(run, 'Changed', `revision ${latest.number} was not made from this HelmChart's spec`);
  const failure = isAtSpec ? await lookForDrift(run, latest) : undefined;
  if (wanted && request.sourceMayMove) await lookForAnotherChart(run, wanted.chart);
  if (failure) throw failure;
}

/** The check of a release that is known not to be at the spec. Whatever is deployed is what counts. */
async function checkBeside(run: Run, latest: Revision | undefined, pending: Partial<FetchedChart>): Promise<void> {
  const { request } = run;
  const deployed = latest && (await reportRelease(run));
  if (!latest && request.hasDeployed) found(run, 'Missing', 'uninstalled');
  const isWhole = deployed && deployed.number === latest.number;
  if (latest && !isWhole && looksForDrift(run)) {
    const why = latest.status === 'failed' ? 'has failed, and may be partly applied' : "is not this HelmChart's";
    warn(run, 'NotChecked', `The objects are not checked for drift, since revision ${latest.number} ${why}.`);
  }
  const failure = isWhole ? await lookForDrift(run, deployed) : undefined;
  if (pending.chartVersion) await lookForSuccessor(run, pending);
  if (failure) throw failure;
}

/** A person's revision with the same chart and values, as after a rollback and back, is no cause for an upgrade. */
function isEquivalent({ status }: Revision, held: ReleaseRecord, wanted: ReleaseRecord): boolean {
  return (
    status === 'deployed' && isSameChart(held.chart, wanted.chart) && isDeepStrictEqual(held.config, wanted.config)
  );
}

function looksForDrift({ request }: Run): boolean {
  return (request.options.driftPolicy ?? 'Ignore') !== 'Ignore';
}

function found(run: Run, finding: ReleaseFinding, how: string): void {
  const { log, report, request } = run;
  // A controller that sends no `source` is too old to read a finding, and shows drift only if it was asked to.
  if (!request.source && !looksForDrift(run)) throw new Failure(`The release has changed: ${how}`, 'HelmFailed');
  log.info(`Drifted: the release: ${how}`);
  report.release = finding;
  report.drift = { count: 1, objects: [`the release: ${how}`] };
  report.outdated = request.options.driftPolicy === 'Correct' && !request.pending ? 'Release' : undefined;
}

/** Returns a failure if some object could not be checked or repaired. */
async function lookForDrift(run: Run, revision: Revision): Promise<Failure | undefined> {
  if (!looksForDrift(run)) return undefined;
  const { drift, error } = await checkDrift(run, { revision, record: await run.history.read(revision) });
  run.report.drift = drift;
  return error && new Failure(`Could not check or repair ${drift.errors?.[0]}`, reasonOf(error));
}

async function lookForAnotherChart(run: Run, deployed: ReleaseRecord['chart']): Promise<void> {
  const { log, report } = run;
  if (await wouldGoDown(run, deployed.metadata.version)) return;
  const isSame = await sourceGives(run, deployed);
  log.info(isSame ? 'The source gives the chart that is deployed.' : 'The source now gives another chart.');
  if (!isSame) report.outdated = 'Chart';
}

/** Looks whether the source has moved on from the chart that was planned, or that failed. */
async function lookForSuccessor(run: Run, { chartVersion, chartDigest }: Partial<FetchedChart>): Promise<void> {
  const { log, report, source } = run;
  const deployed = report.deployed?.chartVersion;
  if (deployed && (await wouldGoDown(run, deployed)) && chartVersion === deployed) return;
  const { version, digest, files } = await source.fetch();
  const isSame = version === chartVersion && [undefined, digest, contentDigestOf(files)].includes(chartDigest);
  log.info(isSame ? `The source still gives version ${version}.` : 'The source now gives another chart.');
  if (!isSame) report.outdated = 'Chart';
}

/** Warns if a range now leads only to a version below the deployed one. */
async function wouldGoDown(run: Run, deployed: string): Promise<boolean> {
  const { version } = await run.source.fetch();
  const isBelow = run.request.source?.range !== undefined && isLower(version, deployed);
  if (isBelow) withdrawn(run, version, deployed);
  return isBelow;
}
