/** One `helm upgrade` and its `helm test`. Each returns a failure that `failurePolicy` may repair, and throws any other. */
import { LABEL } from '../../../src/api/names.js';
import { applyCrds } from '../chart/crds.js';
import { diagnose } from '../release/diagnosis.js';
import { Failure } from '../failure.js';
import { applyMethodFlags, sharedFlags, withWaitStrategy } from '../helm/flags.js';
import type { Revision } from '../release/history.js';
import { overrideManagers } from '../objects/managers.js';
import { tryTo, type Run } from '../run.js';
import { secretKeysFlags } from '../release/secret-keys.js';

/** `before` is the newest revision. A failure that adds none leaves the release untouched, and so is thrown. */
export async function upgrade(run: Run, before: Revision | undefined): Promise<Failure | undefined> {
  const { helm, history, request } = run;
  const args = [
    ...withWaitStrategy(run, run.args),
    ...(await applyMethodFlags(run, before)),
    ...(await secretKeysFlags(run, before)),
  ];
  if (request.options.crdPolicy === 'Update') await applyCrds(run);
  await overrideManagers(run, args);

  const failure = await helm.failureOf(args);
  if (!failure) return undefined;
  const [latest] = (await tryTo(run, 'read the release', history.list())) ?? [];
  if (latest?.status !== 'failed' || latest.labels[LABEL.job] !== request.labels[LABEL.job]) throw failure;
  // A Job may have had a second pod, so the label alone does not prove that this process made the revision.
  if (latest.metadata.uid === before?.metadata.uid) throw failure;
  return diagnose(run, failure, latest);
}

export async function runTests(run: Run): Promise<Failure | undefined> {
  const { helm, history, request } = run;
  if (!request.options.test) return undefined;
  const flags = sharedFlags(run).filter((flag) => !flag.startsWith('--wait'));
  const error = await helm.failureOf(['test', request.release.name, ...flags]);
  if (!error) return undefined;
  const failure = new Failure(error.message, 'TestFailed');
  const [latest] = await history.list();
  return latest ? diagnose(run, failure, latest) : failure;
}
