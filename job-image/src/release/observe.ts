/** What every action does before and after it touches a release. */
import { LABEL } from '../../../src/api/names.js';
import type { RunnerRequest } from '../../../src/api/runner.js';
import { checkSupport } from '../helm/flags.js';
import type { Revision } from './history.js';
import { checkNoOtherOwner, checkSameChart, isOurs, labelsCameFrom, standing } from './ownership.js';
import { unlock } from './recovery.js';
import { tryTo, type Run } from '../run.js';

/** Throws unless the release may be upgraded. `current` is the newest revision, if it was made from these inputs. */
export async function prepare(run: Run): Promise<{ revisions: Revision[]; current?: Revision }> {
  const { request, history } = run;
  checkSupport(run);
  const revisions = await history.list();
  const [latest] = revisions;
  // A person's upgrade inherits the digest, whatever values it used.
  const current =
    latest && !request.force && isCurrent(latest, request) && !labelsCameFrom(latest, revisions) ? latest : undefined;

  const held = standing(revisions);
  if (held && !isOurs(held, request)) {
    await checkNoOtherOwner(run, held);
    if (!current) await checkSameChart(run, held);
  }
  await unlock(run, revisions);
  return { revisions, current };
}

/** Makes a change, and reports the release as that left it, however it ends. */
export async function change(run: Run, step: () => Promise<void>): Promise<Revision | undefined> {
  // Until we have looked again, it is unknown whose the release is.
  run.report.owned = undefined;
  try {
    await step();
  } catch (error) {
    await tryTo(run, 'read the release', reportRelease(run));
    throw error;
  }
  return reportRelease(run);
}

/** Reports the release as it is now, and returns its deployed revision if that is ours. */
export async function reportRelease({ request, history, report }: Run): Promise<Revision | undefined> {
  const revision = standing(await history.list());
  report.owned = isOurs(revision, request);
  if (!report.owned || revision?.status !== 'deployed') return undefined;
  const { version, appVersion } = (await history.read(revision)).chart.metadata;
  report.deployed = { revision: revision.number, chartVersion: version, appVersion };
  return revision;
}

/** This is why a HelmChart that has lost its status, or has been renamed, costs no revision. */
function isCurrent({ status, labels }: Revision, request: RunnerRequest): boolean {
  const matches = (name: string): boolean => !(name in request.labels) || labels[name] === request.labels[name];
  return status === 'deployed' && matches(LABEL.digest) && matches(LABEL.run);
}
