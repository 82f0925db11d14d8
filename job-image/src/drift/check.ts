/** An object has drifted if it is gone, or if applying its stored manifest would undo an edit. */
import type { Drift } from '../../../src/api/status.js';
import { ApiError } from '../io/api-error.js';
import { isOwnedBy, ownerOf } from '../objects/change.js';
import { withoutFieldsOf } from '../objects/fields.js';
import { ignoredPaths } from '../objects/ignored.js';
import { isServed, type Located, type Served } from '../objects/live.js';
import { nameOf, objectsIn, type KubeObject, type ManifestObject } from '../objects/manifest.js';
import type { Stored } from '../release/decide.js';
import { hadSecrets } from '../release/secret-keys.js';
import type { Run } from '../run.js';
import { driftIn, fieldsIn } from './judge.js';
import { changesIn, isMergeFault, overlaid, patched, previewOf } from './preview.js';
import { recreate, repair } from './repair.js';

/** Not Helm's manager, under which the apply would also drop the labels that Helm adds. */
const PROBE_MANAGER = 'helm-controller-drift';
const MAX_OBJECTS = 10;
/** A repair fails if the object was written after it was looked at, as a workload's status often is. */
const MAX_TRIES = 3;

interface Finding {
  how: string;
  repair: () => Promise<void>;
}

interface Result {
  name: string;
  how?: string;
  error?: Error;
}

/** One object that cannot be checked or repaired stops no other. `error` is that of the first. */
export async function checkDrift(run: Run, { revision, record }: Stored): Promise<{ drift: Drift; error?: Error }> {
  const { log, request } = run;
  const objects = objectsIn(record.manifest ?? '');
  const results: Result[] = [];
  for (const object of objects) {
    const copies = objects.filter(
      (other) => other.metadata.name === object.metadata.name && other.kind === object.kind,
    );
    results.push({ name: nameOf(object), ...(await checkObject(run, object, copies, record.apply_method === 'ssa')) });
  }

  const repairs = request.options.driftPolicy === 'Correct';
  const isRepaired = repairs && !results.some(({ how, error }) => how && error);
  const findings = results.flatMap(({ name, how, error }) =>
    how ? log.redact(`${name}: ${how}${repairs && !isRepaired && !error ? ' (repaired)' : ''}`) : [],
  );
  // An error may quote the revision's values, and its Secrets may have changed since.
  if (results.some(({ error }) => error) && hadSecrets(run, revision)) await log.hideValues(record.config ?? {});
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
  run: Run,
  object: ManifestObject,
  namesakes: ManifestObject[],
  isServerSide: boolean,
): Promise<Omit<Result, 'name'>> {
  let how: string | undefined;
  for (let tries = 1; ; tries++) {
    try {
      const finding = await findingOf(run, object, namesakes, isServerSide);
      how ??= finding?.how;
      if (run.request.options.driftPolicy === 'Correct') await finding?.repair();
      return { how };
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 409) || tries === MAX_TRIES)
        return { how, error: error as Error };
    }
  }
}

/** A manifest may hold an object twice, and an install applies both at once, so either may be the one that is live. */
async function findingOf(
  run: Run,
  object: ManifestObject,
  namesakes: ManifestObject[],
  isServerSide: boolean,
): Promise<Finding | undefined> {
  if (ignoredPaths(run.request.options.driftIgnore ?? [], object).includes('')) return undefined;
  // Only now, since a repair may just have brought its CRD back.
  const located = await run.cluster.locate(namesakes);
  const own = located[namesakes.indexOf(object)];
  const copies = located.filter(({ id }) => id === own?.id);
  if (own !== copies.at(-1)) return undefined;

  let finding: Finding | undefined;
  for (const copy of copies) {
    finding = isServed(copy) ? await compare(run, copy, isServerSide) : await unserved(run, copy);
    if (!finding) break;
  }
  return finding;
}

async function unserved({ cluster }: Run, object: Located): Promise<Finding> {
  const successor = await cluster.successorOf(object);
  if (successor) throw new Error(`${object.apiVersion} is no longer served, so the chart has to move to ${successor}`);
  return {
    how: 'deleted, with its CRD',
    repair: () => Promise.reject(new Error(`no matches for kind ${object.kind}: its CRD has to be installed again`)),
  };
}

async function compare(run: Run, object: Served, isServerSide: boolean): Promise<Finding | undefined> {
  const { driftIgnore = [], overrideManagers = [] } = run.request.options;
  // One that another release has taken over is that release's to keep right.
  const isAnothers = ({ metadata }: KubeObject): boolean =>
    !!ownerOf(metadata) && !isOwnedBy(run.request.release, metadata);
  const preview = await previewOf(run.api, object.path, async (live) =>
    isAnothers(live) ? live : asCharted(run, object, live),
  );
  // A finished Job is often removed on purpose, and creating it again would run it again.
  if (object.kind === 'Job' && (!preview || preview.live.metadata.deletionTimestamp)) return undefined;
  if (!preview) return { how: 'deleted', repair: () => recreate(run, object, isServerSide) };
  if (preview.live.metadata.deletionTimestamp)
    return { how: 'being deleted', repair: () => Promise.reject(new Error('it is created again once it has gone')) };

  const operations = driftIn(preview, ignoredPaths(driftIgnore, object), overrideManagers);
  if (operations.length === 0) return undefined;
  return { how: fieldsIn(operations), repair: () => repair(run, object.path, preview.live, operations) };
}

/** The live object with all that the chart sets, and without what only the overridden managers have set. */
async function asCharted({ api, request }: Run, object: Served, live: KubeObject): Promise<KubeObject> {
  const applied = await api
    .apply<KubeObject>(object.path, object.yaml, { manager: PROBE_MANAGER, dryRun: true })
    .catch((error: unknown) => {
      if (!isMergeFault(error)) throw error;
      return overlaid(api, object, live);
    });
  const { overrideManagers = [] } = request.options;
  const wanted = overrideManagers.length > 0 ? withoutFieldsOf(overrideManagers, applied) : applied;
  // The API server may put a default in the place of what is taken out.
  return changesIn({ live: applied, wanted }).length > 0 ? patched(api, object.path, { live, wanted }) : applied;
}
