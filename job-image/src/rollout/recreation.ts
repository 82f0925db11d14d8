/** The objects that can change only by being deleted and created again. A dry run finds them before the first write. */
import { isDeepStrictEqual } from 'node:util';
import { waitsForJobs } from '../../../src/api/runner/helm-arguments.js';
import { hasFinished, healthOf, type Subject } from '../../../src/workloads/health.js';
import { Guard } from '../gate/guard.js';
import { KEPT_BECAUSE, type Step } from '../gate/rules.js';
import { ApiError, isRefusal } from '../io/api-error.js';
import { Failure } from '../io/failure.js';
import { byId, differs, isStanding, type Survey } from '../objects/change.js';
import { isStatefulSet, type StatefulSet } from '../objects/data/stateful-sets.js';
import { isServed, type Located, type Served } from '../objects/live.js';
import { bodyOf, isBuiltIn, isCrd, isKind, isWorkload, nameOf, type KubeObject } from '../objects/manifest.js';
import { isOwnedBy } from '../objects/ownership.js';
import { tryApply, tryRemovals } from '../objects/trial.js';
import type { ReleaseContext } from '../release/context.js';
import { expand, expansionsFor, type Expansion } from './expansion.js';
import { isJob } from './subjects.js';

export interface Recreation {
  object: Served;
  uid: string;
  /** Those that cannot change, as the API server names them. */
  fields: string[];
  /** A Job or a pod that has run to its end. Nothing is lost with it, so it needs no approval. */
  hasFinished?: boolean;
  /** For a StatefulSet whose selector stays. Its successor adopts the pods and the claims. */
  keepsPods?: boolean;
  expansions: Expansion[];
}

export interface Immutables {
  recreations: Recreation[];
  /** Why the others cannot be recreated. */
  impasses: Failure[];
}

type WithPods = KubeObject & { spec?: { selector?: unknown; template?: unknown } | null };

export async function findImmutables(
  context: ReleaseContext,
  survey: Survey,
  step: Step,
  isServerSide: boolean,
): Promise<Immutables> {
  const former = byId(survey.stored);
  // After a refusal, the cause may be in an object that someone has made anew by hand.
  const triesAll = 'triesFirst' in context.request && context.request.triesFirst;
  const objects = [...byId(survey.rendered).values()].filter(isServed).filter(({ id }) => isStanding(survey.live, id));
  const found = await Promise.all(
    objects.map(async (object) => {
      const before = former.get(object.id);
      const finished = runsToAnEnd(object) ? await finishedOne(context, object) : undefined;
      const common = { object, uid: survey.live.get(object.id)?.uid ?? '', expansions: [] };
      if (finished && runsAgain(context, finished, before, object)) {
        const again = await plan(context, step, { ...common, fields: [], hasFinished: true });
        if (typeof again !== 'string') return again;
      }
      const isAsStored = !triesAll && !survey.live.get(object.id)?.isEdited;
      const refusal = mayBeImmutable(isAsStored ? before : undefined, object)
        ? await immutableChange(context, { before, object }, isServerSide)
        : undefined;
      if (!refusal) return [];
      const recreation = { ...common, fields: refusal.fields, hasFinished: !!finished };
      const planned = refusal.isCreatable ? await plan(context, step, recreation) : 'the new one would be refused too';
      if (typeof planned !== 'string') return planned;
      return new Failure(
        `${nameOf(object)}: ${refusal.message}. It is not recreated, since ${planned}`,
        'ImmutableField',
      );
    }),
  );
  return {
    recreations: found.flat().filter((each): each is Recreation => !(each instanceof Failure)),
    impasses: found.filter((each) => each instanceof Failure),
  };
}

/** Deletes the object, for Helm to create it again. One that a hook has replaced meanwhile stays. */
export async function clearTheWay(context: ReleaseContext, recreation: Recreation): Promise<void> {
  const { api, cluster, log, request } = context;
  const { object, uid, keepsPods, expansions } = recreation;
  for (const expansion of expansions) await expand(api, expansion);
  await api.delete(object.path, uid, keepsPods ? 'Orphan' : 'Background');
  const [held] = await cluster.untilGone([object], Date.now() + 1000 * request.timeoutSeconds);
  if (held) throw new Failure(`It cannot be created again yet: ${held}`, 'WorkloadNotReady');
  log.info(`Deleted ${nameOf(object)}${keepsPods ? ' without its pods' : ''}, so that it is created again.`);
}

function runsToAnEnd(object: KubeObject): boolean {
  return isJob(object) || isKind(object, '', 'Pod');
}

async function finishedOne({ api, request }: ReleaseContext, { path }: Served): Promise<Subject | undefined> {
  const live = await api.find<Subject & KubeObject>(path);
  return live && hasFinished(live) && isOwnedBy(request.release, live.metadata) ? live : undefined;
}

/** One that has failed would fail every later rollout too. A dry run would miss a field that is only taken out. */
function runsAgain(
  { request }: ReleaseContext,
  finished: Subject,
  before: Located | undefined,
  after: Located,
): boolean {
  const templateOf = (object: Located): unknown => bodyOf<WithPods>(object).spec?.template;
  const isChanged = !!before && !isDeepStrictEqual(templateOf(before), templateOf(after));
  return isChanged || (!!healthOf(finished).hasFailed && waitsForJobs(request));
}

/** It spares the kinds that make up most of a large manifest a dry run, where their manifests already tell. */
function mayBeImmutable(before: Located | undefined, after: Located): boolean {
  if (isCrd(after)) return false;
  if (!before) return true;
  if (before.yaml === after.yaml) return false;
  if (isKind(after, '', 'ConfigMap')) return before.yaml.includes('immutable');
  if (!isWorkload(after) || isStatefulSet(after)) return differs(before, after);
  return !isDeepStrictEqual(bodyOf<WithPods>(before).spec?.selector, bodyOf<WithPods>(after).spec?.selector);
}

/** A change is also of an immutable field if it is refused, whatever the words, and the same object could be created. */
async function immutableChange(
  context: ReleaseContext,
  { before, object }: { before?: Located; object: Served },
  isServerSide: boolean,
): Promise<{ fields: string[]; message: string; isCreatable: boolean } | undefined> {
  const trial = await tryApply(context, object, isServerSide);
  const { refusal, fields = [] } = before && !trial.refusal ? await tryRemovals(context, before, object) : trial;
  // Client-side, the dry run only comes near to the patch that Helm makes for a built-in kind.
  const isExact = isServerSide || !isBuiltIn(object);
  const isCertain = refusal?.reason === 'ImmutableField';
  if (!refusal || !(isCertain || (isExact && refusal.reason === 'HelmFailed' && fields.length > 0))) return undefined;
  const isValid = await context.api.create(object.path, bodyOf(object), { dryRun: true }).then(
    () => true,
    (error: unknown) => {
      if (!isRefusal(error)) throw error;
      // The one that exists has the name, and may have the last of a quota.
      return error.code === 409 || error.message.includes('exceeded quota');
    },
  );
  // A Service's address and ports are taken until it has gone.
  const isCreatable = isValid || (isCertain && isKind(object, '', 'Service'));
  const message = `${[...new Set(fields)].join(', ') || 'a field'} cannot be changed`;
  return isCertain || isCreatable ? { fields: [...new Set(fields)], message, isCreatable } : undefined;
}

/** The recreation with all that it takes, or why there can be none. */
async function plan(context: ReleaseContext, step: Step, recreation: Recreation): Promise<Recreation | string> {
  const { object } = recreation;
  const [live, wanted] = [
    isStatefulSet(object) && (await context.api.find<StatefulSet>(object.path)),
    bodyOf<StatefulSet>(object),
  ];
  const keepsPods = !!live && isDeepStrictEqual(live.spec?.selector, wanted.spec?.selector);
  const keptBecause = await new Guard(context, step).whyNotRecreated(object, keepsPods);
  if (keptBecause) return KEPT_BECAUSE[keptBecause];
  try {
    return { ...recreation, keepsPods, expansions: live ? await expansionsFor(context.cluster, live, wanted) : [] };
  } catch (error) {
    if (!(error instanceof ApiError) || !isRefusal(error)) throw error;
    return `its claims cannot be expanded: ${error.message.split('\n')[0]}`;
  }
}
