/** An object has drifted if it is gone, or if applying its stored manifest would undo an edit. */
import type { UpgradeRequest } from '../../../src/api/runner/request.js';
import type { Drift } from '../../../src/api/status/status.js';
import { describeKept } from '../gate/words.js';
import { ApiError } from '../io/api-error.js';
import { claimsLostByScaling } from '../objects/data/claims.js';
import { isStatefulSet } from '../objects/data/stateful-sets.js';
import { withoutFieldsOf } from '../objects/fields.js';
import { ignoredPaths, isExempt } from '../objects/ignored.js';
import { isUnder, type Operation } from '../objects/json-patch.js';
import { isServed, type Located, type Served } from '../objects/live.js';
import { nameOf, namesOf, objectsIn, type KubeObject, type ManifestObject } from '../objects/manifest.js';
import { isOwnedByAnother } from '../objects/ownership.js';
import { changesIn, mayBeMergeFault, overlaid, patched, previewOf, type Preview } from '../objects/preview.js';
import { createAgain, repair } from '../objects/repair.js';
import type { ReleaseContext } from '../release/context.js';
import type { Stored } from '../release/record/history.js';
import { driftIn, fieldsIn } from './judge.js';

type Context = ReleaseContext<UpgradeRequest>;

/** Not Helm's manager, under which the apply would also drop the labels that Helm adds. */
const PROBE_MANAGER = 'helm-controller-drift';
const MAX_OBJECTS = 10;
/** A repair fails if the object was written after it was looked at, as a workload's status often is. */
const MAX_TRIES = 3;

/** The fields of a StatefulSet that say which of its claims Kubernetes deletes. */
const SCALING = ['/spec/replicas', '/spec/ordinals', '/spec/persistentVolumeClaimRetentionPolicy'];

interface Finding {
  how: string;
  /** Resolves to true if it has left some of the drift, so as not to delete data. */
  repair: () => Promise<boolean | void>;
}

interface Result {
  name: string;
  how?: string;
  isLeft?: boolean;
  error?: Error;
}

/** One object that cannot be checked or repaired stops no other. `error` is that of the first. */
export async function checkDrift(context: Context, { record }: Stored): Promise<{ drift: Drift; error?: Error }> {
  const { log, request } = context;
  const objects = objectsIn(record.manifest ?? '');
  const results: Result[] = [];
  for (const object of objects) {
    const copies = objects.filter(
      (other) => other.metadata.name === object.metadata.name && other.kind === object.kind,
    );
    results.push({
      name: nameOf(object),
      ...(await checkObject(context, object, copies, record.apply_method === 'ssa')),
    });
  }

  const repairs = request.options.driftPolicy === 'Correct';
  const isRepaired = repairs && !results.some(({ how, error, isLeft }) => how && (error ?? isLeft));
  const findings = results.flatMap(({ name, how, error, isLeft }) =>
    how ? log.redact(`${name}: ${how}${repairs && !isRepaired && !error && !isLeft ? ' (repaired)' : ''}`) : [],
  );
  const errors = results.flatMap(({ name, error }) => (error ? log.redact(`${name}: ${withoutValues(error)}`) : []));
  const lines = [...findings.map((each) => `Drifted: ${each}`), ...errors.map((each) => `Failed: ${each}`)];
  log.info(lines.join('\n') || 'Nothing has drifted.');
  return {
    drift: {
      count: findings.length,
      objects: findings.slice(0, MAX_OBJECTS),
      corrected: findings.length > 0 && isRepaired,
      errors: errors.length > 0 ? errors.slice(0, MAX_OBJECTS) : undefined,
    },
    error: results.find(({ error }) => error)?.error,
  };
}

/** The API server quotes a field that it finds invalid, with whatever anyone has put there. */
function withoutValues(error: Error): string {
  if (!(error instanceof ApiError) || error.code !== 422 || error.fields.length === 0) return error.message;
  const why = error.message.includes('immutable') ? 'cannot be changed back' : 'would be invalid';
  return `${[...new Set(error.fields)].join(', ')} ${why}`;
}

async function checkObject(
  context: Context,
  object: ManifestObject,
  namesakes: ManifestObject[],
  isServerSide: boolean,
): Promise<Omit<Result, 'name'>> {
  let how: string | undefined;
  for (let tries = 1; ; tries++) {
    try {
      const finding = await findingOf(context, object, namesakes, isServerSide);
      how ??= finding?.how;
      return { how, isLeft: context.request.options.driftPolicy === 'Correct' && !!(await finding?.repair()) };
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 409) || tries === MAX_TRIES)
        return { how, error: error as Error };
    }
  }
}

/** A manifest may hold an object twice, and an install applies both at once, so either may be the one that is live. */
async function findingOf(
  context: Context,
  object: ManifestObject,
  namesakes: ManifestObject[],
  isServerSide: boolean,
): Promise<Finding | undefined> {
  if (isExempt(object) || ignoredPaths(context.request.options.driftIgnore ?? [], object).includes(''))
    return undefined;
  // Only now, since a repair may just have brought its CRD back.
  const located = await context.cluster.locate(namesakes);
  const own = located[namesakes.indexOf(object)];
  const copies = located.filter(({ id }) => id === own?.id);
  if (own !== copies.at(-1)) return undefined;

  let finding: Finding | undefined;
  for (const copy of copies) {
    finding = isServed(copy) ? await compare(context, copy, isServerSide) : await unserved(context, copy);
    if (!finding) break;
  }
  return finding;
}

async function unserved({ cluster }: Context, object: Located): Promise<Finding> {
  const successor = await cluster.successorOf(object);
  if (successor) throw new Error(`${object.apiVersion} is no longer served, so the chart has to move to ${successor}`);
  return {
    how: 'deleted, with its CRD',
    repair: () => Promise.reject(new Error(`no matches for kind ${object.kind}: its CRD has to be installed again`)),
  };
}

async function compare(context: Context, object: Served, isServerSide: boolean): Promise<Finding | undefined> {
  const { driftIgnore = [], overrideManagers = [] } = context.request.options;
  // One that another release has taken over is that release's to keep right.
  const preview = await previewOf(context.api, object.path, async (live) =>
    isOwnedByAnother(context.request.release, live.metadata) ? live : asCharted(context, object, live),
  );
  // A finished Job is often removed on purpose, and creating it again would run it again.
  if (object.kind === 'Job' && (!preview || preview.live.metadata.deletionTimestamp)) return undefined;
  if (!preview)
    return { how: 'deleted', repair: () => createAgain(context.cluster, object, context.request, isServerSide) };
  if (preview.live.metadata.deletionTimestamp)
    return { how: 'being deleted', repair: () => Promise.reject(new Error('it is created again once it has gone')) };

  const operations = isExempt(preview.live)
    ? []
    : driftIn(preview, ignoredPaths(driftIgnore, object), overrideManagers);
  if (operations.length === 0) return undefined;
  return { how: fieldsIn(operations), repair: () => repairFields(context, object, preview, operations) };
}

/** Returns whether a StatefulSet keeps its size, since it would lose claims. */
async function repairFields(
  { api, cluster, log }: Context,
  object: Served,
  { live, wanted }: Preview,
  all: Operation[],
): Promise<boolean> {
  const scales = isStatefulSet(object) && all.some((each) => isUnder(each, SCALING));
  const lost = scales ? await claimsLostByScaling(cluster, live, wanted) : [];
  if (lost.length > 0) log.warn('ObjectKept', describeKept({ object, keptBecause: 'Scale', detail: namesOf(lost) }));
  const operations = all.filter((each) => lost.length === 0 || !isUnder(each, SCALING));
  if (operations.length > 0) await repair(api, object.path, live, operations);
  return lost.length > 0;
}

/** The live object with all that the chart sets, and without what only the overridden managers have set. */
async function asCharted({ api, request }: Context, object: Served, live: KubeObject): Promise<KubeObject> {
  const applied = await api
    .apply<KubeObject>(object.path, object.yaml, { manager: PROBE_MANAGER, dryRun: true })
    .catch((error: unknown) => {
      if (!mayBeMergeFault(error)) throw error;
      return overlaid(api, object, live);
    });
  const { overrideManagers = [] } = request.options;
  const wanted = overrideManagers.length > 0 ? withoutFieldsOf(overrideManagers, applied) : applied;
  // The API server may put a default in the place of what is taken out.
  return changesIn({ live: applied, wanted }).length > 0 ? patched(api, object.path, { live, wanted }) : applied;
}
