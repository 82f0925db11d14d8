import { LABEL } from '../../../src/api/names.js';
import type { RollbackRequest } from '../../../src/api/runner/request.js';
import { originOf } from '../chart/origin.js';
import { throughGate } from '../gate/gate.js';
import { Guard } from '../gate/guard.js';
import { hooksRunBy, locateHooks, stepFor, storedCrdNames } from '../gate/step.js';
import { rollbackArguments } from '../helm/flags.js';
import { Failure } from '../io/failure.js';
import { byId, type Survey } from '../objects/change.js';
import type { Located } from '../objects/live.js';
import { manifestOf, nameOf } from '../objects/manifest.js';
import { HOOK, isOwnedBy } from '../objects/ownership.js';
import { closeRevision } from '../release/closing.js';
import type { ReleaseContext } from '../release/context.js';
import { diagnose } from '../release/diagnosis.js';
import { methodFor } from '../release/method.js';
import { handBack, makeWay } from '../release/others.js';
import { changedObjects, countChanges } from '../release/record/comparison.js';
import type { Revision } from '../release/record/history.js';
import { goodMark, isMarkedGood, marksFor } from '../release/record/marks.js';
import { sourceAfterRollback } from '../release/record/revisions.js';
import { hideSecretsOfPods } from '../release/record/secrecy.js';
import { withServedApis } from '../release/removed-apis.js';
import { checkNotLocked, mend, observe } from '../release/state.js';
import { appliedManifest } from '../release/unsettled.js';
import { nextNumber, verified } from '../release/verify.js';
import { findImmutables, type Immutables } from '../rollout/recreation.js';
import { Rollout } from '../rollout/rollout.js';
import type { Ending } from './ending.js';
import type { Made } from './upgrade.js';

/** A rollback that the user asked for. */
export async function rollback(context: ReleaseContext<RollbackRequest>): Promise<Ending> {
  const { history, request } = context;
  const release = await observe(context);
  const { revisions } = release;
  const target = revisions.find(({ number }) => number === request.revision);
  if (!target) {
    const known = revisions.map(({ number }) => number).join(', ') || 'none';
    throw new Failure(`There is no revision ${request.revision}. The release has: ${known}`, 'RevisionNotFound');
  }
  if (release.state === 'Unmanaged')
    throw new Failure("The deployed revision is not this HelmChart's", 'ReleaseConflict');
  checkNotLocked(release);
  await mend(context, release);

  const former = await history.read(revisions[0] ?? target);
  const copy = await rollBackTo(context, target).catch(async (error: unknown) => {
    const [made] = await history.list();
    throw error instanceof Failure && made ? await diagnose(context, error, made) : error;
  });
  const record = await history.read(target);
  const chart = originOf(record.chart.metadata);
  // It has the labels of the old revision, which may be from before an adoption. It is ours, but of no known inputs.
  await history.label(copy, {
    ...request.labels,
    [LABEL.digest]: 'rolled-back',
    ...marksFor(copy.number, request.labels, sourceAfterRollback(target, chart, request)),
    ...((isMarkedGood(target) || target === release.lastGood) && goodMark(copy)),
  });
  const changed = changedObjects(former, record, request.release.namespace);
  return { kind: 'Applied', changed: countChanges(changed) };
}

/** Returns the revision that it makes. Helm compares the target with the newest revision, even one that failed. */
export async function rollBackTo(
  context: ReleaseContext,
  target: Revision,
  { adopted, recreated = [] }: Partial<Made> = {},
): Promise<Revision> {
  const { cluster, helm, history, log, request } = context;
  const revisions = await history.list();
  const [latest = target] = revisions;
  const [from, to] = [await history.open(latest), await history.open(target)];
  const rendered = await withServedApis(context, to, { needsAll: true });
  const stored = latest.number === target.number ? rendered : await appliedManifest(context, from, revisions);
  const hooks = await hooksRunBy(context, to.record, 'rollback');
  const live = await cluster.lookUp([...stored.objects, ...rendered.objects]);
  const survey = { stored: stored.objects, rendered: rendered.objects, hooks, live };
  const step = await stepFor(context, survey, {
    revisions,
    needsOwner: latest.status !== 'deployed',
    nextHooks: await locateHooks(context, to.record.hooks),
    formerHooks: from.record.hooks,
    shippedCrds: storedCrdNames(to.record),
    adopted,
  });
  const method = await methodFor(context, latest);
  const { isServerSide } = method;
  // The approval to recreate an object also covers the way back, if that same upgrade fails.
  const immutables = await findImmutables(context, survey, step, isServerSide);
  const recreations = immutables.recreations.filter(
    ({ object, hasFinished }) => hasFinished || recreated.includes(object.id),
  );
  // After a failed upgrade, the release is half changed already, and whatever can go back should.
  if (request.action === 'Rollback' && !hooks.some(runsPod)) refuseIfImmutable(immutables);
  hideSecretsOfPods(context, to.record, revisions);

  // Helm 3 fails on an object that exists although the newest revision lacks it.
  const left = manifestOf(leftBehind(context, survey).map(({ yaml }) => yaml));
  const amendments = [
    {
      name: latest.metadata.name,
      manifest: left ? `${stored.manifest ?? from.record.manifest ?? ''}\n${left}` : stored.manifest,
    },
    { name: target.metadata.name, manifest: rendered.manifest },
  ].filter(({ manifest }) => manifest !== undefined);
  const args = rollbackArguments(request, target.number, method);
  const number = nextNumber(revisions);
  const rollout = await Rollout.begin(context, { survey, step, recreations, isServerSide, isProven: true });
  const guard = new Guard(context, step, { known: [...stored.objects, ...hooks], escort: rollout });
  try {
    await makeWay(context, survey, isServerSide);
    await throughGate(context, { amendments: () => amendments, guard }, (options) => helm.run(args, options));
    return verified(await history.list(), number);
  } catch (error) {
    await log.tryTo('mark the revision as failed', closeRevision(context, number, error as Error));
    throw error;
  } finally {
    rollout.end();
    guard.report();
    await log.tryTo("hand back other releases' objects", handBack(context, survey));
  }
}

/** Nobody can approve a rollback's risks, so it recreates nothing that is in service. */
function refuseIfImmutable({ impasses: [impasse], recreations }: Immutables): void {
  const refused = recreations.find(({ hasFinished }) => !hasFinished);
  if (impasse) throw impasse;
  if (!refused) return;
  const cause = `${refused.fields.join(', ') || 'a field'} cannot be changed, so nothing is rolled back`;
  throw new Failure(`${nameOf(refused.object)}: ${cause}`, 'ImmutableField');
}

/** Such a hook may delete an object that cannot be changed. */
function runsPod({ kind, metadata }: Located): boolean {
  return ['Job', 'Pod'].includes(kind) && !!metadata.annotations?.[HOOK]?.includes('pre-rollback');
}

/** The target's objects that a later revision has left in place, or has turned into hooks. */
function leftBehind({ request }: ReleaseContext, { stored, rendered, live }: Survey): Located[] {
  const known = byId(stored);
  const isLeft = (id: string): boolean =>
    isOwnedBy(request.release, live.get(id)) || !!live.get(id)?.annotations?.[HOOK];
  return [...byId(rendered).values()].filter(({ id }) => !known.has(id) && isLeft(id));
}
