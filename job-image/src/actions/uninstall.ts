import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf } from '../../../src/api/key.js';
import { storedCrdNames } from '../chart/crds.js';
import { Failure } from '../failure.js';
import { withWaitStrategy } from '../helm/flags.js';
import { byId, changeOf, isOwnedBy, sparedIn, type Rules } from '../objects/change.js';
import { isServed, type Live, type Located } from '../objects/live.js';
import { nameOf, objectsIn } from '../objects/manifest.js';
import { describeKept } from '../objects/review.js';
import { diagnose } from '../release/diagnosis.js';
import type { Revision } from '../release/history.js';
import { isOurs, owningRevision } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { withServedApis } from '../release/removed-apis.js';
import { warn, type Run } from '../run.js';
import { accounting, hooksOf, sparing, survey } from './guard.js';

const POLL_MS = 500;

export async function uninstall(run: Run): Promise<void> {
  const { args, request, history } = run;
  const release = keyOf(request.release);
  const revisions = await history.list();
  const [latest] = revisions;
  if (!latest) return run.log.info(`There is no release ${release}: nothing to uninstall.`);
  if (!isOurs(owningRevision(revisions), request)) {
    return warn(run, 'ReleaseLeft', `Release ${release} is left in place: this HelmChart did not deploy it.`);
  }
  // An uninstall gets no Secret, so it cannot tell which of the release's values came from one.
  if (request.hideValues) await run.log.hideValues((await history.read(latest)).config ?? {});
  await unlock(run, revisions);
  await remove(run, withWaitStrategy(run, args.all)).catch(async (error: unknown) => {
    // Listed again, since Helm has added the hooks' results to the record.
    const [failed] = await history.list();
    throw error instanceof Failure && failed ? await diagnose(run, error, failed) : error;
  });
}

/**
 * Helm drops the record even if objects are left, and a retry would then find nothing to do. So the record is kept
 * until the objects are seen to be gone. `shippedCrds` are spared, beside those of the stored chart.
 */
export async function remove(run: Run, args: string[], shippedCrds: string[] = []): Promise<void> {
  const { history, request } = run;
  const revisions = await history.list();
  const [latest] = revisions;
  if (!latest) return;
  const rules = {
    release: request.release,
    shippedCrds: [...shippedCrds, ...storedCrdNames(await history.read(latest))],
    isUninstall: true,
    needsOwner: latest.status !== 'deployed',
  };
  // Read first: a chart that holds its own namespace takes the records along.
  const objects = await objectsOfAll(run, revisions);
  if (latest.status !== 'uninstalled')
    await withServedApis(run, latest, () => runUninstall(run, [...args, '--keep-history'], rules));
  await sweep(run, objects, rules);

  for (const revision of (await history.list()).reverse()) await history.delete(revision);
  const [left] = await history.list();
  if (left) throw new Failure(`Revision ${left.number} is still stored`, 'UninstallIncomplete');
}

/** Each object as the newest revision that had it did. After a failed upgrade, older ones may have more than the last. */
async function objectsOfAll({ cluster, history }: Run, revisions: Revision[]): Promise<Located[]> {
  let objects: Located[] = [];
  for (const revision of revisions.toReversed()) {
    const { manifest = '' } = await history.read(revision);
    objects = [...byId([...objects, ...(await cluster.locate(objectsIn(manifest)))]).values()];
  }
  return objects;
}

/** Helm deletes what the newest revision holds. */
async function runUninstall(run: Run, args: string[], rules: Rules): Promise<void> {
  const [revision] = await run.history.list();
  if (!revision) return;
  const record = await run.history.read(revision);
  const seen = await survey(run, record.manifest, '', hooksOf(record, 'delete'));
  const change = changeOf(seen, rules);
  await accounting(run, seen, () => sparing(run, { revision, record }, { ...seen, change }, () => run.helm.run(args)));
}

/**
 * Deletes what Helm has left of the release, and throws unless all is then gone. Without `--wait`, it may be going.
 * Helm was not asked to delete these, so a data object stays, and so does one that either side says to keep.
 */
async function sweep(run: Run, objects: Located[], rules: Rules): Promise<void> {
  const live = await run.cluster.lookUp(objects);
  const stored = objects.filter(({ id }) => isOwnedBy(rules.release, live.get(id)));
  const unkept = changeOf({ stored, rendered: [], hooks: [], live }, rules).removed;
  const change = changeOf(
    { stored: unkept, rendered: [], hooks: [], live },
    { ...rules, isUninstall: false, keepsData: true },
  );
  const spared = sparedIn(change);
  if (spared.length > 0) warn(run, 'ObjectKept', spared.map(describeKept).join(' '));
  for (const { path } of change.removed.filter(isServed).reverse()) await run.api.delete(path);

  const going = stored.filter(({ id }) => live.get(id)?.deletionTimestamp);
  if (run.args.waits) await untilGone(run, [...change.removed, ...going], live);
}

async function untilGone({ cluster, request }: Run, objects: Located[], before: Live): Promise<void> {
  const deadline = Date.now() + 1000 * request.timeoutSeconds;
  for (;;) {
    const now = await cluster.lookUp(objects);
    const held = [...byId(objects).values()].flatMap((object) => {
      const { uid, finalizers } = now.get(object.id) ?? {};
      const why = finalizers ? `is held by ${finalizers.join(' and ')}` : 'is still there';
      return uid === before.get(object.id)?.uid ? `${nameOf(object)} ${why}` : [];
    });
    if (held.length === 0) return;
    if (Date.now() > deadline) throw new Failure(held.join('; '), 'UninstallIncomplete');
    await sleep(POLL_MS);
  }
}
