/** What an upgrade will do to the cluster: its review, with each object tried on the API server. */
import { isDeepStrictEqual } from 'node:util';
import { amountIn, type Kept } from '../gate/words.js';
import { byId, differs, type Survey } from '../objects/change.js';
import { isUnder } from '../objects/json-patch.js';
import { keptPaths, mayKeepFields } from '../objects/kept-fields.js';
import { isServed, type LiveMetadata, type Located } from '../objects/live.js';
import { CRD, bodyOf, groupOf, isBuiltIn, nameOf, type KubeObject } from '../objects/manifest.js';
import { isOwnedBy } from '../objects/ownership.js';
import { changesIn } from '../objects/preview.js';
import { droppedKeys } from '../objects/secrets.js';
import { isApplicable, tryApply, tryHook, type Trial } from '../objects/trial.js';
import type { UpgradeContext } from './context.js';
import type { Difference } from './difference.js';
import { describeInTheWay, type Loss, type Review } from './review.js';

export interface Forecast {
  differences: Difference[];
  kept: Kept[];
  refused: { object: string; message: string }[];
  /** The objects that need something which comes with the same change. */
  untried: string[];
}

export interface Situation extends Survey {
  review: Review;
  /** The hooks that are worth comparing, of the stored revision and of the next. */
  allHooks: { before: Located[]; after: Located[] };
  crds: Difference[];
  isServerSide: boolean;
  /** Whether the dry run shows all that will change. It does not where a client-side apply has a part. */
  isExact: boolean;
  /** Saves dry runs. Of other objects only additions and refusals are found, and what nobody has changed is not tried. */
  comparesOnly?: (object: KubeObject) => boolean;
}

interface Tried extends Trial {
  object: Located;
  difference?: Difference;
}

export async function forecast(context: UpgradeContext, situation: Situation): Promise<Forecast> {
  const { review, crds } = situation;
  const tried: Tried[] = [];
  for (const object of worthTrying(situation))
    if (!(await passesUncompared(context, object, situation))) tried.push(await tryObject(context, object, situation));
  const hooks = await tryHooks(context, situation);
  const differences: Difference[] = [
    ...crds,
    ...review.losses.map((loss) => removalOf(loss, situation)),
    ...review.removed.map((object) => ({ action: 'Remove', before: bodyOf(object) }) as const),
    ...[...tried, ...hooks].flatMap(({ difference }) => difference ?? []),
  ];

  const doubtful = [...tried, ...hooks].filter(({ object, refusal }) => refusal || !isServed(object));
  const untried = doubtful.filter((each) => !each.refusal || dependsOn(differences, each, context));
  return {
    differences,
    kept: review.kept,
    refused: [
      ...review.inTheWay.map((each) => ({ object: nameOf(each.object), message: describeInTheWay(each) })),
      ...doubtful
        .filter((each) => !untried.includes(each))
        .map(({ object, refusal }) => ({ object: nameOf(object), message: refusal?.message ?? '' })),
    ],
    untried: untried.map(({ object }) => nameOf(object)),
  };
}

function worthTrying({ stored, rendered, live, comparesOnly }: Situation): Located[] {
  const former = byId(stored);
  const isUnchanged = ({ id, yaml }: Located): boolean =>
    former.get(id)?.yaml === yaml && live.get(id)?.isEdited === false;
  return [...byId(rendered).values()].filter((object) => !comparesOnly || !isUnchanged(object));
}

async function passesUncompared(context: UpgradeContext, object: Located, situation: Situation): Promise<boolean> {
  const { comparesOnly, live, isServerSide } = situation;
  if (!comparesOnly || comparesOnly(object) || !live.has(object.id) || !isServed(object)) return false;
  return isApplicable(context, object, isServerSide);
}

/** A claim from a StatefulSet's template has no manifest, so only its name is shown. */
function removalOf(loss: Loss, { stored, hooks }: Situation): Difference {
  const { apiVersion, kind, id, metadata } = loss.object;
  const written = byId([...hooks, ...stored]).get(id);
  const named = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
  return {
    action: 'Remove',
    before: written ? bodyOf(written) : (named as KubeObject),
    destructive: true,
    holds: amountIn(loss),
  };
}

async function tryObject(context: UpgradeContext, object: Located, situation: Situation): Promise<Tried> {
  const { stored, rendered, live, review, isServerSide, isExact } = situation;
  const former = stored.findLast(({ id }) => id === object.id);
  const sides = (): Difference => ({ action: 'Change', before: former && bodyOf(former), after: bodyOf(object) });
  if (review.immutables.recreations.some((each) => each.object.id === object.id))
    return { object, difference: sides() };

  const trial = isServed(object) ? await tryApply(context, object, isServerSide) : {};
  if (!live.has(object.id)) return { ...trial, object, difference: { action: 'Add', after: bodyOf(object) } };

  const isRewritten = !former || differs(former, object);
  // Client-side, Helm compares a custom resource with the stored manifest alone.
  const seesLive = isServerSide || isBuiltIn(object);
  const preview = seesLive ? trial.preview : undefined;
  const kept =
    preview && mayKeepFields(context, object, live) ? await keptPaths(context, object, rendered, preview) : [];
  const operations = [
    ...(preview ? changesIn(preview) : []).filter((each) => !isUnder(each, kept)),
    ...droppedKeys(former, object).map((key) => ({ op: 'remove', path: `/data/${key}` }) as const),
  ];
  const showsAll = isExact || (!former && isLeftover(context, live.get(object.id)));
  const changes = operations.length > 0 || (isRewritten && !(showsAll && trial.preview));
  if (!changes) return { ...(isServerSide && trial), object };
  const edited = former && isRewritten ? await departuresFrom(context, former, isServerSide) : undefined;
  const fields = operations.filter((each) => !edited || isUnder(each, edited)).map(({ path }) => path);
  return { ...trial, object, difference: { ...sides(), fields } };
}

/** What an uninstall or a rollback has left is adopted as it is, so a dry run shows all that happens to it. */
function isLeftover({ request }: UpgradeContext, found: LiveMetadata | undefined): boolean {
  return isOwnedBy(request.release, found) && !found?.isEdited;
}

/** The fields in which the live object is not as this manifest has it. Undefined if the API server would not say. */
async function departuresFrom(
  context: UpgradeContext,
  object: Located,
  isServerSide: boolean,
): Promise<string[] | undefined> {
  const { preview } = isServed(object) ? await tryApply(context, object, isServerSide) : {};
  return preview && changesIn(preview).map(({ path }) => path);
}

async function tryHooks(context: UpgradeContext, { allHooks, review }: Situation): Promise<Tried[]> {
  const [before, after] = [byId(allHooks.before), byId(allHooks.after)];
  const tried: Tried[] = [];
  for (const [id, object] of new Map([...before, ...after])) {
    const [old, next] = [before.get(id), after.get(id)].map((hook) => hook && bodyOf(hook));
    if (isDeepStrictEqual(old, next) || review.losses.some((loss) => loss.object.id === id)) continue;
    const action = old && next ? 'Change' : next ? 'Add' : 'Remove';
    const trial = next && isServed(object) ? await tryHook(context, object) : {};
    tried.push({ ...trial, object, difference: { action, before: old, after: next, hook: true } });
  }
  return tried;
}

/** Whether the refusal may be for want of a namespace, a CRD's new schema or another object of the same change. */
function dependsOn(differences: Difference[], { object, refusal }: Tried, { request }: UpgradeContext): boolean {
  const { message = '' } = refusal ?? {};
  const coming = differences.flatMap(({ action, after }) => (action === 'Add' && after ? after.metadata.name : []));
  if (request.createsNamespace) coming.push(request.release.namespace);
  const missing = /"([^"]+)" not found|with name (\S+) was found/.exec(message)?.slice(1) ?? [];
  const definesKind = ({ after }: Difference): boolean =>
    after?.kind === CRD && after.metadata.name.replace(/^[^.]*\./, '') === groupOf(object);
  return missing.some((name) => coming.includes(name)) || differences.some(definesKind);
}
