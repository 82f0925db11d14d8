/** Tries an object in a server-side dry run, as Helm would write it. */
import type { RunnerRequest } from '../../../src/api/runner/request.js';
import type { Api } from '../io/api.js';
import { isRefusal, type ApiError } from '../io/api-error.js';
import { Failure, inStep } from '../io/failure.js';
import { isEdited } from './fields.js';
import { differences, isUnder, type Operation } from './json-patch.js';
import { isServed, type Located, type Served } from './live.js';
import { bodyOf, isKind, nameOf, type KubeObject } from './manifest.js';
import { scopeOf } from './overlay.js';
import { stamped, STAMPS } from './ownership.js';
import { changesIn, mayBeMergeFault, overlaid, previewOf, type Preview } from './preview.js';
import { droppedKeys } from './secrets.js';

interface Context {
  api: Api;
  request: RunnerRequest;
}

type Service = KubeObject & { spec?: { clusterIP?: string | null; type?: string } | null };

export interface Trial {
  /** If the object exists, and the write is accepted. */
  preview?: Preview;
  refusal?: Failure;
  /** The fields that the refusal names. */
  fields?: string[];
  /** What has to be put back first, since an edit by hand is in Helm's way. */
  clearing?: Operation[];
}

export async function tryApply(context: Context, object: Served, isServerSide: boolean): Promise<Trial> {
  const { api } = context;
  const { apply, body, force } = dryRunOf(context, object, isServerSide);
  try {
    const preview = await previewOf(api, object.path, apply);
    if (!preview) await (isServerSide ? apply() : api.create(object.path, body, { dryRun: true }));
    return { preview };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const otherwise = mayBeMergeFault(error) && (await tryWithoutApply(context, object, error));
    return otherwise ? afterMergeFault(error, otherwise, { isServerSide, force }) : refused(error);
  }
}

/** Takes one request, for an object that exists. Only `tryApply` can say whether Helm would be refused too, and why. */
export function isApplicable(context: Context, object: Served, isServerSide: boolean): Promise<boolean> {
  const { apply } = dryRunOf(context, object, isServerSide);
  return apply().then(
    () => true,
    () => false,
  );
}

function dryRunOf(
  { api, request }: Context,
  object: Served,
  isServerSide: boolean,
): { apply: () => Promise<KubeObject>; body: object; force: boolean } {
  const body = stamped(object, request.release);
  const force = !isServerSide || request.options.forceConflicts !== false;
  const write = { dryRun: true, force, fieldValidation: isServerSide ? 'Strict' : undefined } as const;
  return { apply: () => api.apply(object.path, JSON.stringify(body), write), body, force };
}

/** Tries taking out what the chart has dropped, which an apply leaves unless an apply has set it. It finds only immutable fields. */
export async function tryRemovals({ api }: Context, before: Located, object: Served): Promise<Trial> {
  const [former, next] = [bodyOf<Service>(before), bodyOf<Service>(object)];
  // The API server takes this one without a word, and leaves the Service headless.
  if (isKind(object, '', 'Service') && former.spec?.clusterIP === 'None' && !next.spec?.clusterIP) {
    const live = await api.find<Service>(object.path);
    const refusal = new Failure('a headless Service cannot be given an address', 'ImmutableField');
    if (live?.spec?.clusterIP === 'None' && next.spec?.type !== 'ExternalName')
      return { refusal, fields: ['spec.clusterIP'] };
  }
  const removed = differences(former, next).filter(
    ({ op, path }) => op === 'remove' && !/^\/metadata|^\/stringData|\/\d+(\/|$)/.test(path),
  );
  const paths = [...removed.map(({ path }) => path), ...droppedKeys(before, object).map((key) => `/data/${key}`)];
  if (paths.length === 0) return {};
  return api
    .patch(
      object.path,
      paths.map((path) => ({ op: 'remove', path })),
      { dryRun: true },
    )
    .then(
      () => ({}),
      (error: unknown) => {
        if (!isRefusal(error)) throw error;
        return error.reason === 'ImmutableField' ? refused(error) : {};
      },
    );
}

/** Helm deletes a hook before it creates it, so one that exists is in no one's way. */
export async function tryHook({ api }: Context, hook: Served): Promise<Trial> {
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
  context: Context,
  objects: Located[],
  isServerSide: boolean,
  counts: (refusal: Failure) => boolean,
): Promise<Failure | undefined> {
  for (const object of objects.filter(isServed)) {
    const { refusal } = await tryApply(context, object, isServerSide);
    if (refusal && counts(refusal)) return new Failure(`${nameOf(object)}: ${refusal.message}`, refusal.reason);
  }
  return undefined;
}

function refused(error: ApiError): Trial {
  return { refusal: inStep('apply', error), fields: error.fields };
}

/** Undefined if the API server refuses the object that way too. */
async function tryWithoutApply({ api }: Context, object: Served, { fields }: ApiError): Promise<Trial | undefined> {
  try {
    const preview = await previewOf(api, object.path, (live) => overlaid(api, object, live));
    if (!preview) await api.create(object.path, bodyOf(object), { dryRun: true });
    // What is live must not cover up a fault of the chart's own, such as a field that it lacks.
    else if (fields.length > 0) await overlaid(api, object, preview.live, fields);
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
