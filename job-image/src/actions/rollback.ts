import { LABEL } from '../../../src/api/names.js';
import { storedCrdNames } from '../chart/crds.js';
import { originOf } from '../chart/origin.js';
import { Failure } from '../failure.js';
import { appliesServerSide, applyMethodFlags, withWaitFor, withWaitStrategy } from '../helm/flags.js';
import { changeOf } from '../objects/change.js';
import { namesOf } from '../objects/review.js';
import { makeWay } from '../plan/trial.js';
import { sourceAfterRollback } from '../release/decide.js';
import { diagnose } from '../release/diagnosis.js';
import type { Revision } from '../release/history.js';
import { goodMark, isMarkedGood, marksFor } from '../release/marks.js';
import { markLastGood, observe, reporting } from '../release/observe.js';
import { isOurs, owningRevision } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { withServedApis } from '../release/removed-apis.js';
import { nextNumber, verified } from '../release/verify.js';
import { tryTo, type Run } from '../run.js';
import { accounting, hooksOf, pruning, sparing, survey, withoutPruning } from './guard.js';

/** A rollback that the user asked for. */
export async function rollback(run: Run): Promise<void> {
  const { args, history, request } = run;
  const release = await observe(run);
  const { revisions } = release;
  const target = revisions.find(({ number }) => String(number) === args.revision);
  if (!target) {
    const known = revisions.map(({ number }) => number).join(', ') || 'none';
    throw new Failure(`There is no revision ${args.revision}. The release has: ${known}`, 'RevisionNotFound');
  }
  if (!isOurs(owningRevision(revisions), request))
    throw new Failure("The deployed revision is not this HelmChart's", 'ReleaseConflict');
  // A rollback gets no Secret, so it cannot tell which of the revisions' values came from one.
  for (const revision of request.hideValues ? [...revisions.slice(0, 1), target] : [])
    await run.log.hideValues((await history.read(revision)).config ?? {});
  await unlock(run, revisions);
  await markLastGood(run, release);

  await reporting(run, async () => {
    const copy = await rollBackTo(run, target, withWaitStrategy(run, args.all)).catch(async (error: unknown) => {
      const [made] = await history.list();
      throw error instanceof Failure && made ? await diagnose(run, error, made) : error;
    });
    const chart = originOf((await history.read(target)).chart.metadata);
    // It has the labels of the old revision, which may be from before an adoption. It is ours, but of no known inputs.
    await history.label(copy, {
      ...request.labels,
      [LABEL.digest]: 'rolled-back',
      ...marksFor(copy.number, request.labels, sourceAfterRollback(target, chart, request)),
      ...((isMarkedGood(target) || target === release.lastGood) && goodMark(copy)),
    });
  });
}

/** Returns the revision that it makes. Helm compares the target with the newest revision, even one that failed. */
export async function rollBackTo(
  run: Run,
  target: Revision,
  args: string[],
  { keepsData = false } = {},
): Promise<Revision> {
  const step = (): Promise<Revision> => runRollback(run, target.number, args, keepsData);
  const [latest = target] = await run.history.list();
  const withTarget = (): Promise<Revision> => withServedApis(run, target, step, { needsAll: true });
  return latest.number === target.number ? withTarget() : withServedApis(run, latest, withTarget);
}

async function runRollback(run: Run, targetNumber: number, args: string[], keepsData: boolean): Promise<Revision> {
  const { helm, history, request } = run;
  const revisions = await history.list();
  const [latest, target] = [revisions[0], revisions.find(({ number }) => number === targetNumber)];
  if (!latest || !target) throw new Failure(`Revision ${targetNumber} has gone`, 'RevisionNotFound');
  const [from, to] = [await history.read(latest), await history.read(target)];
  const seen = await survey(run, from.manifest, to.manifest, hooksOf(to, 'rollback'));
  const needsOwner = latest.status !== 'deployed';
  const change = changeOf(seen, { release: request.release, shippedCrds: storedCrdNames(to), keepsData, needsOwner });
  if (keepsData && change.replaced.length > 0)
    throw new Failure(`it was not begun, since its hooks would replace ${namesOf(change.replaced)}`);

  // Helm would prune first, and a rollback that then fails may have cost the last good revision.
  const isServerSide = await appliesServerSide(run, latest);
  const command = [...withoutPruning(withWaitFor(run, args, seen.rendered)), ...applyMethodFlags(run, isServerSide)];
  const guarded = async (): Promise<void> => {
    await makeWay(run, seen, isServerSide);
    await sparing(run, { revision: latest, record: from }, { ...seen, change, isRollback: true }, () =>
      helm.run(command),
    );
  };
  const number = nextNumber(revisions);
  try {
    await pruning(run, () => accounting(run, seen, guarded));
    return verified(await history.list(), number);
  } catch (error) {
    const isInterrupted = error instanceof Failure && error.reason === 'JobInterrupted';
    if (!isInterrupted) await tryTo(run, 'clear the lock', closeRollback(run, number));
    throw error;
  }
}

/** Helm leaves a rollback pending if its hook fails. That has its target's labels, so no later Job would know it for ours. */
async function closeRollback({ history }: Run, number: number): Promise<void> {
  const [latest] = await history.list();
  if (latest?.number === number && latest.status === 'pending-rollback')
    await history.markFailed(latest, 'Rollback failed');
}
