import { keyOf } from '../../../src/api/key.js';
import { diagnose } from '../release/diagnosis.js';
import { Failure } from '../failure.js';
import { withWaitStrategy } from '../helm/flags.js';
import { isOurs, standing } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { warn, type Run } from '../run.js';

export async function uninstall(run: Run): Promise<void> {
  const { args, request, helm, history } = run;
  const release = keyOf(request.release);
  const revisions = await history.list();
  const [latest] = revisions;
  if (!latest) return run.log.info(`There is no release ${release}: nothing to uninstall.`);
  if (!isOurs(standing(revisions), request)) {
    return warn(run, 'ReleaseLeft', `Release ${release} is left in place: this HelmChart did not deploy it.`);
  }
  // An uninstall gets no Secret, so it cannot tell which of the release's values came from one.
  if (request.hideValues) await run.log.hideValues((await history.read(latest)).config ?? {});
  await unlock(run, revisions);
  try {
    await helm.run(withWaitStrategy(run, args));
  } catch (error) {
    throw error instanceof Failure ? await diagnose(run, error, latest) : error;
  }
}
