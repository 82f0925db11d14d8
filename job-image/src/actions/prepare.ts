/** What an upgrade and its plan both begin with, so that the two cannot differ on which chart is meant. */
import { isBelow, originOf, type Origin } from '../chart/origin.js';
import { sourceGives } from '../chart/render.js';
import { Failure } from '../failure.js';
import { checkSupport } from '../helm/flags.js';
import { currentOf } from '../release/decide.js';
import type { Revision } from '../release/history.js';
import { observe, pinnedChart, type Release } from '../release/observe.js';
import { checkNoOtherOwner, checkSameChart, isOurs, owningRevision } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { warn, type Run } from '../run.js';

/** Throws unless the release may be upgraded. `current` is the newest revision, if it is what the upgrade would make. */
export async function prepare(run: Run): Promise<{ release: Release; current?: Revision }> {
  const { request } = run;
  checkSupport(run);
  const release = await observe(run);
  const holder = owningRevision(release.revisions);
  const isAdoption = holder && !isOurs(holder, request);
  if (isAdoption) await checkNoOtherOwner(run, holder);

  const mayDiffer = await chooseChart(run, release);
  const candidate = currentOf(release.revisions, request);
  const current = candidate && (!mayDiffer || (await holdsChart(run, candidate))) ? candidate : undefined;
  if (isAdoption && !current) await checkSameChart(run, holder);
  return { release: (await unlock(run, release.revisions)) ? await observe(run) : release, current };
}

export function withdrawn(run: Run, offered: Origin, deployed: Origin): void {
  const [lower, higher] = [offered, deployed].map(({ tag, version }) => tag ?? version);
  const field = offered.commit ? 'spec.git.ref' : 'spec.version';
  const message = `The source now offers only version ${lower}, so the release stays at ${higher}. To go down, set ${field}.`;
  warn(run, 'VersionWithdrawn', message);
}

/** Settles which version is asked for. Returns whether the same inputs may have led to another chart before. */
async function chooseChart(run: Run, release: Release): Promise<boolean> {
  const { request, source } = run;
  source.deployed = release.base && originOf(release.base.record.chart.metadata);
  if (request.isApproved || request.chartDigest) {
    if (request.chartDigest && (await source.fetch()).digest !== request.chartDigest)
      throw new Failure('The chart has changed since it was planned', 'PlanOutdated');
    return true;
  }
  const pinned = await pinnedChart(run, release);
  const { range, follows = request.force } = request.source ?? {};
  if (range !== undefined) source.ask(follows ? range : (pinned ?? range));
  if (!follows || !pinned) return !!follows;

  const offered = await source.fetch();
  if (!isBelow(offered, pinned)) return true;
  withdrawn(run, offered, pinned);
  source.ask(pinned);
  return false;
}

async function holdsChart(run: Run, revision: Revision): Promise<boolean> {
  return sourceGives(run, (await run.history.read(revision)).chart);
}
