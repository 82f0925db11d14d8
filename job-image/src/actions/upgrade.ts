/** One install or upgrade. Helm downloads and renders, the gate holds its first write for the review, and it goes on. */
import { LABEL } from '../../../src/api/names.js';
import { throughGate } from '../gate/gate.js';
import type { Guard } from '../gate/guard.js';
import { installAgainArguments, upgradeArguments } from '../helm/flags.js';
import { Failure, inStep } from '../io/failure.js';
import { droppedIn } from '../objects/change.js';
import { isOwnedBy } from '../objects/ownership.js';
import type { UpgradeContext } from '../plan/context.js';
import type { Proposal } from '../plan/proposal.js';
import { basisOf, type Basis, type Review } from '../plan/review.js';
import { closeRevision } from '../release/closing.js';
import { diagnose } from '../release/diagnosis.js';
import { handBack } from '../release/others.js';
import type { Revision } from '../release/record/history.js';
import { goodMark, hasTestsOrSoak, marksFor, patchedMark } from '../release/record/marks.js';
import type { ReleaseRecord } from '../release/record/record.js';
import { secretPathsLabel } from '../release/record/secret-paths.js';
import type { Release } from '../release/state.js';
import { nextNumber, verified } from '../release/verify.js';
import {
  admit,
  bringCrds,
  firstApproach,
  Held,
  StartOver,
  startOverForCrds,
  type Admission,
  type Approach,
} from './admission.js';

/** `adopted` has the ids of the objects that the revision has taken over, and `recreated` those that it has replaced. */
export interface Made {
  revision: Revision;
  record: ReleaseRecord;
  adopted: string[];
  recreated: string[];
}

/** `Failed` has left a failed revision. A failure that adds none leaves the release untouched, and so is thrown. */
export type Upgraded =
  ({ kind: 'Deployed' } & Made) | ({ kind: 'Failed'; failure: Failure } & Made) | { kind: 'Held'; proposal: Proposal };

export async function upgrade(context: UpgradeContext, release: Release): Promise<Upgraded> {
  const basis = basisOf(context, release);
  // It is awaited only once Helm has started.
  basis.catch(() => undefined);
  for (let approach = await firstApproach(context, release); ;) {
    try {
      return await attempt(context, release, basis, approach);
    } catch (error) {
      if (error instanceof Held) return { kind: 'Held', proposal: error.proposal };
      if (!(error instanceof StartOver)) throw error;
      approach = error.approach;
    }
  }
}

async function attempt(
  context: UpgradeContext,
  release: Release,
  basis: Promise<Basis>,
  asked: Approach,
): Promise<Upgraded> {
  const { helm, history, log, postRenderer, request, source } = context;
  // A post-renderer hides the image's plugins, which may be what downloads the chart.
  if (postRenderer || request.options.crdPolicy === 'Update') await source.fetch();
  const downloads = await source.handOver();
  const approach = source.fetched ? await bringCrds(context, release, basis, asked) : asked;

  const [before] = release.revisions;
  const number = nextNumber(release.revisions);
  const marks = { ...request.labels, ...marksFor(number, request.labels, request.source.digest) };
  const labels = { ...marks, ...patchedMark(request, before), ...secretPathsLabel(request) };
  const command = approach.resumesInstall ? installAgainArguments : upgradeArguments;
  const args = command({ ...request, labels }, source.args, approach);

  let admission: Admission | undefined;
  const guard = async (record: ReleaseRecord): Promise<Guard> => {
    admission = await admit(context, { release, basis: await basis, record, approach });
    return admission.guard;
  };
  const amendments = async (): Promise<Basis['amendments']> => (await basis).amendments;
  const labelsIfDeployed = isGoodOnceDeployed(context, approach) ? goodMark({ number }) : undefined;
  const error = await throughGate(context, { amendments, guard, labelsIfDeployed }, ({ env, signal }) =>
    helm.run(args, { env: { ...env, ...downloads }, signal, postRenderer, expectsError: () => !admission }),
  ).catch((cause: Error) => cause);
  if (!admission) return failBeforeReview(context, release, approach, error ?? undefined);

  const { record, review, rollout, recreations } = admission;
  rollout.end();
  if (error) await log.tryTo('mark the revision as failed', closeRevision(context, number, error));
  // An install knows of no earlier manifest, and so leaves what the chart has dropped since the failed one.
  if (approach.resumesInstall && !error) await admission.guard.removeAll(droppedIn(review.survey));
  admission.guard.report();
  await log.tryTo("hand back other releases' objects", handBack(context, review.survey));
  const made = { record, adopted: adoptedIn(review), recreated: recreations.map(({ object }) => object.id) };
  if (!error) {
    const revision = verified(await history.list(), number, marks);
    history.remember({ revision, record });
    return { kind: 'Deployed', revision, ...made };
  }

  return { kind: 'Failed', ...(await failedRevision(context, number, error)), ...made };
}

/** The revision that this Job's failure has left, and the cause. If it has left none, the error is thrown. */
async function failedRevision(
  context: UpgradeContext,
  number: number,
  error: Error,
): Promise<{ revision: Revision; failure: Failure }> {
  if (!(error instanceof Failure) || error.reason === 'JobInterrupted') throw error;
  const { history, log, request } = context;
  const [latest] = (await log.tryTo('read the release', history.list())) ?? [];
  const isOwn = latest?.number === number && latest.labels[LABEL.job] === request.labels[LABEL.job];
  if (!isOwn || latest.status !== 'failed') throw inStep(isOwn || !latest ? 'apply' : 'render', error);
  return { revision: latest, failure: await diagnose(context, error, latest) };
}

/** Whether nothing that could still fail follows the write that deploys the revision. */
function isGoodOnceDeployed({ request }: UpgradeContext, approach: Approach): boolean {
  return !hasTestsOrSoak(request) && !approach.resumesInstall;
}

/** Helm has written nothing. It may not have got the chart, or the chart may need its own CRDs in order to render. */
async function failBeforeReview(
  context: UpgradeContext,
  release: Release,
  approach: Approach,
  error?: Error,
): Promise<never> {
  if (!error) throw new Failure('Helm reported success, but it stored no revision', 'ReleaseNotRecorded');
  if (!(error instanceof Failure)) throw error;
  if (!context.source.isLocal) context.source.fail(error);
  if (error.reason === 'JobInterrupted') throw error;
  await context.source.fetch();
  await startOverForCrds(context, release, approach);
  throw inStep('render', error);
}

function adoptedIn({ survey: { rendered, live }, step }: Review): string[] {
  return rendered.map(({ id }) => id).filter((id) => live.has(id) && !isOwnedBy(step.release, live.get(id)));
}
