/** Installs or upgrades, unless the release was made from these inputs already. Then it only sees to the tests. */
import { Failure } from '../failure.js';
import { warnOfLeftovers } from '../objects/managers.js';
import type { Revision } from '../release/history.js';
import { isMarkedGood, marksFor, sourceOf } from '../release/marks.js';
import { markLastGood, reporting } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { withServedBase } from '../release/removed-apis.js';
import { tryTo, type Run } from '../run.js';
import { followFailurePolicy } from './failure-policy.js';
import { prepare } from './prepare.js';
import { test } from './test.js';
import { upgrade } from './upgrade.js';

export async function apply(run: Run): Promise<void> {
  const { release, current } = await prepare(run);
  const deployed = await reporting(run, async () => {
    if (current) return keep(run, current);
    const { mayRisk } = run.request;
    // Loaded late, with the libraries that print a diff.
    if (mayRisk && (await (await import('./plan.js')).stopsForRisk(run, release, mayRisk))) return;
    await markLastGood(run, release);
    await withServedBase(run, release, async (served) => {
      const made = await upgrade(run, served);
      const failure = made instanceof Failure ? made : await test(run, made);
      if (failure) await followFailurePolicy(run, failure, served);
    });
  });
  if (deployed && run.request.options.takeOwnership)
    await tryTo(run, 'look for leftovers', warnOfLeftovers(run, deployed));
}

/** With no new revision there is nothing for `failurePolicy` to undo, however flaky a test is. */
async function keep(run: Run, revision: Revision): Promise<void> {
  const { history, log, report, request } = run;
  log.info(`Revision ${revision.number} was made from these inputs: nothing to upgrade.`);
  if (!isOurs(revision, request)) {
    const marks = marksFor(revision.number, request.labels, request.source?.digest ?? sourceOf(revision));
    await history.label(revision, { ...request.labels, ...marks });
  }
  report.unchanged = isMarkedGood(revision);
  const failure = !report.unchanged && (await test(run, revision));
  if (failure) throw failure;
}
