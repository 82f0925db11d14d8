/** What follows an upgrade that left a failed revision, or that failed its tests. */
import { LABEL } from '../../../src/api/names.js';
import { rollsBack } from '../../../src/api/runner.js';
import { Failure } from '../failure.js';
import { sharedFlags } from '../helm/flags.js';
import { failureOf } from '../helm/process.js';
import type { Revision } from '../release/history.js';
import { goodMark, marksFor, sourceOf, wasMadeByJob } from '../release/marks.js';
import type { Release } from '../release/observe.js';
import { isOurs, owningRevision } from '../release/ownership.js';
import { tryTo, warn, type Run } from '../run.js';
import { rollBackTo } from './rollback.js';
import { test } from './test.js';
import { remove } from './uninstall.js';
import { rulesOf, upgrade } from './upgrade.js';

/** Throws unless a reinstall succeeds. `before` is the release as this Job found it. */
export async function followFailurePolicy(run: Run, failure: Failure, before: Release): Promise<void> {
  const { failurePolicy } = run.request.options;
  if (rollsBack(run.request.options) && before.lastGood) throw await rollBack(run, failure, before.lastGood, before);
  const revisions = await run.history.list();
  if (failurePolicy === 'reinstall' && before.base && isOurs(owningRevision(revisions), run.request))
    return reinstall(run, failure);
  throw failure;
}

async function rollBack(run: Run, failure: Failure, target: Revision, { revisions }: Release): Promise<Failure> {
  const flags = sharedFlags(run, '--history-max', '--wait-for-jobs');
  const args = ['rollback', run.request.release.name, String(target.number), ...flags];
  const error = await failureOf(
    rollBackTo(run, target, args, { keepsData: true }).then((copy) =>
      tryTo(run, 'label the rollback', run.history.label(copy, labelsOfCopy(run, copy, target, revisions))),
    ),
  );
  run.report.rolledBack = true;
  const result = error
    ? `The rollback to revision ${target.number} failed too: ${error.message}`
    : `Rolled back to revision ${target.number}`;
  return new Failure(`${failure.message}\n${result}`, failure.reason);
}

/** A rollback copies its target's labels, as a person's upgrade does. A Job label of its own says that they are true. */
function labelsOfCopy(
  { request }: Run,
  copy: Revision,
  target: Revision,
  revisions: Revision[],
): Record<string, string> {
  if (!isOurs(target, request) || !wasMadeByJob(target, revisions)) return goodMark(copy);
  const job = { [LABEL.job]: `${request.labels[LABEL.job]}r` };
  return { ...job, ...marksFor(copy.number, job, sourceOf(target)), ...goodMark(copy) };
}

async function reinstall(run: Run, cause: Failure): Promise<void> {
  warn(run, 'Reinstalling', `Uninstalling the release, as failurePolicy asks, after: ${cause.message}`);
  await remove(run, ['uninstall', run.request.release.name, ...sharedFlags(run)], (await rulesOf(run)).shippedCrds);
  const made = await upgrade(run, { revisions: [] });
  const failure = made instanceof Failure ? made : await test(run, made);
  if (failure) throw failure;
}
