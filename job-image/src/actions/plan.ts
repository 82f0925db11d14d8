/** Works out what an upgrade would do, and changes no object. */
import { render, type Rendered } from '../chart/render.js';
import { appliesServerSide, upgradeArgs } from '../helm/flags.js';
import { changeOf } from '../objects/change.js';
import type { Located } from '../objects/live.js';
import { manifestOf, nameOf, objectsIn } from '../objects/manifest.js';
import { removalsIn } from '../objects/review.js';
import { formerSecrets, unifiedDiff, type Difference } from '../plan/diff.js';
import { crdDifferences, forecast, type Situation } from '../plan/forecast.js';
import { isRelabelling, remarksOn, summarize } from '../plan/summary.js';
import { failedSinceBase, type Stored } from '../release/decide.js';
import type { Hook } from '../release/history.js';
import { isMarkedGood } from '../release/marks.js';
import { reportRelease, type Release } from '../release/observe.js';
import { isOurs } from '../release/ownership.js';
import { withServedBase } from '../release/removed-apis.js';
import { secretsHaveMoved } from '../release/secret-keys.js';
import { warn, type Run } from '../run.js';
import { hooksOf, survey } from './guard.js';
import { prepare } from './prepare.js';
import { rulesOf } from './upgrade.js';

export async function plan(run: Run): Promise<void> {
  const { log, request } = run;
  const { release, current } = await prepare(run);
  // A revision that has yet to pass its tests is not done with.
  if (current && isOurs(current, request) && (!request.options.test || isMarkedGood(current))) {
    log.info(`Revision ${current.number} was made from these inputs: nothing to approve.`);
    await reportRelease(run);
  } else {
    await withServedBase(run, release, (served) => planFrom(run, served));
  }
}

async function planFrom(run: Run, release: Release): Promise<void> {
  const { history, log, report, source } = run;
  const { base, revisions } = release;
  const chart = await source.fetch();
  const crds = await crdDifferences(run, !base);
  const next = await render(run, upgradeArgs(run), { isUpgrade: !!base, bringsCrds: crds.length > 0 });
  if (next.isApproximate)
    warn(
      run,
      'PlanApproximate',
      'The chart uses CRDs that it has yet to apply, so it was rendered without the cluster.',
    );
  const failed = await Promise.all(
    failedSinceBase(revisions).map(async (revision) => ({ revision, record: await history.read(revision) })),
  );
  const situation = await situationOf(run, release, { next, failed, crds });
  const expected = await forecast(run, situation);

  const redact = (text: string): string => log.redact(text);
  // Before the former values are hidden, since that is a guess which would blank the names of what is removed.
  const summary = summarize(expected, redact);
  for (const { revision, record } of [...failed, ...(base ? [base] : [])])
    log.hide(formerSecrets(record.config, next.config, redact, await secretsHaveMoved(run, revision)));
  report.plan = {
    ...summary,
    // The API server may quote what an object has now.
    risks: summary.risks?.map((risk) => ({ ...risk, message: redact(risk.message) })),
    chartVersion: chart.version,
    chartDigest: chart.digest,
    commit: chart.commit,
    removals: removalsIn(situation.change),
  };

  for (const each of expected.differences) if (!isRelabelling(each)) log.info(unifiedDiff(each, redact));
  for (const hook of situation.hooks) log.info(`${nameOf(hook)} is a hook that will run.`);
  for (const remark of remarksOn(expected)) log.info(remark);
}

async function situationOf(
  run: Run,
  { base, revisions }: Release,
  { next, failed, crds }: { next: Rendered; failed: Stored[]; crds: Difference[] },
): Promise<Situation> {
  const { args, cluster, request } = run;
  const locate = (manifests: string[]): Promise<Located[]> => cluster.locate(objectsIn(manifestOf(manifests)));
  // Tests that nobody runs are left out, and so is a hook that a first install only stores.
  const runs = (event: string): boolean =>
    event.startsWith('test') ? !!request.options.test : !args.skipsHooks && (!!base || event.endsWith('-install'));
  const matters = ({ events = [] }: Hook): boolean => events.some(runs);
  const hooksIn = (hooks?: Hook[]): Promise<Located[]> =>
    locate((hooks ?? []).filter(matters).map((each) => each.manifest));

  const seen = await survey(run, base?.record.manifest, next.manifest, hooksOf(next, base ? 'upgrade' : 'install'));
  const attempted = await locate(failed.toReversed().map(({ record }) => record.manifest ?? ''));
  const isServerSide = await appliesServerSide(run, revisions[0]);
  return {
    ...seen,
    live: new Map([...seen.live, ...(await cluster.lookUp(attempted))]),
    change: changeOf(seen, await rulesOf(run, base)),
    failed: attempted,
    allHooks: { before: await hooksIn(base?.record.hooks), after: await hooksIn(next.hooks) },
    crds,
    isServerSide,
    isExact: isServerSide && base?.record.apply_method === 'ssa' && !request.options.overrideManagers?.length,
  };
}
