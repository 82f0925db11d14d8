/** Fields that other tools set on the release's objects. An apply removes only the fields of its own manager. */
import { dryRun } from '../chart/render.js';
import { ApiError } from '../io/api-error.js';
import type { Revision } from '../release/history.js';
import { warn, type Run } from '../run.js';
import { handedToHelm, leftoverManagers } from './fields.js';
import type { Found } from './live.js';
import { nameOf, type KubeObject } from './manifest.js';

const MAX_NAMED = 5;
const MAX_TRIES = 5;

/** Makes the named managers' fields Helm's, so that the upgrade removes those that the chart does not set. */
export async function overrideManagers(run: Run, upgrade: string[]): Promise<void> {
  const managers = run.request.options.overrideManagers ?? [];
  if (managers.length === 0) return;
  // The dry run also fails, before anything is changed, on an object that is not ours to take.
  const { manifest = '' } = await dryRun(run, upgrade);
  for (const found of await run.cluster.read(manifest)) {
    if (await handOver(run, found, managers))
      run.log.info(`Took over the fields of other managers in ${nameOf(found.object)}.`);
  }
}

/** Makes the managers' fields those of Helm's apply. Returns whether they had any. */
export async function handOver(
  run: Run,
  { path, object }: Found,
  managers: string[],
  tries = MAX_TRIES,
): Promise<boolean> {
  const managedFields = handedToHelm(object.metadata.managedFields ?? [], managers);
  if (!managedFields) return false;
  try {
    await run.api.merge(path, { metadata: { resourceVersion: object.metadata.resourceVersion, managedFields } });
    return true;
  } catch (error) {
    // A workload's status changes all the time, and each change is a new resourceVersion.
    if (!(error instanceof ApiError && error.code === 409) || tries === 1) throw error;
    return handOver(run, { path, object: await run.api.get<KubeObject>(path) }, managers, tries - 1);
  }
}

/** After an adoption, names the managers that still hold fields which the chart does not set. */
export async function warnOfLeftovers(run: Run, revision: Revision): Promise<void> {
  const { cluster, history } = run;
  const { manifest = '' } = await history.read(revision);
  const leftovers = (await cluster.read(manifest)).flatMap(({ object }) => {
    const managers = leftoverManagers(object.metadata.managedFields ?? []);
    return managers.length > 0 ? `${managers.join(' and ')} in ${nameOf(object)}` : [];
  });
  if (leftovers.length === 0) return;
  const more = leftovers.length > MAX_NAMED ? `, and more in ${leftovers.length - MAX_NAMED} objects` : '';
  const list = leftovers.slice(0, MAX_NAMED).join(', ') + more;
  warn(
    run,
    'FieldsLeftBehind',
    `Other managers have left fields: ${list}. List them in overrideManagers to remove those.`,
  );
}
