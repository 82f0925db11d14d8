import { LABEL } from '../../src/api/names.js';
import { withLocalChart } from './chart.js';
import { applyCrds } from './crds.js';
import { diagnose } from './diagnosis.js';
import { Failure } from './failure.js';
import { applyMethodFlags, sharedFlags, withWaitStrategy } from './flags.js';
import type { Revision } from './history.js';
import { overrideManagers, warnOfLeftovers } from './managers.js';
import { isOurs, labelsCameFrom, standing } from './ownership.js';
import { change, prepare } from './release.js';
import { tryTo, warn, type Run } from './run.js';
import { secretKeysFlags } from './secret-keys.js';

export async function apply(given: Run): Promise<void> {
  const { options } = given.request;
  const { revisions, current } = await prepare(given);
  const [latest] = revisions;
  const run = current ? given : await withExactChart(given);

  const deployed = await change(run, async () => {
    const failure = (await (current ? keep(run, current) : upgrade(run, latest))) ?? (await testFailure(run));
    // With no new revision there is nothing to undo, however flaky a test is.
    if (failure && current) throw failure;
    if (failure) await followFailurePolicy(run, failure, latest);
  });
  if (deployed && options.takeOwnership) await tryTo(run, 'look for leftovers', warnOfLeftovers(run, deployed));
}

/** Downloads the chart first where more than one step has to see the very same one. */
async function withExactChart(run: Run): Promise<Run> {
  const { chartDigest, options } = run.request;
  if (!chartDigest && options.crdPolicy !== 'Update') return run;
  const local = await withLocalChart(run);
  if (chartDigest && local.digest !== chartDigest)
    throw new Failure('The chart has changed since it was planned', 'PlanOutdated');
  return local.run;
}

async function keep({ history, log, request }: Run, revision: Revision): Promise<undefined> {
  log.info(`Revision ${revision.number} was made from these inputs: nothing to upgrade.`);
  if (!isOurs(revision, request)) await history.label(revision, request.labels);
}

async function upgrade(run: Run, latest: Revision | undefined): Promise<Failure | undefined> {
  const args = [
    ...withWaitStrategy(run, run.args),
    ...(await applyMethodFlags(run, latest)),
    ...(await secretKeysFlags(run, latest)),
  ];
  if (run.request.options.crdPolicy === 'Update') await applyCrds(run);
  await overrideManagers(run, args);
  return failureOf(run, args, latest);
}

/** `before` is the revision that was the newest when this Job began. */
async function followFailurePolicy(run: Run, failure: Failure, before: Revision | undefined): Promise<void> {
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

/**
 * Runs the upgrade, and returns its failure if that left a failed revision. Any other is thrown: the release is
 * untouched or the Job is being stopped, and `failurePolicy` has nothing to repair.
 */
async function failureOf(run: Run, args: string[], before?: Revision): Promise<Failure | undefined> {
  const { helm, history, request } = run;
  try {
    await helm.run(args);
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure) || error.reason === 'JobInterrupted') throw error;
    const [latest] = (await tryTo(run, 'read the release', history.list())) ?? [];
    if (latest?.status !== 'failed' || latest.labels[LABEL.job] !== request.labels[LABEL.job]) throw error;
    // A Job may have had a second pod, so the label alone does not prove that this process made the revision.
    if (latest.metadata.uid === before?.metadata.uid) throw error;
    return diagnose(run, error, latest);
  }
}

async function rollBack(run: Run, failure: Failure, target: Revision, method: string[]): Promise<Failure> {
  const { number } = target;
  const args = ['rollback', run.request.release.name, String(number), ...sharedFlags(run, '--history-max'), ...method];
  let result = `Rolled back to revision ${number}`;
  try {
    await run.helm.run(args);
    await tryTo(run, 'label the rollback', vouchForCopy(run, target));
  } catch (error) {
    if (!(error instanceof Failure) || error.reason === 'JobInterrupted') throw error;
    result = `The rollback to revision ${number} failed too: ${error.message}`;
  }
  run.report.rolledBack = true;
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
  const failure = (await upgrade(run, undefined)) ?? (await testFailure(run));
  if (failure) throw failure;
}

async function testFailure(run: Run): Promise<Failure | undefined> {
  const { helm, history, request } = run;
  if (!request.options.test) return undefined;
  try {
    await helm.run(['test', request.release.name, ...sharedFlags(run).filter((flag) => !flag.startsWith('--wait'))]);
    return undefined;
  } catch (error) {
    if (!(error instanceof Failure) || error.reason === 'JobInterrupted') throw error;
    const failure = new Failure(error.message, 'TestFailed');
    const [latest] = await history.list();
    return latest ? diagnose(run, failure, latest) : failure;
  }
}
