import { Failure } from '../failure.js';
import { only } from '../helm/arguments.js';
import { failureOf } from '../helm/process.js';
import { diagnose } from '../release/diagnosis.js';
import type { Revision } from '../release/history.js';
import { goodMark } from '../release/marks.js';
import type { Run } from '../run.js';

/** Runs the chart's tests, if the spec asks for that, and marks the revision good unless they fail. */
export async function test(run: Run, revision: Revision): Promise<Failure | undefined> {
  const { helm, history, request } = run;
  const flags = only(run.args.flags, '--namespace', '--timeout');
  const error = request.options.test && (await failureOf(helm.run(['test', request.release.name, ...flags])));
  if (!error) return void (await history.label(revision, goodMark(revision)));
  // Listed again, since Helm has added the tests' results to the record.
  const [tested = revision] = await history.list();
  return diagnose(run, new Failure(error.message, 'TestFailed'), tested);
}
