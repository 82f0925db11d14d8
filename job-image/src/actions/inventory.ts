/** What an uninstall has to remove, and what it leaves for the sake of the data. */
import { Guard, type Terms } from '../gate/guard.js';
import { isVolume, type KeptBecause, type Step } from '../gate/rules.js';
import { hooksRunBy, locateHooks, stepFor, storedCrdNames } from '../gate/step.js';
import { commandsToDelete, describeData, type Kept } from '../gate/words.js';
import { unless } from '../io/api-error.js';
import { byId } from '../objects/change.js';
import { claimsOf } from '../objects/claims.js';
import { isServed, type Addressed, type Live, type Located } from '../objects/live.js';
import { bodyOf, isClaim, isCrd, isKind, isNamespace, nameOf } from '../objects/manifest.js';
import { HOOK, isOwnedBy, isOwnedByAnother, RESOURCE_POLICY } from '../objects/ownership.js';
import { isStatefulSet, type StatefulSet } from '../objects/stateful-sets.js';
import type { ReleaseContext } from '../release/context.js';
import type { Revision } from '../release/history.js';
import type { Amendment } from '../release/record.js';
import { withServedApis } from '../release/removed-apis.js';

/** An outcome has to fit a termination message. */
const MAX_DESCRIBED = 8;
const MAX_IN_COMMAND = 30;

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

export async function inventoryOf(
  context: ReleaseContext,
  latest: Revision,
  revisions: Revision[],
  { purges, shippedCrds = [], adopted }: Removal,
): Promise<Inventory> {
  const { cluster, history, request } = context;
  const { record } = await history.open(latest);
  const { objects: newest, manifest } = await withServedApis(context, { revision: latest, record });
  const all = await objectsOfAll(context, revisions.slice(1), newest);
  const volumeHooks = (await locateHooks(context, record.hooks)).filter(isVolume);
  const live = await cluster.lookUp([...all, ...volumeHooks]);
  const isNewest = (id: string): boolean => newest.some((each) => each.id === id);
  const objects = all.filter(({ id }) => isOwnedBy(request.release, live.get(id)) || isNewest(id));

  const hooks = await hooksRunBy(context, record, 'delete');
  const base = await stepFor(
    context,
    { stored: objects, rendered: [], hooks, live },
    {
      revisions,
      needsOwner: latest.status !== 'deployed',
      shippedCrds: [...shippedCrds, ...storedCrdNames(record)],
      adopted,
    },
  );
  // Helm's uninstall passes over an object whose manifest has any policy at all.
  const byPolicy = objects.filter(({ metadata }) => metadata.annotations?.[RESOURCE_POLICY] !== undefined);
  const marked = withProtections(
    base,
    byPolicy.map(({ id }) => [id, 'Policy']),
  );

  const terms: Terms = { consent: purges ? 'Purge' : undefined, known: [...objects, ...hooks], disownsClaims: true };
  const { claims, protections, areUnseen } = await claimsOfSets(context, new Guard(context, marked, terms), {
    all,
    objects,
    live,
  });
  const otherData = [...claims, ...volumeHooks.filter(({ id }) => live.get(id)?.annotations?.[HOOK])];
  const step = withProtections(marked, protections);

  const secrets = objects.filter((each) => isKind(each, '', 'Secret') && !step.protections.has(each.id));
  const holders = [...objects, ...otherData].filter((each) => !isNamespace(each) && !isCrd(each));
  const keepsSecrets =
    secrets.length > 0 && (areUnseen || (await anyClaimStays(new Guard(context, step, terms), holders)));
  return {
    objects,
    otherData,
    step: withProtections(step, keepsSecrets ? secrets.map(({ id }) => [id, 'Passwords']) : []),
    terms,
    amendments: manifest === undefined ? [] : [{ name: latest.metadata.name, manifest }],
  };
}

/** Whether it is the release's own, and stays with data in it or for the sake of data. */
export function isLeftData({ keptBecause = 'Data', data = [] }: Kept): boolean {
  if (['OtherRelease', 'NoRelease', 'Adopted', 'Needed', 'ShippedCrd'].includes(keptBecause)) return false;
  return data.length > 0 || keptBecause === 'Passwords';
}

export function reportLeftData({ log }: ReleaseContext, kept: Kept[]): void {
  const left = kept.filter(isLeftData).sort((a, b) => nameOf(a.object).localeCompare(nameOf(b.object)));
  const objects = left.map(({ object }) => object).filter(isServed);
  if (left.length === 0) return;
  const told = (described: number, commanded: number): string => {
    const names = left.slice(0, described).map(({ object, data = [] }) => describeData({ object, data }));
    const more = left.length > described ? `, and ${left.length - described} more` : '';
    const which = left.length > commanded ? `the first ${commanded}` : 'them';
    return `These stay, since they hold data or its passwords: ${names.join(', ')}${more}. To delete ${which}: ${commandsToDelete(objects.slice(0, commanded))}`;
  };
  log.warn('DataLeft', told(Infinity, Infinity), told(MAX_DESCRIBED, MAX_IN_COMMAND));
}

/** Each object as the newest revision that had it did. After a failed upgrade, older ones may have more than the last. */
async function objectsOfAll(
  { cluster, history }: ReleaseContext,
  older: Revision[],
  newest: Located[],
): Promise<Located[]> {
  let objects: Located[] = [];
  for (const revision of older.toReversed())
    objects = [...byId([...objects, ...(await cluster.objectsIn((await history.read(revision)).manifest))]).values()];
  return [...byId([...objects, ...newest]).values()];
}

/** Even `Purge` leaves the claims of a StatefulSet that stays, and of one that an earlier upgrade has removed. */
async function claimsOfSets(
  { cluster, log, request }: ReleaseContext,
  guard: Guard,
  { all, objects, live }: { all: Located[]; objects: Located[]; live: Live },
): Promise<{ claims: Addressed[]; protections: Protection[]; areUnseen: boolean }> {
  const found = { claims: [] as Addressed[], protections: [] as Protection[], areUnseen: false };
  for (const set of all.filter(
    (each) => isStatefulSet(each) && !isOwnedByAnother(request.release, live.get(each.id)),
  )) {
    const claims = await claimsOf(cluster, bodyOf<StatefulSet>(set), set.namespace).catch(unless(403));
    if (!claims) log.warn('DataNotChecked', `The Job may not list the claims of ${nameOf(set)}, so those stay.`);
    const { keptBecause = 'Data' } = (claims?.length && (await guard.judge(set))) || {};
    const stay = !objects.includes(set) || !['Data', 'HoldsKept'].includes(keptBecause);
    found.areUnseen ||= !claims;
    found.claims.push(...(claims ?? []));
    found.protections.push(...(stay && claims ? claims : []).map(({ id }): Protection => [id, 'Data']));
  }
  return found;
}

async function anyClaimStays(guard: Guard, objects: Addressed[]): Promise<boolean> {
  const verdicts = await Promise.all(objects.map((object) => guard.judge(object)));
  return verdicts.some((verdict) => verdict?.keptBecause && verdict.data.some(isClaim));
}

function withProtections(step: Step, protections: Protection[]): Step {
  return { ...step, protections: new Map([...protections, ...step.protections]) };
}
