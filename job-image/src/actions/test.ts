import { throughGate } from '../gate/gate.js';
import { Guard } from '../gate/guard.js';
import { hooksRunBy, stepFor } from '../gate/step.js';
import { testArguments } from '../helm/flags.js';
import { Failure, failureOf } from '../io/failure.js';
import type { ReleaseContext } from '../release/context.js';
import { diagnose } from '../release/diagnosis.js';
import type { Stored } from '../release/history.js';
import { goodMark } from '../release/marks.js';

/** Runs the chart's tests, if the spec asks for that, and marks the revision good unless they fail. */
export async function test(context: ReleaseContext, tested: Stored): Promise<Failure | undefined> {
  const { history, request } = context;
  const { revision } = tested;
  const error = request.options.test && (await failureOf(runTests(context, tested)));
  if (!error) return void (await history.label(revision, goodMark(revision)));
  // Listed again, since Helm has added the tests' results to the record.
  const [latest = revision] = await history.list();
  const isOutage = error.reason === 'APIUnavailable' || error.reason === 'WebhookFailed';
  return isOutage ? error : diagnose(context, new Failure(error.message, 'TestFailed'), latest);
}

async function runTests(context: ReleaseContext, { record }: Stored): Promise<void> {
  const { cluster, helm, request } = context;
  const hooks = await hooksRunBy(context, record, 'test');
  const survey = { stored: [], rendered: await cluster.objectsIn(record.manifest), hooks, live: new Map() };
  const guard = new Guard(context, await stepFor(context, survey, { revisions: [] }), { known: hooks });
  await throughGate(context, { guard }, (env) => helm.run(testArguments(request), { env })).finally(() =>
    guard.report(),
  );
}
