import { keyOf } from '../../../src/api/key.js';
import type { UninstallRequest } from '../../../src/api/runner/request.js';
import { throughGate } from '../gate/gate.js';
import { Guard, type Terms } from '../gate/guard.js';
import { describeLeftData, isLeftData } from '../gate/left-data.js';
import { uninstallArguments } from '../helm/flags.js';
import type { Options } from '../helm/process.js';
import { Failure } from '../io/failure.js';
import { isServed, type Addressed } from '../objects/live.js';
import { isBuiltIn } from '../objects/manifest.js';
import type { ReleaseContext } from '../release/context.js';
import { diagnose } from '../release/diagnosis.js';
import { successorOf } from '../release/ownership.js';
import { hideSecretsOfPods } from '../release/record/secrecy.js';
import { checkNotLocked, mend, observe } from '../release/state.js';
import type { Ending } from './ending.js';
import { inventoryOf, type Inventory, type Removal } from './inventory.js';

export async function uninstall(context: ReleaseContext<UninstallRequest>): Promise<Ending> {
  const { history, log, request } = context;
  const name = keyOf(request.release);
  const release = await observe(context);
  const [latest] = release.revisions;
  const successor = latest && (await successorOf(context));
  const leftBecause =
    release.state === 'Unmanaged'
      ? 'this HelmChart did not deploy it'
      : successor && `HelmChart ${keyOf(successor.metadata)} takes it over`;
  if (!latest) log.info(`There is no release ${name}: nothing to uninstall.`);
  if (leftBecause) log.warn('ReleaseLeft', `Release ${name} is left in place: ${leftBecause}.`);
  if (!latest || leftBecause) return { kind: 'Uninstalled' };

  // An uninstall gets no Secret, so it cannot tell which of the release's values came from one.
  checkNotLocked(release);
  // An uninstall simply carries on from where the last one stopped.
  if (release.lock.kind === 'Abandoned' && release.lock.revision.status !== 'uninstalling')
    await mend(context, release);
  await remove(context, { purges: request.purges }).catch(async (error: unknown) => {
    // Listed again, since Helm has added the hooks' results to the record.
    const [failed] = await history.list();
    throw error instanceof Failure && failed ? await diagnose(context, error, failed) : error;
  });
  return { kind: 'Uninstalled' };
}

/**
 * Helm drops the record even if objects are left, and a retry would then find nothing to do. So the record is kept
 * until the objects are seen to be gone.
 */
export async function remove(context: ReleaseContext, removal: Removal): Promise<void> {
  const { helm, history, request } = context;
  const revisions = await history.list();
  const [latest] = revisions;
  if (!latest) return;
  hideSecretsOfPods(context, await history.read(latest), []);
  const inventory = await inventoryOf(context, latest, revisions, removal);
  const { amendments, objects, otherData, step } = inventory;
  const untilGone = waiterFor(context);
  const guard: Guard = new Guard(context, step, { ...inventory.terms, ...ordering(inventory, () => guard, untilGone) });

  const isForGood = request.action === 'Uninstall';
  try {
    const run = (options: Options): Promise<void> => helm.run(uninstallArguments(request), options);
    if (latest.status !== 'uninstalled') await throughGate(context, { amendments: () => amendments, guard }, run);
    // Helm knows only the newest revision, and nothing of the claims that StatefulSets and hooks have made.
    await guard.removeAll([...otherData, ...objects].filter(({ id }) => !guard.deleted.has(id)));
  } finally {
    guard.report((kept) => isForGood && isLeftData(kept));
  }
  const held = await untilGone([...objects, ...otherData].filter(({ id }) => !guard.kept.has(id)));
  if (held.length > 0) throw new Failure(held.join('; '), 'UninstallIncomplete');
  const leftData = isForGood && describeLeftData([...guard.kept.values()]);
  if (leftData) context.log.warn('DataLeft', ...leftData);

  for (const revision of (await history.list()).reverse()) await history.delete(revision);
  const [left] = await history.list();
  if (left) throw new Failure(`Revision ${left.number} is still stored`, 'UninstallIncomplete');
}

type Waiter = (objects: Addressed[]) => Promise<string[]>;

/** All the waits of one uninstall share its timeout, which runs from the first. */
function waiterFor({ cluster, request }: ReleaseContext): Waiter {
  let deadline: number | undefined;
  return async (objects) => {
    if (request.options.wait === false || objects.length === 0) return [];
    return cluster.untilGone(objects, (deadline ??= Date.now() + 1000 * request.timeoutSeconds));
  };
}

/** Custom resources go while the operator that holds their finalizers still runs, and `post-delete` hooks come last. */
function ordering({ objects, step }: Inventory, guardOf: () => Guard, untilGone: Waiter): Terms {
  const finalized = objects
    .filter((each) => !isBuiltIn(each) && step.leaving.get(each.id)?.finalizers)
    .filter(isServed);
  const deleted = (): Addressed[] => objects.filter(({ id }) => guardOf().deleted.has(id));
  return {
    beforeDeleting: async () => {
      await guardOf().removeAll(finalized);
      const held = await untilGone(deleted());
      if (held.length > 0) throw new Failure(held.join('; '), 'UninstallIncomplete');
    },
    // What is still there by then fails the uninstall later, once the hooks have run.
    beforeHook: async () => void (await untilGone(deleted())),
  };
}
