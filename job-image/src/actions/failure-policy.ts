/** What follows an upgrade that left a failed revision, or that failed its tests or its soak. */
import { LABEL } from '../../../src/api/names.js';
import { rollsBack, type RunnerRequest } from '../../../src/api/runner/request.js';
import { failureInfo } from '../../../src/api/status/reasons.js';
import { crdNamesIn } from '../chart/crds.js';
import { Failure, failureOf, reasonOf } from '../io/failure.js';
import type { UpgradeContext } from '../plan/context.js';
import { isOurs } from '../release/ownership.js';
import type { Revision } from '../release/record/history.js';
import { goodMark, marksFor, sourceOf, wasMadeByJob } from '../release/record/marks.js';
import { ABSENT, observe, type Release } from '../release/state.js';
import { cleanUpAfter } from './cleanup.js';
import type { Ending } from './ending.js';
import { publish } from './plan.js';
import { prove } from './prove.js';
import { rollBackTo } from './rollback.js';
import { remove } from './uninstall.js';
import { upgrade, type Made } from './upgrade.js';

/** `before` is the release as this Job found it. */
export async function followFailurePolicy(
  context: UpgradeContext,
  cause: Failure,
  made: Made,
  before: Release,
): Promise<Ending> {
  const { log, request } = context;
  const { cleanupOnFail, failurePolicy } = request.options;
  // The chart is not at fault for an outage, and nothing that a policy does would work during one.
  if (failureInfo(reasonOf(cause)).retry === 'always') return { kind: 'Failed', cause };

  if (cleanupOnFail && before.base && made.revision.status === 'failed')
    await log.tryTo('clean up', cleanUpAfter(context, made, before.base));
  if (rollsBack(request.options) && before.lastGood) return rollBack(context, cause, made, before.lastGood, before);
  if (failurePolicy === 'reinstall' && before.base && (await observe(context)).state !== 'Unmanaged')
    return reinstall(context, cause, made);
  return { kind: 'Failed', cause };
}

export async function rollBack(
  context: UpgradeContext,
  cause: Failure,
  made: Made,
  target: Revision,
  { revisions }: Release,
): Promise<Ending> {
  const { history, log, request } = context;
  log.report('Working', `Rolling back to revision ${target.number}, as failurePolicy asks.`);
  const error = await failureOf(
    rollBackTo(context, target, made).then((copy) =>
      log.tryTo('label the rollback', history.label(copy, labelsOfCopy(request, copy, target, revisions))),
    ),
  );
  const result = error
    ? `The rollback to revision ${target.number} failed too: ${error.message}`
    : `Rolled back to revision ${target.number}`;
  return { kind: 'Failed', cause: new Failure(`${cause.message}\n${result}`, cause.reason), rolledBack: true };
}

/** A rollback copies its target's labels, as a person's upgrade does. A Job label of its own says that they are true. */
function labelsOfCopy(
  request: RunnerRequest,
  copy: Revision,
  target: Revision,
  revisions: Revision[],
): Record<string, string> {
  if (!isOurs(target, request) || !wasMadeByJob(target, revisions)) return goodMark(copy);
  const job = { [LABEL.job]: `${request.labels[LABEL.job]}r` };
  return { ...job, ...marksFor(copy.number, job, sourceOf(target)), ...goodMark(copy) };
}

async function reinstall(context: UpgradeContext, cause: Failure, { adopted }: Made): Promise<Ending> {
  context.log.warn('Reinstalling', `Uninstalling the release, as failurePolicy asks, after: ${cause.message}`);
  await remove(context, { shippedCrds: crdNamesIn((await context.source.fetch()).files), adopted });
  const result = await upgrade(context, ABSENT);
  if (result.kind === 'Held') return publish(context, result.proposal);
  const failure = result.kind === 'Failed' ? result.failure : await prove(context, result);
  return failure ? { kind: 'Failed', cause: failure } : { kind: 'Applied' };
}
