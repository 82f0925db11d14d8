/** Works out what an upgrade would do, and changes no object. */
import { isDeepStrictEqual } from 'node:util';
import { enabledCrds } from '../chart/crds.js';
import { render } from '../chart/render.js';
import { upgradeArgs } from '../helm/flags.js';
import { changeOf } from '../objects/change.js';
import { differencesIn, formerSecrets, summarize, unifiedDiff, type Difference } from '../objects/diff.js';
import { previewApply } from '../objects/drift.js';
import { bodyOf, manifestOf, nameOf, objectsIn } from '../objects/manifest.js';
import { describeKept, removalsIn } from '../objects/review.js';
import { isMarkedGood } from '../release/marks.js';
import { reportRelease } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { secretsHaveMoved } from '../release/secret-keys.js';
import { warn, type Run } from '../run.js';
import { hooksOf, survey } from './guard.js';
import { prepare } from './prepare.js';
import { rulesOf } from './upgrade.js';

export async function plan(run: Run): Promise<void> {
  const { log, report, request, source } = run;
  const { release, current } = await prepare(run);
  // A revision that has yet to pass its tests is not done with.
  if (current && isOurs(current, request) && (!request.options.test || isMarkedGood(current))) {
    log.info(`Revision ${current.number} was made from these inputs: nothing to approve.`);
    await reportRelease(run);
    return;
  }

  const { base } = release;
  const chart = await source.fetch();
  const crds = await crdDifferences(run, !base);
  const next = await render(run, upgradeArgs(run), { isUpgrade: !!base, bringsCrds: crds.length > 0 });
  if (next.isApproximate)
    warn(
      run,
      'PlanApproximate',
      'The chart uses CRDs that it has yet to apply, so it was rendered without the cluster.',
    );
  const seen = await survey(run, base?.record.manifest, next.manifest, hooksOf(next, base ? 'upgrade' : 'install'));
  const change = changeOf(seen, await rulesOf(run));

  const differences = [...crds, ...differencesIn(change)];
  const redact = (text: string): string => log.redact(text);
  // Before the former values are hidden, since that is a guess which would blank the names of what is removed.
  report.plan = {
    ...summarize(differences, redact),
    chartVersion: chart.version,
    chartDigest: chart.digest,
    removals: removalsIn(change),
  };

  log.hide(formerSecrets(base?.record.config, next.config, redact, await secretsHaveMoved(run, base?.revision)));
  for (const difference of differences) log.info(unifiedDiff(difference, redact));
  if (differences.length === 0) log.info('No object changes.');
  for (const kept of change.kept) log.info(describeKept(kept));
  for (const hook of objectsIn(manifestOf((next.hooks ?? []).map(({ manifest }) => manifest))))
    log.info(`The chart has a hook, which is not compared: ${nameOf(hook)}`);
}

async function crdDifferences(run: Run, isInstall: boolean): Promise<Difference[]> {
  const { crdPolicy = 'Create' } = run.request.options;
  if (crdPolicy === 'Skip' || (crdPolicy === 'Create' && !isInstall)) return [];
  const differences: Difference[] = [];
  for (const crd of await enabledCrds(run)) {
    const exists = await run.api.findMetadata(crd.path);
    const preview = exists && crdPolicy === 'Update' ? await previewApply(run.api, crd, 'helm') : undefined;
    if (!exists) differences.push({ after: bodyOf(crd) });
    else if (preview && !isDeepStrictEqual(preview.live, preview.wanted))
      differences.push({ before: preview.live, after: preview.wanted });
  }
  return differences;
}
