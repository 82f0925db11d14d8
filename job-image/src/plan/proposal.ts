/** All that can be known of an upgrade beforehand. Secrets are in it, so none of it may be printed as it is. */
import { hooksOf, survey } from '../actions/guard.js';
import { rulesOf } from '../actions/upgrade.js';
import { render, type Rendered } from '../chart/render.js';
import { appliesServerSide, upgradeArgs } from '../helm/flags.js';
import { changeOf } from '../objects/change.js';
import type { Located } from '../objects/live.js';
import { manifestOf, objectsIn } from '../objects/manifest.js';
import { failedSinceBase, type Stored } from '../release/decide.js';
import type { Hook } from '../release/history.js';
import type { Release } from '../release/observe.js';
import { warn, type Run } from '../run.js';
import type { Difference } from './diff.js';
import { crdDifferences, forecast, type Forecast, type Situation } from './forecast.js';
import { risksOf, type FoundRisk } from './risks/risks.js';

export interface Proposal {
  /** The revision that Helm compares with, if this is no install. */
  base?: Stored;
  /** Whether that was made from these inputs, so that an Apply would only claim it, or run its tests. */
  isCurrent?: boolean;
  /** The revisions whose objects may be in the cluster. */
  former: Stored[];
  next: Rendered;
  situation: Situation;
  forecast: Forecast;
  risks: FoundRisk[];
  /** Those that hold the change under `approval: Risky`. */
  holding: FoundRisk[];
}

export async function propose(run: Run, release: Release): Promise<Proposal> {
  const { history, source } = run;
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
  const risks = risksOf(expected, base?.record.chart.metadata, chart);
  // An install that has only failed is still a first install, but it may have data by now.
  const isFirst = !base || revisions.every(({ status }) => status === 'failed');
  return {
    base,
    former: [...failed, ...(base ? [base] : [])],
    next,
    situation,
    forecast: expected,
    risks,
    holding: risks.filter(({ kind }) => !isFirst || (base && kind === 'DataDeleted')),
  };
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
