/** All that can be known of an upgrade beforehand. Secrets are in it, so none of it may be printed as it is. */
import { isApproved, isLoss, riskDigestsOf, type FoundRisk } from '../../../src/api/status/risks.js';
import { locateHooks } from '../gate/step.js';
import type { Located } from '../objects/live.js';
import { bodyOf } from '../objects/manifest.js';
import { contentOf } from '../objects/preview.js';
import { methodFor } from '../release/method.js';
import type { Hook } from '../release/record/record.js';
import type { UpgradeContext } from './context.js';
import type { PendingCrd } from './crd-policy.js';
import type { Difference } from './difference.js';
import { forecast, type Forecast, type Situation } from './forecast.js';
import type { Review } from './review.js';
import { crdLoss, lossRisksOf } from './risks/losses.js';
import { mayChangeRiskily, risksOf } from './risks/risks.js';

export interface Proposal {
  review: Review;
  forecast: Forecast;
  risks: FoundRisk[];
  /** Those that keep the upgrade from running without an approval. */
  holding: FoundRisk[];
}

/** With `comparesOnly`, the forecast is not fit to be shown. */
export async function propose(
  context: UpgradeContext,
  review: Review,
  crds: PendingCrd[],
  comparesOnly?: Situation['comparesOnly'],
): Promise<Proposal> {
  const { log, request, source } = context;
  const { base } = review.release;
  if (review.next.isApproximate)
    log.warn(
      'PlanApproximate',
      'The chart uses CRDs that have yet to be applied, so it was rendered without the cluster.',
    );
  const expected = await forecast(context, { ...(await situationOf(context, review, crds)), comparesOnly });
  const chart = await source.fetch();
  const risks = [
    ...lossRisksOf(review, request, chart.name),
    ...crds.flatMap(crdLoss),
    ...risksOf(expected, base?.record.chart.metadata, chart),
  ];
  const holding = onlyLossesHold(context, review) ? risks.filter(isLoss) : risks;
  return { review, forecast: expected, risks, holding };
}

/** The proposal of an upgrade that has a risk which nobody has approved. Most have none, and are told so cheaply. */
export async function proposalIfHeld(
  context: UpgradeContext,
  review: Review,
  crds: PendingCrd[],
): Promise<Proposal | undefined> {
  const { request, source } = context;
  const { riskDigests } = request.approved ?? {};
  const areApproved = (risks: FoundRisk[]): boolean => risks.every((risk) => isApproved(risk, riskDigests));
  const holding = onlyLossesHold(context, review)
    ? lossRisksOf(review, request, (await source.fetch()).name).filter(
        ({ kind }) => kind !== 'Recreated' || !triesAnyway(context, review),
      )
    : (await propose(context, review, crds, mayChangeRiskily)).holding;
  if (areApproved([...holding, ...crds.flatMap(crdLoss)])) return undefined;
  const proposal = await propose(context, review, crds);
  return riskDigestsOf(proposal.risks) === riskDigests ? undefined : proposal;
}

/**
 * Whether an upgrade goes ahead although it changes an immutable field. A hook gets one try at clearing the way, and
 * `failurePolicy: reinstall` is the user's own answer to such a failure.
 */
export function triesAnyway({ request }: UpgradeContext, { hookMayClearTheWay }: Review): boolean {
  return (hookMayClearTheWay && !request.triesFirst) || request.options.failurePolicy === 'reinstall';
}

/** An install that has only failed is still a first install, which `Risky` lets pass. But it may have data by now. */
function onlyLossesHold({ request }: UpgradeContext, { release }: Review): boolean {
  const isFirst = !release.base || release.revisions.every(({ status }) => status === 'failed');
  return request.approval === 'Automatic' || (isFirst && !request.approved);
}

async function situationOf(context: UpgradeContext, review: Review, crds: PendingCrd[]): Promise<Situation> {
  const { request } = context;
  const { test, disableHooks, overrideManagers } = request.options;
  const { release, survey, next } = review;
  const { base, revisions } = release;
  // Tests that nobody runs are left out, and so is a hook that a first install only stores.
  const runs = (event: string): boolean =>
    event.startsWith('test') ? !!test : !disableHooks && (!!base || event.endsWith('-install'));
  const hooksIn = (hooks?: Hook[]): Promise<Located[]> =>
    locateHooks(
      context,
      hooks?.filter(({ events = [] }) => events.some(runs)),
    );

  const { isServerSide } = await methodFor(context, revisions[0]);
  return {
    ...survey,
    review,
    allHooks: { before: await hooksIn(base?.record.hooks), after: await hooksIn(next.hooks) },
    crds: crds.map(differenceOf),
    isServerSide,
    isExact: isServerSide && base?.record.apply_method === 'ssa' && !overrideManagers?.length,
  };
}

function differenceOf({ crd, preview }: PendingCrd): Difference {
  if (!preview) return { action: 'Add', after: bodyOf(crd) };
  return { action: 'Change', before: contentOf(preview.live), after: contentOf(preview.wanted) };
}
