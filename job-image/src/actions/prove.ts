/** What a deployed revision has to pass before it is good. */
import { throughGate } from '../gate/gate.js';
import { Guard } from '../gate/guard.js';
import { hooksRunBy, stepFor } from '../gate/step.js';
import { testArguments } from '../helm/flags.js';
import { Displaced, Failure, failureOf } from '../io/failure.js';
import type { ReleaseContext } from '../release/context.js';
import { diagnose } from '../release/diagnosis.js';
import type { Stored } from '../release/record/history.js';
import { goodMark, hasTestsOrSoak, isMarkedGood } from '../release/record/marks.js';
import { hideSecretsOfPods } from '../release/record/secrecy.js';
import { describeDeployed } from '../release/standing.js';
import { soak } from '../rollout/soak.js';

/** Runs the chart's tests and the soak, as far as the spec asks for them, and marks the revision good unless one fails. */
export async function prove(context: ReleaseContext, { revision, record }: Stored): Promise<Failure | undefined> {
  const { history, request } = context;
  const { options, soakSeconds } = request;
  if (hasTestsOrSoak(request)) hideSecretsOfPods(context, record, []);
  const failure =
    (options.test ? await test(context, { revision, record }) : undefined) ??
    (soakSeconds ? await failureOf(soak(context, record.manifest, soakSeconds)) : undefined);
  if (hasTestsOrSoak(request)) await checkStillNewest(context, { revision, record });
  if (!failure && !isMarkedGood(revision)) await history.label(revision, goodMark(revision));
  return failure;
}

/** Helm's lock is free while a revision is tested or soaks. What a person has done meanwhile is not undone. */
async function checkStillNewest(context: ReleaseContext, proven: Stored): Promise<void> {
  const [newest] = await context.history.list();
  if (newest?.metadata.uid === proven.revision.metadata.uid && newest.status === 'deployed') return;
  throw new Displaced(describeDeployed(context, proven));
}

async function test(context: ReleaseContext, tested: Stored): Promise<Failure | undefined> {
  const error = await failureOf(runTests(context, tested));
  if (!error) return undefined;
  // Listed again, since Helm has added the tests' results to the record.
  const [latest = tested.revision] = await context.history.list();
  const isOutage = error.reason === 'APIUnavailable' || error.reason === 'WebhookFailed';
  return isOutage ? error : diagnose(context, new Failure(error.message, 'TestFailed'), latest);
}

async function runTests(context: ReleaseContext, { record }: Stored): Promise<void> {
  const { cluster, helm, request } = context;
  const hooks = await hooksRunBy(context, record, 'test');
  const survey = { stored: [], rendered: await cluster.objectsIn(record.manifest), hooks, live: new Map() };
  const guard = new Guard(context, await stepFor(context, survey, { revisions: [] }), { known: hooks });
  await throughGate(context, { guard }, (options) => helm.run(testArguments(request), options)).finally(() =>
    guard.report(),
  );
}
