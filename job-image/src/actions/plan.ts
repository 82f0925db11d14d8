/** Works out what an upgrade would do, and changes no object. */
import { isCovered } from '../objects/review.js';
import { present } from '../plan/present.js';
import { propose, type Proposal } from '../plan/proposal.js';
import { digestsOf } from '../plan/risks/risks.js';
import { isMarkedGood } from '../release/marks.js';
import { reportRelease, type Release } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { withServedBase } from '../release/removed-apis.js';
import type { Run } from '../run.js';
import { prepare } from './prepare.js';

export async function plan(run: Run): Promise<void> {
  const proposal = await proposalFor(run);
  await (proposal ? publish(run, proposal) : reportRelease(run));
}

/** Undefined if there is nothing to approve. */
export async function proposalFor(run: Run): Promise<Proposal | undefined> {
  const { log, request } = run;
  const { release, current } = await prepare(run);
  // A revision that has yet to pass its tests is not done with.
  if (!current || !isOurs(current, request) || (request.options.test && !isMarkedGood(current)))
    return { ...(await withServedBase(run, release, (served) => propose(run, served))), isCurrent: !!current };
  log.info(`Revision ${current.number} was made from these inputs: nothing to approve.`);
  return undefined;
}

/** Whether the upgrade has a risk that is not among those `allowed`. If so, its plan is the run's result. */
export async function stopsForRisk(run: Run, release: Release, allowed: string): Promise<boolean> {
  const { log, request } = run;
  const isUnplanned = !request.isApproved;
  if (isUnplanned && !release.base) return false;
  const proposal = await withServedBase(run, release, (served) => propose(run, served));
  if (isCovered(digestsOf(isUnplanned ? proposal.holding : proposal.risks), allowed)) return false;
  log.info('The upgrade has a risk that nobody has approved, so nothing is changed. This is its plan.');
  await publish(run, proposal);
  return true;
}

async function publish(run: Run, proposal: Proposal): Promise<void> {
  const { plan, diffs, remarks, warnings } = await present(run, proposal);
  run.report.plan = plan;
  for (const text of [...diffs.map((diff) => diff.text), ...remarks, ...warnings]) run.log.info(text);
}
