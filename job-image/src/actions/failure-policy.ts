/** What follows an upgrade that left a failed revision, or that failed its tests. */
import { LABEL } from '../../../src/api/names.js';
import { Failure } from '../failure.js';
import { applyMethodFlags, sharedFlags } from '../helm/flags.js';
import type { Revision } from '../release/history.js';
import { isOurs, labelsCameFrom, standing } from '../release/ownership.js';
import { tryTo, warn, type Run } from '../run.js';
import { runTests, upgrade } from './upgrade.js';

/** Throws unless a reinstall succeeds. `before` is the revision that was the newest when this Job began. */
export async function followFailurePolicy(run: Run, failure: Failure, before: Revision | undefined): Promise<void> {
  const revisions = await run.history.list();
  // A revision that fails its tests is deployed, and has superseded the last good one.
  const lastGood = revisions
    .slice(1)
    .find(({ status }) => status === (failure.reason === 'TestFailed' ? 'superseded' : 'deployed'));
  const { failurePolicy } = run.request.options;
  if (failurePolicy === 'rollback' && lastGood)
    throw await rollBack(run, failure, lastGood, await applyMethodFlags(run, revisions[0]));
  if (failurePolicy === 'reinstall' && before && isOurs(standing(revisions), run.request))
    return reinstall(run, failure);
  throw failure;
}

async function rollBack(run: Run, failure: Failure, target: Revision, method: string[]): Promise<Failure> {
  const { number } = target;
  const args = ['rollback', run.request.release.name, String(number), ...sharedFlags(run, '--history-max'), ...method];
  const error = await run.helm.failureOf(args);
  if (!error) await tryTo(run, 'label the rollback', vouchForCopy(run, target));
  run.report.rolledBack = true;
  const result = error
    ? `The rollback to revision ${number} failed too: ${error.message}`
    : `Rolled back to revision ${number}`;
  return new Failure(`${failure.message}\n${result}`, failure.reason);
}

/** A rollback copies its target's labels, as a person's upgrade does. A Job label of its own says that they are true. */
async function vouchForCopy({ history, request }: Run, target: Revision): Promise<void> {
  const revisions = await history.list();
  if (!revisions[0] || !isOurs(target, request) || labelsCameFrom(target, revisions)) return;
  await history.label(revisions[0], { [LABEL.job]: `${request.labels[LABEL.job]}r` });
}

async function reinstall(run: Run, cause: Failure): Promise<void> {
  warn(run, 'Reinstalling', `Uninstalling the release, as failurePolicy asks, after: ${cause.message}`);
  await run.helm.run(['uninstall', run.request.release.name, ...sharedFlags(run)]);
  const failure = (await upgrade(run, undefined)) ?? (await runTests(run));
  if (failure) throw failure;
}
