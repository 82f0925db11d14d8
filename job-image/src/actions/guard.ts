/** What surrounds every Helm command that may delete: the look before it, and the account of what it did. */
import { HISTORY_FLAG } from '../helm/arguments.js';
import {
  holdsData,
  isOwnedBy,
  ownerAnnotations,
  ownerOf,
  sparedIn,
  type Change,
  type Survey,
} from '../objects/change.js';
import { isServed, type Live, type Located } from '../objects/live.js';
import { manifestOf, objectsIn } from '../objects/manifest.js';
import { amendedManifest, describeKept, namesOf } from '../objects/review.js';
import { prunable, type Stored } from '../release/decide.js';
import type { Hook } from '../release/history.js';
import type { Release } from '../release/observe.js';
import { tryTo, warn, type Run } from '../run.js';

export async function survey({ args, cluster }: Run, stored = '', rendered = '', hooks: Hook[] = []): Promise<Survey> {
  const locate = (manifest: string): Promise<Located[]> => cluster.locate(objectsIn(manifest));
  const objects = {
    stored: await locate(stored),
    rendered: await locate(rendered),
    hooks: args.skipsHooks ? [] : await locate(manifestOf(hooks.map(({ manifest }) => manifest))),
  };
  return { ...objects, live: await cluster.lookUp(Object.values(objects).flat()) };
}

/** Those that run before or after this kind of step. */
export function hooksOf({ hooks }: { hooks?: Hook[] }, step: 'install' | 'upgrade' | 'rollback' | 'delete'): Hook[] {
  return (hooks ?? []).filter(({ events }) => events?.some((event) => event.endsWith(`-${step}`)));
}

/** Runs Helm so that it leaves the objects that the change spares. */
export async function sparing<T>(
  run: Run,
  { revision, record }: Stored,
  { stored, change, isRollback }: Pick<Survey, 'stored'> & { change: Change; isRollback?: boolean },
  helm: () => Promise<T>,
): Promise<T> {
  const manifest = amendedManifest(record.manifest ?? '', stored, change, isRollback);
  if (manifest === undefined) return helm();
  const spared = sparedIn(change);
  if (spared.length > 0) warn(run, 'ObjectKept', spared.map(describeKept).join(' '));
  return run.history.withManifest(revision, manifest, helm);
}

/** Runs Helm, and then asks the cluster what it has deleted or taken, whether it succeeded or not. */
export async function accounting<T>(run: Run, before: Survey, helm: () => Promise<T>): Promise<T> {
  try {
    return await helm();
  } finally {
    // Helm may have added kinds, or removed some.
    run.cluster.forgetDiscovery();
    await tryTo(run, 'look for deleted data objects', reportDeletions(run, before));
    await tryTo(run, "hand back other releases' objects", handBack(run, before));
  }
}

async function reportDeletions(run: Run, { stored, hooks, live }: Survey): Promise<void> {
  const uidIn = (objects: Live, { id }: Located): string | undefined =>
    objects.get(id)?.deletionTimestamp ? undefined : objects.get(id)?.uid;
  const data = [...stored, ...hooks].filter((object) => uidIn(live, object) && holdsData(object));
  const now = await run.cluster.lookUp(data);
  const gone = data.filter((object) => uidIn(now, object) !== uidIn(live, object));
  if (gone.length > 0) warn(run, 'DataDeleted', `Deleted ${namesOf(gone)}.`);
}

/** Helm stamps every object of its manifest as this release's, and a later change could then delete another's. */
async function handBack(run: Run, { rendered, live }: Survey): Promise<void> {
  const { api, cluster, request } = run;
  if (request.options.takeOwnership) return;
  const foreign = rendered
    .filter(isServed)
    .filter(({ id }) => ownerOf(live.get(id)) && !isOwnedBy(request.release, live.get(id)));
  const now = await cluster.lookUp(foreign);
  const taken = foreign.filter(({ id }) => isOwnedBy(request.release, now.get(id)));
  for (const { id, path } of taken)
    await api.merge(path, { metadata: { annotations: ownerAnnotations(ownerOf(live.get(id))) } });
  if (taken.length > 0)
    warn(
      run,
      'ObjectShared',
      `Another release has taken over ${namesOf(taken)}, which this chart has just written too. Leave it out of one of the two.`,
    );
}

/** Whether Helm would prune the last good revision. It spares only the deployed one. */
export function lastGoodIsExposed({ lastGood }: Release): boolean {
  return !!lastGood && lastGood.status !== 'deployed';
}

export function withoutPruning(args: string[]): string[] {
  return args.map((arg) => (arg.startsWith(HISTORY_FLAG) ? `${HISTORY_FLAG}0` : arg));
}

/** Runs a Helm that prunes nothing, and then prunes in its place. */
export async function pruning(run: Run, helm: () => Promise<void>): Promise<void> {
  const { args, history } = run;
  const prune = async (): Promise<void> => {
    for (const revision of prunable(await history.list(), args.maxHistory)) await history.delete(revision);
  };
  await helm().finally(() => tryTo(run, 'prune old revisions', prune()));
}
