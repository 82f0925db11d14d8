/** Tries an object in a server-side dry run, as Helm would write it. */
import { scopeOf } from '../drift/overlay.js';
import { changesIn, isMergeFault, overlaid, previewOf, type Preview } from '../drift/preview.js';
import { repair, stamped, STAMPS } from '../drift/repair.js';
import { Failure, inStep } from '../failure.js';
import { isRefusal, type ApiError } from '../io/api-error.js';
import type { Survey } from '../objects/change.js';
import { isEdited } from '../objects/fields.js';
import { isUnder, type Operation } from '../objects/json-patch.js';
import { isServed, type Located, type Served } from '../objects/live.js';
import { bodyOf, nameOf, type KubeObject } from '../objects/manifest.js';
import type { Run } from '../run.js';

export interface Trial {
  /** If the object exists, and the write is accepted. */
  preview?: Preview;
  refusal?: Failure;
  /** What has to be put back first, since an edit by hand is in Helm's way. */
  clearing?: Operation[];
}

export async function tryApply(run: Run, object: Served, isServerSide: boolean): Promise<Trial> {
  const { api, request } = run;
  const body = stamped(object, request.release);
  const force = !isServerSide || request.options.forceConflicts !== false;
  const write = { dryRun: true, force, fieldValidation: isServerSide ? 'Strict' : undefined } as const;
  const apply = (): Promise<KubeObject> => api.apply(object.path, JSON.stringify(body), write);
  try {
    const preview = await previewOf(api, object.path, apply);
    if (!preview) await (isServerSide ? apply() : api.create(object.path, body, { dryRun: true }));
    return { preview };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const otherwise = isMergeFault(error) && (await tryWithoutApply(run, object));
    return otherwise ? afterMergeFault(error, otherwise, { isServerSide, force }) : refused(error);
  }
}

/** Helm deletes a hook before it creates it, so one that exists is in no one's way. */
export async function tryHook({ api }: Run, hook: Served): Promise<Trial> {
  try {
    await api.create(hook.path, bodyOf(hook), { dryRun: true });
    return {};
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return error.code === 409 ? {} : refused(error);
  }
}

/** The first of the objects that is refused for a reason which `counts`. */
export async function firstRefusal(
  run: Run,
  objects: Located[],
  isServerSide: boolean,
  counts: (refusal: Failure) => boolean,
): Promise<Failure | undefined> {
  for (const object of objects.filter(isServed)) {
    const { refusal } = await tryApply(run, object, isServerSide);
    if (refusal && counts(refusal)) return new Failure(`${nameOf(object)}: ${refusal.message}`, refusal.reason);
  }
  return undefined;
}

/** Undoes each edit by hand that would make the API server refuse what Helm is about to write. */
export async function makeWay(run: Run, { rendered, live }: Survey, isServerSide: boolean): Promise<void> {
  for (const object of rendered.filter(isServed).filter(({ id }) => live.get(id)?.isEdited)) {
    const { preview, clearing = [] } = await tryApply(run, object, isServerSide);
    if (!preview || clearing.length === 0) continue;
    await repair(run, object.path, preview.live, clearing);
    run.log.info(`Undid an edit of ${nameOf(object)} that was in Helm's way.`);
  }
}

function refused({ message }: ApiError): Trial {
  return { refusal: inStep('apply', new Failure(message)) };
}

/** Undefined if the API server refuses the object that way too. */
async function tryWithoutApply({ api }: Run, object: Served): Promise<Trial | undefined> {
  try {
    const preview = await previewOf(api, object.path, (live) => overlaid(api, object, live));
    if (!preview) await api.create(object.path, bodyOf(object), { dryRun: true });
    return { preview };
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

function afterMergeFault(
  { message, fields }: ApiError,
  { preview }: Trial,
  { isServerSide, force }: { isServerSide: boolean; force: boolean },
): Trial {
  if (preview && fields.length > 0 && isEdited(preview.live.metadata)) {
    if (!force) return { refusal: new Failure(message, 'FieldConflict') };
    // No more than that, since the rest of the change must wait for the chart's hooks.
    const isInTheWay = (each: Operation): boolean => isUnder(each, fields.map(scopeOf)) && !isUnder(each, STAMPS);
    return { preview, clearing: changesIn(preview).filter(isInTheWay) };
  }
  return isServerSide ? { refusal: new Failure(message, 'ServerSideApplyRefused') } : { preview };
}
