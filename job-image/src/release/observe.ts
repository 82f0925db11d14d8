/** Reads the release, before an action and after it. */
import { originOf, type Origin } from '../chart/origin.js';
import { isWorkload, objectsIn } from '../objects/manifest.js';
import { tryTo, type Run } from '../run.js';
import { baseOf, lastGoodOf, pinOf, presumedPin, type Stored } from './decide.js';
import type { Revision } from './history.js';
import { goodMark, isMarkedGood } from './marks.js';
import { isOurs, owningRevision } from './ownership.js';

export interface Release {
  /** Newest first. */
  revisions: Revision[];
  base?: Stored;
  lastGood?: Revision;
}

export async function observe({ history, request }: Run): Promise<Release> {
  const revisions = await history.list();
  const revision = baseOf(revisions);
  const base = revision && { revision, record: await history.read(revision) };
  return { revisions, base, lastGood: lastGoodOf(revisions, base, request) };
}

/** The chart that the request's range has resolved to, if it is a range and has. */
export async function pinnedChart({ history, request, source }: Run, release: Release): Promise<Origin | undefined> {
  if (request.source?.range === undefined) return undefined;
  const pin = pinOf(release.revisions, request);
  return pin ? originOf((await history.read(pin)).chart.metadata) : presumedPin(source.version, release.base, request);
}

/** Once a revision is superseded, only a mark can tell that it was good. */
export async function markLastGood({ history }: Run, { lastGood }: Release): Promise<void> {
  if (lastGood && !isMarkedGood(lastGood)) await history.label(lastGood, goodMark(lastGood));
}

/** Makes a change, and reports the release as that left it, however it ends. */
export async function reporting(run: Run, step: () => Promise<void>): Promise<Revision | undefined> {
  // Until we have looked again, it is unknown whose the release is.
  run.report.owned = undefined;
  try {
    await step();
  } catch (error) {
    await tryTo(run, 'read the release', reportRelease(run));
    throw error;
  }
  return reportRelease(run);
}

/** Reports the release as it is now, and returns its deployed revision if that is ours. */
export async function reportRelease({ request, history, log, report }: Run): Promise<Revision | undefined> {
  const revisions = await history.list();
  const revision = owningRevision(revisions);
  report.partlyApplied = revisions[0]?.status === 'failed' || undefined;
  report.owned = isOurs(revision, request);
  if (!report.owned || revision?.status !== 'deployed') return undefined;
  const { chart, manifest = '' } = await history.read(revision);
  const { version: chartVersion, commit } = originOf(chart.metadata);
  const workloads = objectsIn(manifest)
    .filter(isWorkload)
    .map(({ kind, metadata }) => `${kind} ${metadata.namespace || request.release.namespace}/${metadata.name}`)
    // A name that has a secret in it is left out.
    .filter((name) => log.redact(name) === name);
  report.deployed = {
    revision: revision.number,
    chartVersion,
    appVersion: chart.metadata.appVersion,
    commit,
    previousRevision: revisions.slice(1).find(isMarkedGood)?.number,
    workloads: workloads.length > 0 ? workloads : undefined,
  };
  return revision;
}
