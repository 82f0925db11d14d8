import { LABEL } from '../../src/api/names.js';
import type { RunnerRequest } from '../../src/api/runner.js';
import { diagnose } from './diagnosis.js';
import { Failure } from './failure.js';
import { applyMethodFlags, checkSupport, sharedFlags, withWaitStrategy } from './flags.js';
import type { Revision } from './history.js';
import { overrideManagers, warnOfLeftovers } from './managers.js';
import { checkNoOtherOwner, checkSameChart, isOurs, labelsCameFrom, standing } from './ownership.js';
import { unlock } from './recovery.js';
import { tryTo, warn, type Run } from './run.js';

export async function apply(run: Run): Promise<void> {
  const { request, history, report } = run;
  checkSupport(run);
  const revisions = await history.list();
  const [latest] = revisions;
  // A person's upgrade inherits the digest, whatever values it used.
  const current = latest && isCurrent(latest, request) && !labelsCameFrom(latest, revisions) ? latest : undefined;

  const held = standing(revisions);
  if (held && !isOurs(held, request)) {
    await checkNoOtherOwner(run, held);
    if (!current) await checkSameChart(run, held);
  }
  await unlock(run, revisions);

  // From here on the release may change, so it is unknown whose it is until we have looked again.
  report.owned = undefined;
  try {
    await (current ? keep(run, current) : upgrade(run, latest));
  } catch (error) {
    await tryTo(run, 'read the release', describeRelease(run));
    throw error;
  }
  const deployed = await describeRelease(run);
  if (deployed && request.options.takeOwnership) await tryTo(run, 'look for leftovers', warnOfLeftovers(run, deployed));
}

/** This is why a HelmChart that has lost its status, or has been renamed, costs no revision. */
function isCurrent({ status, labels }: Revision, request: RunnerRequest): boolean {
  const matches = (name: string): boolean => !(name in request.labels) || labels[name] === request.labels[name];
  return status === 'deployed' && matches(LABEL.digest) && matches(LABEL.run);
}

async function keep(run: Run, revision: Revision): Promise<void> {
  const { history, request } = run;
  run.log.info(`Revision ${revision.number} was made from these inputs: nothing to upgrade.`);
  if (!isOurs(revision, request)) await history.label(revision, request.labels);
}

async function upgrade(run: Run, latest: Revision | undefined): Promise<void> {
  const method = await applyMethodFlags(run, latest);
  const args = [...withWaitStrategy(run, run.args), ...method];
  await overrideManagers(run, args);
  const failure = await failureOf(run, args, latest);
  if (!failure) return;

  const revisions = await run.history.list();
  const deployed = revisions.find(({ status }) => status === 'deployed');
  const { failurePolicy } = run.request.options;
  if (failurePolicy === 'rollback' && deployed) throw await rollBack(run, failure, deployed, method);
  if (failurePolicy === 'reinstall' && latest && isOurs(standing(revisions), run.request))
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
    // A Job that was lost hands its name on, so the label alone does not prove that this run made the revision.
    if (latest.metadata.uid === before?.metadata.uid) throw error;
    return diagnose(run, error, latest);
  }
}

async function rollBack(run: Run, failure: Failure, { number }: Revision, method: string[]): Promise<Failure> {
  const args = ['rollback', run.request.release.name, String(number), ...sharedFlags(run, '--history-max'), ...method];
  let result = `Rolled back to revision ${number}`;
  try {
    await run.helm.run(args);
  } catch (error) {
    if (!(error instanceof Failure) || error.reason === 'JobInterrupted') throw error;
    result = `The rollback to revision ${number} failed too: ${error.message}`;
  }
  run.report.rolledBack = true;
  return new Failure(`${failure.message}\n${result}`, failure.reason);
}

async function reinstall(run: Run, cause: Failure): Promise<void> {
  warn(run, 'Reinstalling', `Uninstalling the release, as failurePolicy asks, after: ${cause.message}`);
  await run.helm.run(['uninstall', run.request.release.name, ...sharedFlags(run)]);
  const failure = await failureOf(run, [...withWaitStrategy(run, run.args), ...(await applyMethodFlags(run))]);
  if (failure) throw failure;
}

/** Reports the release as it is now, and returns its deployed revision if that is ours. */
async function describeRelease({ request, history, report }: Run): Promise<Revision | undefined> {
  const revision = standing(await history.list());
  report.owned = isOurs(revision, request);
  if (!report.owned || revision?.status !== 'deployed') return undefined;
  const { version, appVersion } = (await history.read(revision)).chart.metadata;
  report.deployed = { revision: revision.number, chartVersion: version, appVersion };
  return revision;
}
