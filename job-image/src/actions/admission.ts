/** The review of an upgrade, while the gate holds Helm's first write. Nothing is written unless it passes. */
import { failureInfo } from '../../../src/api/status/reasons.js';
import { isApproved } from '../../../src/api/status/risks.js';
import { Guard } from '../gate/guard.js';
import { locateHooks } from '../gate/step.js';
import type { Method } from '../helm/flags.js';
import { unless } from '../io/api-error.js';
import { Failure, failureOf, reasonOf } from '../io/failure.js';
import { nameOf } from '../objects/manifest.js';
import { firstRefusal } from '../objects/trial.js';
import type { UpgradeContext } from '../plan/context.js';
import { applyCrds, pendingCrds, type PendingCrd } from '../plan/crd-policy.js';
import { outlineOf } from '../plan/outline.js';
import { proposalIfHeld, triesAnyway, type Proposal } from '../plan/proposal.js';
import { render } from '../plan/render.js';
import { consentTo, describeInTheWay, review, type Basis, type Review } from '../plan/review.js';
import { recreated } from '../plan/risks/losses.js';
import { missedHooks, whyNotAdopted, whyNotRepeated } from '../release/install-hooks.js';
import { methodFor } from '../release/method.js';
import { makeWay, overrideManagers } from '../release/others.js';
import type { ReleaseRecord } from '../release/record/record.js';
import { hideSecretsOfPods } from '../release/record/secrecy.js';
import { mend, type Release } from '../release/state.js';
import type { Recreation } from '../rollout/recreation.js';
import { Rollout } from '../rollout/rollout.js';

/** How Helm is run. Only the rendered chart can show that it has to be otherwise. */
export interface Approach extends Method {
  /** Whether a failed install is run as an install again, so that its hooks run. */
  resumesInstall: boolean;
  /** Whether the chart's crds/ are known to need no write. */
  crdsAreCurrent?: boolean;
}

export interface Admission {
  record: ReleaseRecord;
  review: Review;
  guard: Guard;
  rollout: Rollout;
  recreations: Recreation[];
}

/** The upgrade has a risk that nobody has approved. */
export class Held extends Error {
  constructor(readonly proposal: Proposal) {
    super('The upgrade waits for approval');
  }
}

/** Helm has to be run again, in this way. */
export class StartOver extends Error {
  constructor(readonly approach: Approach) {
    super('Helm is started again');
  }
}

export async function firstApproach(context: UpgradeContext, { revisions, base }: Release): Promise<Approach> {
  const method = await methodFor(context, revisions[0]);
  const missed = context.request.options.disableHooks ? [] : await locateHooks(context, missedHooks(base));
  const why = whyNotRepeated(missed, await context.cluster.lookUp(missed));
  if (why) warnOfSkippedHooks(context, why);
  return { ...method, resumesInstall: missed.length > 0 && !why };
}

/** `record` has the very manifest and hooks that Helm is about to apply. */
export async function admit(
  context: UpgradeContext,
  { release, basis, record, approach }: { release: Release; basis: Basis; record: ReleaseRecord; approach: Approach },
): Promise<Admission> {
  const { helm, log, request, source } = context;
  const { isServerSide, resumesInstall } = approach;
  const chart = await source.fetch();
  await startOverForCrds(context, release, approach);
  const reviewed = await review(context, { release, basis, next: record, isUpgrade: isUpgrade(release, approach) });
  const { survey, step, losses } = reviewed;

  const why = resumesInstall && !isServerSide && whyNotAdopted(survey);
  if (why) {
    warnOfSkippedHooks(context, why);
    throw new StartOver({ ...approach, resumesInstall: false });
  }
  await checkRisks(context, reviewed, []);
  const recreations = allowedRecreations(context, reviewed);
  const updated = survey.rendered.filter(({ id }) => !recreations.some(({ object }) => object.id === id));
  // A slow retry must not add a failed revision, and run the hooks, every time.
  const lasts = (refusal: Failure): boolean => failureInfo(reasonOf(refusal)).retry === 'slowly';
  const repeated = request.triesFirst && (await firstRefusal(context, updated, isServerSide, lasts));
  if (repeated) throw repeated;
  if (helm.stopping.aborted) throw new Failure('stopped before Helm had written anything', 'JobInterrupted');

  log.info(outlineOf(reviewed, `${chart.name} ${chart.version}`).join('\n'));
  hideSecretsOfPods(context, record, release.revisions);
  if (request.createsNamespace && !release.base) await createNamespace(context);
  await mend(context, release);
  await makeWay(context, survey, isServerSide);
  await overrideManagers(context, record.manifest);
  const isProven = release.base?.revision.status === 'deployed';
  const rollout = await Rollout.begin(context, { survey, step, recreations, isServerSide, isProven });
  const terms = { consent: consentTo(losses), known: [...survey.stored, ...survey.hooks], escort: rollout };
  return { record, review: reviewed, guard: new Guard(context, step, terms), rollout, recreations };
}

/** For a review that has passed. Unless the upgrade tries anyway, that took an approval of each. */
function allowedRecreations(context: UpgradeContext, reviewed: Review): Recreation[] {
  const { riskDigests } = context.request.approved ?? {};
  return reviewed.immutables.recreations.filter(
    (each) => each.hasFinished || !triesAnyway(context, reviewed) || isApproved(recreated(each), riskDigests),
  );
}

/** What Helm has rendered may depend on the CRDs, so it renders again once they are in. */
export async function startOverForCrds(context: UpgradeContext, release: Release, approach: Approach): Promise<void> {
  if (!approach.crdsAreCurrent && (await pendingCrds(context, upgraded(release, approach))).length > 0)
    throw new StartOver(approach);
}

/** Writes the CRDs that need it. For a release that exists, a rendering is reviewed first. */
export async function bringCrds(
  context: UpgradeContext,
  release: Release,
  pendingBasis: Promise<Basis>,
  approach: Approach,
): Promise<Approach> {
  const crds = approach.crdsAreCurrent ? [] : await pendingCrds(context, upgraded(release, approach));
  if (crds.length > 0 && release.base) {
    const [basis, asUpgrade] = [await pendingBasis, isUpgrade(release, approach)];
    const rendering = render(context, basis.amendments, { isUpgrade: asUpgrade, bringsCrds: true });
    const missing = crds.filter(({ preview }) => !preview);
    // A chart may refuse to render until its own CRDs are in. To add those takes nothing away.
    if (missing.length > 0 && (await failureOf(rendering))) {
      await applyCrds(context, missing);
      return missing.length < crds.length
        ? bringCrds(context, release, pendingBasis, approach)
        : { ...approach, crdsAreCurrent: true };
    }
    await checkRisks(
      context,
      await review(context, { release, basis, next: await rendering, isUpgrade: asUpgrade }),
      crds,
    );
  }
  await applyCrds(context, crds);
  return { ...approach, crdsAreCurrent: true };
}

async function checkRisks(context: UpgradeContext, reviewed: Review, crds: PendingCrd[]): Promise<void> {
  const [occupied] = reviewed.inTheWay;
  if (occupied) throw new Failure(`${nameOf(occupied.object)}: ${describeInTheWay(occupied)}`, 'ObjectExists');
  const proposal = await proposalIfHeld(context, reviewed, crds);
  if (proposal) throw new Held(proposal);
  const [impasse] = triesAnyway(context, reviewed) ? [] : reviewed.immutables.impasses;
  if (impasse) throw impasse;
}

/** An account that may not look for the namespace may still work in it. */
async function createNamespace({ api, request }: UpgradeContext): Promise<void> {
  const name = request.release.namespace;
  const path = `/api/v1/namespaces/${name}`;
  const isMissing = await api.findMetadata(path).then((found) => !found, unless(403));
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { name } } };
  if (isMissing) await api.create(path, namespace).catch(unless(409));
}

function isUpgrade({ base }: Release, { resumesInstall }: Approach): boolean {
  return !!base && !resumesInstall;
}

function upgraded(release: Release, approach: Approach): ReleaseRecord | undefined {
  return isUpgrade(release, approach) ? release.base?.record : undefined;
}

function warnOfSkippedHooks({ log }: UpgradeContext, because: string): void {
  const message = `The failed install is finished as an upgrade, which runs no install hooks. It is not installed again, since ${because}.`;
  log.warn('InstallHooksSkipped', message);
}
