/** Which of a chart's crds/ are written. The runner does that in Helm's place, since Helm would before the review. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../../../src/api/key.js';
import { ANNOTATION } from '../../../src/api/names.js';
import type { Place } from '../../../src/api/status/status.js';
import { hasCrds, readableCrdsIn } from '../chart/archive.js';
import { crdsToInstall } from '../chart/crds.js';
import { storedFilesOf } from '../gate/step.js';
import { ApiError, isRefusal, unless } from '../io/api-error.js';
import { isServed, type LiveMetadata, type Served } from '../objects/live.js';
import { bodyOf, nameOf, type KubeObject } from '../objects/manifest.js';
import { isOwnedBy, isOwnedByAnother } from '../objects/ownership.js';
import { changesIn, previewOf, type Preview } from '../objects/preview.js';
import { untilServed } from '../objects/repair.js';
import type { ReleaseRecord } from '../release/record/record.js';
import type { UpgradeContext } from './context.js';
import { usedOf } from './crd-use.js';

/** Helm creates a chart's CRDs, waits up to a minute for them, and only then notes when the release began. */
const BEFORE_FIRST_REVISION_MS = 120_000;
const CLOCK_LEEWAY_MS = 5000;

export interface PendingCrd {
  crd: Served;
  /** Absent if it does not exist yet. */
  preview?: Preview;
  /** The releases that will have written it. */
  writers: string[];
  /** What it would lose that live objects use. */
  used?: string[];
}

/** `base` is the revision that is upgraded. It is absent for an install. */
export async function pendingCrds(context: UpgradeContext, base: ReleaseRecord | undefined): Promise<PendingCrd[]> {
  const { cluster, request, source } = context;
  const { crdPolicy } = request.options;
  if (crdPolicy === 'Skip' || (crdPolicy === 'Create' && base)) return [];
  if (!hasCrds((await source.fetch()).files)) return [];

  const crds = (await cluster.locate(await crdsToInstall(context))).filter(isServed);
  const live = await cluster.lookUp(crds);
  const pending: (PendingCrd | undefined)[] = [];
  for (const crd of crds) {
    const found = live.get(crd.id);
    if (base && !crdPolicy) pending.push(await ifOwnAndAllowed(context, crd, found, base));
    else if (!found || crdPolicy === 'Update') pending.push(await changeOf(context, crd, found, base));
  }
  return pending.filter((each) => each !== undefined);
}

export async function applyCrds({ cluster, log, request }: UpgradeContext, pending: PendingCrd[]): Promise<void> {
  const { api } = cluster;
  for (const { crd, preview, writers } of pending) {
    const annotations = { [ANNOTATION.writtenBy]: writers.join(), [ANNOTATION.written]: digestOf(crd) };
    if (preview) {
      await api.apply(crd.path, crd.yaml);
      await api.merge(`${crd.path}?fieldManager=helm`, { metadata: { annotations } });
    } else {
      const body = bodyOf(crd);
      const metadata = { ...body.metadata, annotations: { ...body.metadata.annotations, ...annotations } };
      // An apply would overwrite one that has been created since it was found missing.
      await api.create(crd.path, { ...body, metadata }).catch(unless(409));
    }
    log.info(`Applied ${nameOf(crd)}.`);
  }
  for (const { crd } of pending) await untilServed(cluster, crd, request.timeoutSeconds);
}

/** Undefined if the CRD is as the chart has it. */
async function changeOf(
  { api, request }: UpgradeContext,
  crd: Served,
  live: LiveMetadata | undefined,
  base: ReleaseRecord | undefined,
): Promise<PendingCrd | undefined> {
  const writers = [...new Set([...(live ? writersOf(live, request.release, base) : []), keyOf(request.release)])];
  const apply = (): Promise<KubeObject> => api.apply(crd.path, crd.yaml, { dryRun: true });
  const preview = live && (await previewOf(api, crd.path, apply));
  return preview && changesIn(preview).length === 0 ? undefined : { crd, preview, writers };
}

/** What an upgrade does without a `crdPolicy`. A CRD that it may not or should not write stops nothing. */
async function ifOwnAndAllowed(
  context: UpgradeContext,
  crd: Served,
  live: LiveMetadata | undefined,
  base: ReleaseRecord,
): Promise<PendingCrd | undefined> {
  const { api, log } = context;
  const leave = (because: string): undefined =>
    void log.warn(
      'CrdNotUpdated',
      `${nameOf(crd)} may not be as the chart has it, and is left as it is, since ${because}.`,
    );
  if (live?.annotations?.[ANNOTATION.written] === digestOf(crd)) return undefined;
  const isAsBefore = await isUnchangedSince(base, crd, context);
  try {
    if (!live) await api.create(crd.path, bodyOf(crd), { dryRun: true });
    const change = await changeOf(context, crd, live, base);
    if (!change?.preview) return change;
    if (change.writers.length > 1 || live?.isEdited)
      return leave('something other than this release has written it. To update it anyway, set crdPolicy: Update');
    // The live one may well be the newer, as after a rollback.
    if (isAsBefore) return leave('this upgrade does not change it. To update it anyway, set crdPolicy: Update');
    return { ...change, used: await usedOf(api, change.preview) };
  } catch (error) {
    if (error instanceof ApiError && error.code === 409) return undefined;
    if (!isRefusal(error)) throw error;
    // An account that may not even look has no news of a CRD that the chart has not changed.
    return isAsBefore ? undefined : leave(`the API server refuses it: ${error.message}`);
  }
}

/** Helm's record has no subcharts, so for a CRD of one the chart's version has to tell. */
async function isUnchangedSince(base: ReleaseRecord, crd: Served, { source }: UpgradeContext): Promise<boolean> {
  const before = readableCrdsIn(storedFilesOf(base)).find(({ metadata }) => metadata.name === crd.metadata.name);
  if (before) return isDeepStrictEqual(bodyOf(before), bodyOf(crd));
  return base.chart.metadata.version === (await source.fetch()).version;
}

/** Helm leaves no mark on a CRD, so one without ours counts as the release's only if it is as old as the release. */
function writersOf(live: LiveMetadata, release: Place, base: ReleaseRecord | undefined): string[] {
  const marked = live.annotations?.[ANNOTATION.writtenBy];
  const lead = Date.parse(base?.info.first_deployed ?? '') - Date.parse(live.creationTimestamp);
  const isOwn = isOwnedBy(release, live) || (lead > -CLOCK_LEEWAY_MS && lead < BEFORE_FIRST_REVISION_MS);
  const writers = marked?.split(',') ?? (isOwn ? [] : ['unknown']);
  return isOwnedByAnother(release, live) ? [...writers, 'unknown'] : writers;
}

function digestOf({ yaml }: Served): string {
  return createHash('sha256').update(yaml).digest('hex').slice(0, 16);
}
