/** Installs or upgrades, unless the release was made from these inputs already. */
import { withLocalChart } from '../chart/source.js';
import { followFailurePolicy } from './failure-policy.js';
import { Failure } from '../failure.js';
import type { Revision } from '../release/history.js';
import { warnOfLeftovers } from '../objects/managers.js';
import { isOurs } from '../release/ownership.js';
import { change, prepare } from '../release/observe.js';
import { tryTo, type Run } from '../run.js';
import { runTests, upgrade } from './upgrade.js';

export async function apply(given: Run): Promise<void> {
  const { options } = given.request;
  const { revisions, current } = await prepare(given);
  const [latest] = revisions;
  const run = current ? given : await withExactChart(given);

  const deployed = await change(run, async () => {
    const failure = (await (current ? keep(run, current) : upgrade(run, latest))) ?? (await runTests(run));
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
