import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf } from '../../../src/api/key.js';
import { storedCrdNames } from '../chart/crds.js';
import { Failure } from '../failure.js';
import { withWaitStrategy } from '../helm/flags.js';
import { byId, changeOf, isOwnedBy, type Rules } from '../objects/change.js';
import { isServed, type Live, type Located } from '../objects/live.js';
import { manifestOf, nameOf } from '../objects/manifest.js';
import { diagnose } from '../release/diagnosis.js';
import type { Revision } from '../release/history.js';
import { isOurs, standing } from '../release/ownership.js';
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
  if (!isOurs(standing(revisions), request)) {
    return warn(run, 'ReleaseLeft', `Release ${release} is left in place: this HelmChart did not deploy it.`);
  }
  // An uninstall gets no Secret, so it cannot tell which of the release's values came from one.
  if (request.hideValues) await run.log.hideValues((await history.read(latest)).config ?? {});
  await unlock(run, revisions);
  await remove(run, withWaitStrategy(run, args)).catch(async (error: unknown) => {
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
  const [latest] = await history.list();
  if (!latest) return;
  const rules = {
    release: request.release,
    shippedCrds: [...shippedCrds, ...storedCrdNames(await history.read(latest))],
    isUninstall: true,
  };
  await withServedApis(run, latest, async () => {
    const revisions = await history.list();
    const manifests = await Promise.all(
      inEffect(revisions).map(async (each) => (await history.read(each)).manifest ?? ''),
    );
    if (revisions[0] && revisions[0].status !== 'uninstalled')
      await runUninstall(run, revisions[0], [...args, '--keep-history'], rules);
    await sweep(run, manifestOf(manifests.reverse()), rules, args);
  });

  for (const revision of (await history.list()).reverse()) await history.delete(revision);
  const [left] = await history.list();
  if (left) throw new Failure(`Revision ${left.number} is still stored`, 'UninstallIncomplete');
}

/** Newest first, back to the last that was deployed. After a failed upgrade, each may have objects that the others lack. */
function inEffect(revisions: Revision[]): Revision[] {
  const last = revisions.findIndex(({ status }, at) => status === 'deployed' || (at > 0 && status !== 'failed'));
  return last < 0 ? revisions : revisions.slice(0, revisions[last]?.status === 'deployed' ? last + 1 : last);
}

/** Helm deletes what the newest revision holds. */
async function runUninstall(run: Run, revision: Revision, args: string[], rules: Rules): Promise<void> {
  const record = await run.history.read(revision);
  const seen = await survey(run, record.manifest, '', hooksOf(record, 'delete'));
  const change = changeOf(seen, rules);
  await accounting(run, seen, () => sparing(run, { revision, record }, { ...seen, change }, () => run.helm.run(args)));
}

/** Deletes what Helm has left of the release, and throws unless that is then gone. Without `--wait`, it may be going. */
async function sweep(run: Run, manifest: string, rules: Rules, args: string[]): Promise<void> {
  const seen = await survey(run, manifest);
  const ours = (objects: Located[]): Located[] =>
    objects.filter(({ id }) => isOwnedBy(rules.release, seen.live.get(id)));
  const left = ours(changeOf(seen, rules).removed).filter(isServed);
  if (left.length > 0)
    await accounting(run, seen, async () => {
      for (const { path } of left.reverse()) await run.api.delete(path);
    });
  const going = ours(seen.stored).filter(({ id }) => seen.live.get(id)?.deletionTimestamp);
  if (args.some((arg) => arg.startsWith('--wait'))) await untilGone(run, [...left, ...going], seen.live);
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
