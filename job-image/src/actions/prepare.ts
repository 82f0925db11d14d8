/** What an upgrade and its plan both begin with, so that the two cannot differ on which chart is meant. */
import { sourceGives } from '../chart/render.js';
import { isLower } from '../chart/versions.js';
import { Failure } from '../failure.js';
import { checkSupport } from '../helm/flags.js';
import { currentOf } from '../release/decide.js';
import type { Revision } from '../release/history.js';
import { observe, pinnedVersion, type Release } from '../release/observe.js';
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

export function withdrawn(run: Run, offered: string, deployed: string): void {
  const message = `The source now offers only version ${offered}, so the release stays at ${deployed}. To go down, set spec.version.`;
  warn(run, 'VersionWithdrawn', message);
}

/** Settles which version is asked for. Returns whether the same inputs may have led to another chart before. */
async function chooseChart(run: Run, release: Release): Promise<boolean> {
  const { request, source } = run;
  if (request.isApproved || request.chartDigest) {
    if (request.chartDigest && (await source.fetch()).digest !== request.chartDigest)
      throw new Failure('The chart has changed since it was planned', 'PlanOutdated');
    return true;
  }
  const pinned = await pinnedVersion(run, release);
  const { range, follows = request.force } = request.source ?? {};
  if (range !== undefined) source.ask(follows ? range : (pinned ?? range));
  if (!follows || !pinned) return !!follows;

  const { version } = await source.fetch();
  if (!isLower(version, pinned)) return true;
  withdrawn(run, version, pinned);
  source.ask(pinned);
  return false;
}

async function holdsChart(run: Run, revision: Revision): Promise<boolean> {
  return sourceGives(run, (await run.history.read(revision)).chart);
}
