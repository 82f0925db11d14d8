/** What a deployed revision has to pass before it is good. */
import { throughGate } from '../gate/gate.js';
import { Guard } from '../gate/guard.js';
import { hideSecretsOf, hooksRunBy, stepFor } from '../gate/step.js';
import { testArguments } from '../helm/flags.js';
import { Failure, failureOf } from '../io/failure.js';
import type { ReleaseContext } from '../release/context.js';
import { diagnose } from '../release/diagnosis.js';
import type { Stored } from '../release/history.js';
import { goodMark } from '../release/marks.js';
import { soak } from '../rollout/soak.js';

/** Runs the chart's tests and the soak, as far as the spec asks for them, and marks the revision good unless one fails. */
export async function prove(context: ReleaseContext, { revision, record }: Stored): Promise<Failure | undefined> {
  const { history, request } = context;
  const { options, soakSeconds } = request;
  if (options.test || soakSeconds) hideSecretsOf(context, record);
  const failure =
    (options.test ? await test(context, { revision, record }) : undefined) ??
    (soakSeconds ? await failureOf(soak(context, record.manifest, soakSeconds)) : undefined);
  if (!failure) await history.label(revision, goodMark(revision));
  return failure;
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
