/** What an upgrade and its plan both begin with, so that the two cannot differ on which chart is meant. It only reads. */
import { keyOf } from '../../../src/api/key.js';
import { isBelow, originOf, type Origin } from '../chart/origin.js';
import { Failure } from '../io/failure.js';
import { checkSupport } from '../release/method.js';
import { checkNoOtherOwner } from '../release/ownership.js';
import type { Revision } from '../release/record/history.js';
import { pinOf, presumedPin } from '../release/record/revisions.js';
import { checkNotLocked, observe, type Release } from '../release/state.js';
import type { UpgradeContext } from './context.js';
import { sourceGives } from './render.js';

/** Throws unless the release may be upgraded. It has a `current` revision only if that is what the upgrade would make. */
export async function prepare(context: UpgradeContext): Promise<Release> {
  checkSupport(context);
  const release = await observe(context);
  const adopted = release.state === 'Unmanaged' ? release.holder : undefined;
  if (adopted) await checkNoOtherOwner(context, adopted);

  const mayDiffer = await chooseChart(context, release);
  const isCurrent = release.current && (!mayDiffer || (await holdsChart(context, release.current)));
  if (adopted && !isCurrent) await checkSameChart(context, adopted);
  checkNotLocked(release);
  return isCurrent ? release : { ...release, current: undefined };
}

export function warnOfWithdrawal({ log }: UpgradeContext, offered: Origin, deployed: Origin): void {
  const [lower, higher] = [offered, deployed].map(({ tag, version }) => tag ?? version);
  const field = offered.commit ? 'spec.git.ref' : 'spec.version';
  const message = `The source now offers only version ${lower}, so the release stays at ${higher}. To go down, set ${field}.`;
  log.warn('VersionWithdrawn', message);
}

/** Settles which version is asked for. Returns whether the same inputs may have led to another chart before. */
async function chooseChart(context: UpgradeContext, release: Release): Promise<boolean> {
  const { request, source } = context;
  source.deployed = release.base && originOf(release.base.record.chart.metadata);
  if (request.approved) return true;
  const pinned = await pinnedChart(context, release);
  const { range } = request.source;
  if (range !== undefined) source.ask(request.followsSource ? range : (pinned ?? range));
  if (!request.followsSource || !pinned) return !!request.followsSource;

  const offered = await source.fetch();
  if (!isBelow(offered, pinned)) return true;
  warnOfWithdrawal(context, offered, pinned);
  source.ask(pinned);
  return false;
}

/** The chart that the request's range has resolved to, if it is a range and has. */
async function pinnedChart(
  { history, request, source }: UpgradeContext,
  release: Release,
): Promise<Origin | undefined> {
  if (request.source.range === undefined) return undefined;
  const pin = pinOf(release.revisions, request);
  return pin ? originOf((await history.read(pin)).chart.metadata) : presumedPin(source.version, release.base, request);
}

async function holdsChart(context: UpgradeContext, revision: Revision): Promise<boolean> {
  return sourceGives(context, (await context.history.read(revision)).chart);
}

/** Upgrading to another chart would delete all that the release holds now. */
async function checkSameChart({ history, request, source }: UpgradeContext, revision: Revision): Promise<void> {
  if (request.options.takeOwnership || revision.status === 'uninstalled') return;
  const held = (await history.read(revision)).chart.metadata.name;
  const { name } = await source.fetch();
  if (name === held) return;
  throw new Failure(
    `Release ${keyOf(request.release)} exists and holds the chart ${held}, not ${name}`,
    'ReleaseExists',
  );
}
