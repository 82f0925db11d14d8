import { LABEL } from '../../../src/api/names.js';
import { diagnose } from '../release/diagnosis.js';
import { Failure } from '../failure.js';
import { applyMethodFlags, withWaitStrategy } from '../helm/flags.js';
import { isOurs, standing } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { change } from '../release/observe.js';
import type { Run } from '../run.js';

/** A rollback that the user asked for. The arguments are `rollback NAME REVISION ...`. */
export async function rollback(run: Run): Promise<void> {
  const { args, helm, history, request } = run;
  const revisions = await history.list();
  if (!revisions.some(({ number }) => String(number) === args[2])) {
    const known = revisions.map(({ number }) => number).join(', ') || 'none';
    throw new Failure(`There is no revision ${args[2]}. The release has: ${known}`, 'RevisionNotFound');
  }
  if (!isOurs(standing(revisions), request))
    throw new Failure("The deployed revision is not this HelmChart's", 'ReleaseConflict');
  // A rollback gets no Secret, so it cannot tell which of the revisions' values came from one.
  const involved = revisions.filter(({ number }, index) => index === 0 || String(number) === args[2]);
  for (const revision of request.hideValues ? involved : [])
    await run.log.hideValues((await history.read(revision)).config ?? {});
  await unlock(run, revisions);

  await change(run, async () => {
    const failure = await helm
      .run([...withWaitStrategy(run, args), ...(await applyMethodFlags(run, revisions[0]))])
      .catch((error: Error) => error);
    const [made] = await history.list();
    if (failure) throw failure instanceof Failure && made ? await diagnose(run, failure, made) : failure;
    // It has the labels of the old revision, which may be from before an adoption. It is ours, but of no known inputs.
    if (made) await history.label(made, { ...request.labels, [LABEL.digest]: 'rolled-back' });
  });
}
