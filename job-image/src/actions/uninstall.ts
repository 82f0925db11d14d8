import { keyOf } from '../../../src/api/key.js';
import { storedCrdNames } from '../chart/crds.js';
import { Failure } from '../failure.js';
import { withWaitStrategy } from '../helm/flags.js';
import { changeOf } from '../objects/change.js';
import { diagnose } from '../release/diagnosis.js';
import type { Revision } from '../release/history.js';
import { isOurs, standing } from '../release/ownership.js';
import { unlock } from '../release/recovery.js';
import { warn, type Run } from '../run.js';
import { accounting, hooksOf, sparing, survey } from './guard.js';

export async function uninstall(run: Run): Promise<void> {
  const { args, request, history } = run;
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
  await remove(run, latest, withWaitStrategy(run, args)).catch(async (error: unknown) => {
    // Listed again, since Helm has added the hooks' results to the record.
    const [failed] = await history.list();
    throw error instanceof Failure && failed ? await diagnose(run, error, failed) : error;
  });
}

/** Helm deletes what the newest revision holds. `shippedCrds` are spared too, beside those of the stored chart. */
export async function remove(run: Run, latest: Revision, args: string[], shippedCrds: string[] = []): Promise<void> {
  const record = await run.history.read(latest);
  const seen = await survey(run, record.manifest, '', hooksOf(record, 'delete'));
  const change = changeOf(seen, {
    release: run.request.release,
    shippedCrds: [...shippedCrds, ...storedCrdNames(record)],
    isUninstall: true,
  });
  await accounting(run, seen, () =>
    sparing(run, { revision: latest, record }, { ...seen, change }, () => run.helm.run(args)),
  );
}
