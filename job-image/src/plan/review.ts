/** What an upgrade deletes and leaves, by the rule on data. A plan prints this, and every upgrade is held to it. */
import { crdNamesIn } from '../chart/crds.js';
import { Guard } from '../gate/guard.js';
import { isAnothers, isVolume, whyProtected, type Consent, type Step, type Verdict } from '../gate/rules.js';
import { hooksRunBy, locateHooks, stepFor } from '../gate/step.js';
import type { Kept } from '../gate/words.js';
import { byId, droppedIn, isStanding, type Survey } from '../objects/change.js';
import { claimsLostByScaling } from '../objects/data/claims.js';
import { afterUpgrade, isStatefulSet, type StatefulSet } from '../objects/data/stateful-sets.js';
import { keptPaths, withKeptValues } from '../objects/kept-fields.js';
import { isServed, type Addressed, type Live, type Located, type Served } from '../objects/live.js';
import { bodyOf, CRD, isCrd, nameOf, namesOf } from '../objects/manifest.js';
import { HOOK } from '../objects/ownership.js';
import { tryApply } from '../objects/trial.js';
import { methodFor } from '../release/method.js';
import type { Amendment } from '../release/record/record.js';
import { hideSecretData } from '../release/record/secrecy.js';
import { amendmentsOf, type Release } from '../release/state.js';
import { appliedManifest } from '../release/unsettled.js';
import { findImmutables, type Immutables } from '../rollout/recreation.js';
import type { UpgradeContext } from './context.js';
import type { Rendered } from './render.js';

/** The revision that Helm compares with. It can be looked at while Helm renders. */
export interface Basis {
  stored: Located[];
  /** The ids of those that only a failed revision has had. */
  leftovers: ReadonlySet<string>;
  amendments: Amendment[];
  live: Promise<Live>;
}

/** Data that goes unless the upgrade is refused. */
export interface Loss extends Verdict {
  /** The StatefulSet that takes the claim along as it is scaled down. */
  scaledDown?: string;
}

export interface Review {
  release: Release;
  next: Rendered;
  survey: Survey;
  step: Step;
  /** What is deleted, and holds no data. */
  removed: Located[];
  losses: Loss[];
  kept: Kept[];
  /** The objects of others that have the name of a hook. */
  inTheWay: Verdict[];
  immutables: Immutables;
  /** Whether a hook runs before the objects are applied, and may delete one that cannot be changed. */
  hookMayClearTheWay: boolean;
}

export async function basisOf(context: UpgradeContext, release: Release): Promise<Basis> {
  const { base } = release;
  const {
    objects: stored,
    manifest,
    leftovers,
  } = base
    ? await appliedManifest(context, base, release.revisions)
    : { objects: [], manifest: undefined, leftovers: new Set<string>() };
  const served = base && manifest !== undefined ? [{ name: base.revision.metadata.name, manifest }] : [];
  const live = context.cluster.lookUp(stored);
  // Nobody awaits it if Helm fails first.
  live.catch(() => undefined);
  return { stored, leftovers, amendments: [...amendmentsOf(release), ...served], live };
}

export async function review(
  context: UpgradeContext,
  { release, basis, next, isUpgrade }: { release: Release; basis: Basis; next: Rendered; isUpgrade: boolean },
): Promise<Review> {
  hideSecretData(context, next);
  const survey = await surveyOf(context, basis, next, isUpgrade);
  const dropped = droppedIn(survey);
  const step = await stepFor(context, survey, {
    revisions: release.revisions,
    needsOwner: release.base?.revision.status !== 'deployed',
    nextHooks: await locateHooks(context, next.hooks),
    formerHooks: release.base?.record.hooks,
    shippedCrds: dropped.some(isCrd) ? crdNamesIn((await context.source.fetch()).files) : [],
  });
  // Helm never deletes a hook that is a CRD.
  const hooks = survey.hooks.filter(({ id, kind }) => isStanding(survey.live, id) && kind !== CRD);
  const guard = new Guard(context, step);
  const judged = await Promise.all([...byId([...dropped, ...hooks]).values()].map((object) => guard.judge(object)));
  const lasting = byId(hooks.filter((hook) => !isDeletedInSuccess(hook)));
  const verdicts = judged
    .filter((each) => each !== undefined)
    .filter((each) => !lasting.has(each.object.id) || isAnothers(each));
  const { isServerSide } = await methodFor(context, release.revisions[0]);
  const scaling = await scalingOf(context, survey, step, isServerSide);
  const immutables = await findImmutables(context, survey, step, isServerSide);

  const isHook = ({ object }: Verdict): boolean => step.hooks.has(object.id);
  // Nobody is asked about the data that an earlier release or a failed revision has left. It stays.
  const isLoss = (each: Verdict): boolean =>
    each.keptBecause === 'Data' && (isHook(each) ? isUpgrade : !basis.leftovers.has(each.object.id));
  const isInTheWay = (each: Verdict): boolean => isHook(each) && isAnothers(each);
  const deleted = new Set(verdicts.filter((each) => !each.keptBecause && !isHook(each)).map(({ object }) => object.id));
  return {
    release,
    next,
    survey,
    step,
    removed: dropped.filter(({ id }) => deleted.has(id)),
    losses: [...verdicts.filter(isLoss), ...scaling.losses],
    kept: [...verdicts.filter((each) => each.keptBecause && !isLoss(each) && !isInTheWay(each)), ...scaling.kept],
    inTheWay: verdicts.filter(isInTheWay),
    immutables,
    hookMayClearTheWay: survey.hooks.some((hook) => runsFirst(hook, isUpgrade)),
  };
}

/** For a review whose losses have been approved. */
export function consentTo(losses: Loss[]): Consent {
  return new Map(losses.map(({ object, data }) => [object.id, new Set(data.filter(isVolume).map(({ id }) => id))]));
}

export function describeInTheWay({ keptBecause }: Verdict): string {
  return `it exists and belongs to ${keptBecause === 'OtherRelease' ? 'another' : 'no'} release, so no hook may replace it`;
}

async function surveyOf(context: UpgradeContext, basis: Basis, next: Rendered, isUpgrade: boolean): Promise<Survey> {
  const { cluster } = context;
  const rendered = await cluster.objectsIn(next.manifest);
  const hooks = await hooksRunBy(context, next, isUpgrade ? 'upgrade' : 'install');
  const known = await basis.live;
  const unknown = [...basis.stored, ...rendered].filter(({ id }) => !known.has(id));
  const live = new Map([...known, ...(await cluster.lookUp([...unknown, ...hooks]))]);
  return { stored: basis.stored, rendered, hooks, live };
}

function runsFirst({ kind, metadata }: Located, isUpgrade: boolean): boolean {
  const events = metadata.annotations?.[HOOK]?.toLowerCase() ?? '';
  return ['Job', 'Pod'].includes(kind) && events.includes(isUpgrade ? 'pre-upgrade' : 'pre-install');
}

/** Whether Helm deletes the hook in an upgrade that succeeds. Without a policy, it does so before it runs it. */
function isDeletedInSuccess({ metadata }: Located): boolean {
  return /^$|before-hook-creation|hook-succeeded/i.test(metadata.annotations?.['helm.sh/hook-delete-policy'] ?? '');
}

/** The claims that StatefulSets lose as they are scaled down. One that would lose a protected claim keeps its size. */
async function scalingOf(
  context: UpgradeContext,
  { stored, rendered, live }: Survey,
  step: Step,
  isServerSide: boolean,
): Promise<Pick<Review, 'losses' | 'kept'>> {
  const { api, cluster } = context;
  const found: Pick<Review, 'losses' | 'kept'> = { losses: [], kept: [] };
  for (const object of [...byId(rendered.filter(isStatefulSet)).values()].filter(isServed)) {
    const set = live.has(object.id) && (await api.find<StatefulSet>(object.path));
    if (!set) continue;
    const former = byId(stored).get(object.id);
    const lostBy = async (wanted: StatefulSet): Promise<Served<Addressed>[]> => {
      const lost = await claimsLostByScaling(cluster, set, wanted);
      const kept = lost.length > 0 ? await keptPaths(context, object, rendered, { live: set, wanted }) : [];
      return kept.length > 0 ? claimsLostByScaling(cluster, set, withKeptValues(wanted, set, kept)) : lost;
    };
    let claims = await lostBy(afterUpgrade(set, former && bodyOf(former), bodyOf(object)));
    // Server-side, a field that the chart drops stays if another manager has it. Only the API server can tell.
    const { preview } = claims.length > 0 && isServerSide ? await tryApply(context, object, true) : {};
    if (preview) claims = await lostBy(preview.wanted);

    if (claims.some((claim) => whyProtected(claim, step)))
      found.kept.push({ object, keptBecause: 'Scale', detail: namesOf(claims) });
    else found.losses.push(...claims.map((claim) => ({ object: claim, data: [claim], scaledDown: nameOf(object) })));
  }
  return found;
}
