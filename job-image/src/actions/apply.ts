/** Installs or upgrades, unless the release was made from these inputs already. Then it only sees to the tests and the soak. */
import { rollsBack } from '../../../src/api/runner/request.js';
import type { UpgradeContext } from '../plan/context.js';
import { prepare } from '../plan/prepare.js';
import { warnOfLeftovers } from '../release/others.js';
import { isOurs } from '../release/ownership.js';
import { changedObjects, countChanges } from '../release/record/comparison.js';
import type { Revision } from '../release/record/history.js';
import { isMarkedGood, marksFor } from '../release/record/marks.js';
import type { Release } from '../release/state.js';
import type { Ending } from './ending.js';
import { followFailurePolicy, rollBack } from './failure-policy.js';
import { publish } from './plan.js';
import { prove } from './prove.js';
import { upgrade } from './upgrade.js';

export async function apply(context: UpgradeContext): Promise<Ending> {
  const { log, request } = context;
  const release = await prepare(context);
  if (release.current) return keep(context, release, release.current);

  const result = await upgrade(context, release);
  if (result.kind === 'Held') {
    log.info('The upgrade has a risk that nobody has approved, so nothing is changed. This is its plan.');
    return publish(context, result.proposal);
  }
  const failure = result.kind === 'Failed' ? result.failure : await prove(context, result);
  if (failure) return followFailurePolicy(context, failure, result, release);
  if (request.options.takeOwnership)
    await log.tryTo('look for leftovers', warnOfLeftovers(context, result.record.manifest));
  const changed = changedObjects(release.base?.record, result.record, request.release.namespace);
  return { kind: 'Applied', changed: countChanges(changed) };
}

/** No policy acts on a test that is run again, however flaky it is. A soak that was cut short still counts. */
async function keep(context: UpgradeContext, release: Release, revision: Revision): Promise<Ending> {
  const { history, log, request } = context;
  log.info(`Revision ${revision.number} was made from these inputs: nothing to upgrade.`);
  if (!isOurs(revision, request)) {
    const marks = marksFor(revision.number, request.labels, request.source.digest);
    await history.label(revision, { ...request.labels, ...marks });
  }
  const record = await history.read(revision);
  const failure = !isMarkedGood(revision) && (await prove(context, { revision, record }));
  const { lastGood } = release;
  if (
    failure &&
    failure.reason === 'WorkloadNotReady' &&
    rollsBack(request.options) &&
    lastGood &&
    lastGood !== revision
  )
    return rollBack(context, failure, { revision, record, adopted: [], recreated: [] }, lastGood, release);
  if (failure) throw failure;
  if (request.options.takeOwnership) await log.tryTo('look for leftovers', warnOfLeftovers(context, record.manifest));
  return { kind: isMarkedGood(revision) ? 'Unchanged' : 'Applied' };
}
