/** What an uninstall has to remove, and what it leaves for the sake of the data. */
import { Guard, type Terms } from '../gate/guard.js';
import { isVolume, staysForItsDependents, type KeptBecause, type Step } from '../gate/rules.js';
import { hooksRunBy, locateHooks, stepFor, storedCrdNames } from '../gate/step.js';
import { unless } from '../io/api-error.js';
import { byId } from '../objects/change.js';
import { claimsOf } from '../objects/data/claims.js';
import { isStatefulSet, type StatefulSet } from '../objects/data/stateful-sets.js';
import type { Addressed, Live, Located } from '../objects/live.js';
import { bodyOf, isClaim, isCrd, isKind, isNamespace, nameOf } from '../objects/manifest.js';
import { HOOK, isOwnedBy, isOwnedByAnother, RESOURCE_POLICY } from '../objects/ownership.js';
import { adoptedByFailures } from '../release/adoptions.js';
import type { ReleaseContext } from '../release/context.js';
import type { Revision } from '../release/record/history.js';
import type { Amendment } from '../release/record/record.js';
import { withServedApis } from '../release/removed-apis.js';

export interface Removal {
  purges?: boolean;
  /** These stay, beside those of the stored chart. */
  shippedCrds?: string[];
  /** By id, the objects that the failed revision has taken over. */
  adopted?: string[];
}

export interface Inventory {
  /** Those of the newest revision, and those of older ones that are still the release's. */
  objects: Located[];
  /** The volumes that no manifest has: those from the templates of StatefulSets, and those that are hooks. */
  otherData: Addressed[];
  step: Step;
  terms: Terms;
  amendments: Amendment[];
}

type Protection = [id: string, because: KeptBecause];

interface TemplateClaims {
  claims: Addressed[];
  protections: Protection[];
  areUnseen: boolean;
}

export async function inventoryOf(
  context: ReleaseContext,
  latest: Revision,
  revisions: Revision[],
  { purges, shippedCrds = [], adopted }: Removal,
): Promise<Inventory> {
  const { cluster, history, request } = context;
  const { record } = await history.open(latest);
  const { objects: newest, manifest } = await withServedApis(context, { revision: latest, record });
  const everListed = [...(await objectsOf(context, revisions.slice(1))), ...newest];
  const volumeHooks = (await locateHooks(context, record.hooks)).filter(isVolume);
  const live = await cluster.lookUp([...everListed, ...volumeHooks]);
  const current = byId(newest);
  const objects = [...byId(everListed).values()].filter(
    ({ id }) => current.has(id) || isOwnedBy(request.release, live.get(id)),
  );

  const hooks = await hooksRunBy(context, record, 'delete');
  const terms: Terms = { consent: purges ? 'Purge' : undefined, known: [...objects, ...hooks], disownsClaims: true };
  let step = await stepFor(
    context,
    { stored: objects, rendered: [], hooks, live },
    {
      revisions,
      needsOwner: latest.status !== 'deployed',
      formerHooks: record.hooks,
      shippedCrds: [...shippedCrds, ...storedCrdNames(record)],
      adopted,
    },
  );
  // Helm's uninstall passes over an object whose manifest has any policy at all.
  const byPolicy = objects.filter(({ metadata }) => metadata.annotations?.[RESOURCE_POLICY] !== undefined);
  step = protecting(step, because('Policy', byPolicy));

  const sets = everListed.filter(
    (each) => isStatefulSet(each) && !isOwnedByAnother(request.release, live.get(each.id)),
  );
  const templates = await templateClaimsOf(context, new Guard(context, step, terms), { sets, objects, revisions });
  const otherData = [...templates.claims, ...volumeHooks.filter(({ id }) => live.get(id)?.annotations?.[HOOK])];
  step = protecting(step, templates.protections);

  const secrets = objects.filter((each) => isKind(each, '', 'Secret'));
  const holders = [...objects, ...otherData].filter((each) => !isNamespace(each) && !isCrd(each));
  if (secrets.length > 0 && (templates.areUnseen || (await anyClaimStays(new Guard(context, step, terms), holders))))
    step = protecting(step, because('Passwords', secrets));
  const amendments = manifest === undefined ? [] : [{ name: latest.metadata.name, manifest }];
  return { objects, otherData, step, terms, amendments };
}

/** Oldest first. After a failed upgrade, older revisions may have more than the last. */
async function objectsOf({ cluster, history }: ReleaseContext, revisions: Revision[]): Promise<Located[]> {
  const byText = new Map<string, Located>();
  for (const revision of revisions.toReversed()) {
    for (const object of await cluster.objectsIn((await history.read(revision)).manifest)) {
      byText.delete(object.yaml);
      byText.set(object.yaml, object);
    }
  }
  return [...byText.values()];
}

/**
 * `sets` has each StatefulSet as any revision had it, since the newest may be one that the API server has refused.
 * Even `Purge` leaves the claims of one that stays, of one that an earlier upgrade has removed, and of an earlier release.
 */
async function templateClaimsOf(
  context: ReleaseContext,
  guard: Guard,
  { sets, objects, revisions }: { sets: Located[]; objects: Located[]; revisions: Revision[] },
): Promise<TemplateClaims> {
  const found: TemplateClaims = { claims: [], protections: [], areUnseen: false };
  for (const set of sets) {
    const claims = await claimsOf(context.cluster, bodyOf<StatefulSet>(set), set.namespace).catch(unless(403));
    if (!claims)
      context.log.warn('DataNotChecked', `The Job may not list the claims of ${nameOf(set)}, so those stay.`);
    found.areUnseen ||= !claims;
    if (!claims?.length) continue;

    const verdict = await guard.judge(set);
    const stay = !byId(objects).has(set.id) || (!!verdict?.keptBecause && !staysForItsDependents(verdict));
    const live: Live = new Map(claims.map(({ id, metadata }) => [id, metadata]));
    const older = await adoptedByFailures(context, revisions, live, () => set.id);
    found.claims.push(...claims);
    found.protections.push(
      ...because(
        'Data',
        claims.filter(({ id }) => stay || older.includes(id)),
      ),
    );
  }
  return { ...found, claims: [...byId(found.claims).values()] };
}

async function anyClaimStays(guard: Guard, objects: Addressed[]): Promise<boolean> {
  const verdicts = await Promise.all(objects.map((object) => guard.judge(object)));
  return verdicts.some((verdict) => verdict?.keptBecause && verdict.data.some(isClaim));
}

function because(reason: KeptBecause, objects: Addressed[]): Protection[] {
  return objects.map(({ id }) => [id, reason]);
}

/** An object that is protected already keeps its first reason. */
function protecting(step: Step, protections: Protection[]): Step {
  return { ...step, protections: new Map([...protections, ...step.protections]) };
}
