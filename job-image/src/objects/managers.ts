/** Fields that other tools set on the release's objects. An apply removes only the fields of its own manager. */
import { dryRun } from '../chart/render.js';
import { ApiError, type FieldSet, type ManagedFields } from '../io/api.js';
import type { Revision } from '../release/history.js';
import { warn, type Run } from '../run.js';
import type { Found } from './live.js';
import { nameOf, type KubeObject } from './manifest.js';

const HELM = 'helm';
/** Kubernetes' own, whose fields are no leftovers. */
const SYSTEM_MANAGERS =
  /^(kube-controller-manager|kube-scheduler|kube-apiserver|kubelet|k3s|clusterrole-aggregation-controller)$/;
const MAX_NAMED = 5;
const MAX_TRIES = 5;

/** Makes the named managers' fields Helm's, so that the upgrade removes those that the chart does not set. */
export async function overrideManagers(run: Run, upgrade: string[]): Promise<void> {
  const managers = run.request.options.overrideManagers ?? [];
  if (managers.length === 0) return;
  // The dry run also fails, before anything is changed, on an object that is not ours to take.
  const { manifest = '' } = await dryRun(run, upgrade);
  for (const found of await run.cluster.read(manifest)) await handOver(run, found, managers);
}

async function handOver(run: Run, { path, object }: Found, managers: string[], tries = MAX_TRIES): Promise<void> {
  const { api, log } = run;
  const managedFields = handedToHelm(object.metadata.managedFields ?? [], managers);
  if (!managedFields) return;
  try {
    await api.merge(path, { metadata: { resourceVersion: object.metadata.resourceVersion, managedFields } });
    log.info(`Took over the fields of other managers in ${nameOf(object)}.`);
  } catch (error) {
    // A workload's status changes all the time, and each change is a new resourceVersion.
    if (!(error instanceof ApiError && error.code === 409) || tries === 1) throw error;
    await handOver(run, { path, object: await api.get<KubeObject>(path) }, managers, tries - 1);
  }
}

/** Undefined if none of the managers has an entry. */
export function handedToHelm(entries: ManagedFields[], managers: string[]): ManagedFields[] | undefined {
  const named = entries.filter((entry) => managers.includes(entry.manager) && entry.subresource !== 'status');
  const helms = entries.filter((entry) => entry.manager === HELM && !entry.subresource);
  const merged = [...helms, ...named];
  if (!merged[0] || named.length === 0) return undefined;
  const fieldsV1 = merged.map((entry) => entry.fieldsV1 ?? {}).reduce(union);
  const entry = { ...merged[0], manager: HELM, operation: 'Apply', subresource: undefined, fieldsV1 };
  return [...entries.filter((each) => !merged.includes(each)), entry];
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

export function leftoverManagers(entries: ManagedFields[]): string[] {
  const ours = entries
    .filter(({ manager }) => manager === HELM)
    .map((entry) => entry.fieldsV1 ?? {})
    .reduce(union, {});
  const others = entries.filter(
    ({ manager, subresource, fieldsV1 = {} }) =>
      !subresource && !SYSTEM_MANAGERS.test(manager) && !contains(ours, fieldsV1),
  );
  return [...new Set(others.map(({ manager }) => manager))];
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const steps = new Set([...Object.keys(a), ...Object.keys(b)]);
  return Object.fromEntries([...steps].map((step) => [step, union(a[step] ?? {}, b[step] ?? {})]));
}

/** "." stands for the parent itself, which holds no value of its own. */
function contains(outer: FieldSet, inner: FieldSet): boolean {
  return Object.entries(inner).every(([step, set]) => step === '.' || (!!outer[step] && contains(outer[step], set)));
}
