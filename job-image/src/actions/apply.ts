/** Installs or upgrades, unless the release was made from these inputs already. Then it only sees to the tests. */
import type { UpgradeContext } from '../plan/context.js';
import { prepare } from '../plan/prepare.js';
import type { Revision } from '../release/history.js';
import { isMarkedGood, marksFor } from '../release/marks.js';
import { warnOfLeftovers } from '../release/others.js';
import { isOurs } from '../release/ownership.js';
import type { Ending } from './ending.js';
import { followFailurePolicy } from './failure-policy.js';
import { publish } from './plan.js';
import { test } from './test.js';
import { upgrade } from './upgrade.js';

export async function apply(context: UpgradeContext): Promise<Ending> {
  const { log, request } = context;
  const release = await prepare(context);
  if (release.current) return keep(context, release.current);

  const result = await upgrade(context, release);
  if (result.kind === 'Held') {
    log.info('The upgrade has a risk that nobody has approved, so nothing is changed. This is its plan.');
    return publish(context, result.proposal);
  }
  const failure = result.kind === 'Failed' ? result.failure : await test(context, result);
  if (failure) return followFailurePolicy(context, failure, result, release);
  if (request.options.takeOwnership)
    await log.tryTo('look for leftovers', warnOfLeftovers(context, result.record.manifest));
  return { kind: 'Applied' };
}

/** With no new revision there is nothing for `failurePolicy` to undo, however flaky a test is. */
async function keep(context: UpgradeContext, revision: Revision): Promise<Ending> {
  const { history, log, request } = context;
  log.info(`Revision ${revision.number} was made from these inputs: nothing to upgrade.`);
  if (!isOurs(revision, request)) {
    const marks = marksFor(revision.number, request.labels, request.source.digest);
    await history.label(revision, { ...request.labels, ...marks });
  }
  const record = await history.read(revision);
  const failure = !isMarkedGood(revision) && (await test(context, { revision, record }));
  if (failure) throw failure;
  if (request.options.takeOwnership) await log.tryTo('look for leftovers', warnOfLeftovers(context, record.manifest));
  return { kind: isMarkedGood(revision) ? 'Unchanged' : 'Applied' };
}
