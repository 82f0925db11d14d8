/** The live values that an upgrade leaves alone, although applying the manifest would reset them. */
import type { RunnerOptions } from '../../../src/api/runner/request.js';
import type { Api } from '../io/api.js';
import { unless } from '../io/api-error.js';
import { isController, managersOf } from './fields.js';
import { ignoredPaths } from './ignored.js';
import { isContainer, isUnder, own, stepsOf, type Operation } from './json-patch.js';
import type { Live, Located } from './live.js';
import { bodyOf, isBuiltIn, isCrd, isWorkload, type KubeObject } from './manifest.js';
import { isEmpty } from './overlay.js';
import { changesIn, type Preview } from './preview.js';
import { isSecret, type Secret } from './secrets.js';

const REPLICAS = '/spec/replicas';

interface Context {
  api: Api;
  request: { options: RunnerOptions };
}

/** A HorizontalPodAutoscaler, or anything else that names its target in the same way, as KEDA's objects do. */
type Autoscaler = KubeObject & { spec?: { scaleTargetRef?: { kind?: string; name?: string } | null } | null };

/** False for most objects, which then need no dry run. */
export function mayKeepFields({ request }: Context, object: Located, live: Live): boolean {
  const isScalable = isWorkload(object) ? object.kind !== 'DaemonSet' : !isBuiltIn(object);
  const leavesSizeOpen = (): boolean => isScalable && valueAt(bodyOf(object), {}, stepsOf(REPLICAS)) == null;
  const isEdited = live.get(object.id)?.isEdited;
  return live.has(object.id) && (isEdited || keptOnUpgrade(request.options, object).length > 0 || leavesSizeOpen());
}

/** The JSON Pointers of those values. `rendered` has the other objects of the manifest. */
export async function keptPaths(
  context: Context,
  object: Located,
  rendered: Located[],
  preview: Preview,
): Promise<string[]> {
  const { options } = context.request;
  const { live } = preview;
  const changes = changesIn(preview);
  const charted = changes.length > 0 ? withStringDataAsData(bodyOf(object)) : {};
  const inChart = (path: string): unknown => valueAt(charted, live, stepsOf(path));
  const isDropped = (path: string): boolean => inChart(path) == null && changes.some((each) => isUnder(each, [path]));
  const filledIn = changes.filter(
    (each) => isFilledIn(live, each, options.overrideManagers) && inChart(each.path) !== undefined,
  );
  const keepsSize = isDropped(REPLICAS) && (await isAutoscaled(context.api, object, rendered));
  return [
    ...filledIn.map(({ path }) => path),
    ...keptOnUpgrade(options, object).filter(isDropped),
    ...(keepsSize ? [REPLICAS] : []),
  ];
}

/** Whether the change would empty what a controller has put there, such as a certificate or a webhook's `caBundle`. */
export function isFilledIn(live: KubeObject, { path, value }: Operation, overridden: string[] = []): boolean {
  return isEmpty(value) && managersOf(live, path).some((manager) => isController(manager, overridden));
}

/** An object or a patch of one, with the live value at each of the paths. It is pure. */
export function withKeptValues<T>(body: T, live: KubeObject, paths: string[]): T {
  const kept = paths.reduce<unknown>((result, path) => withValue(result, live, stepsOf(path)), body) as T & Secret;
  if (!isSecret(live) || !kept.stringData) return kept;
  // An entry there would win over the one in `data`.
  const entries = Object.entries(kept.stringData);
  return { ...kept, stringData: Object.fromEntries(entries.filter(([key]) => !paths.includes(`/data/${key}`))) };
}

function keptOnUpgrade({ driftIgnore = [] }: RunnerOptions, object: KubeObject): string[] {
  return ignoredPaths(
    driftIgnore.filter(({ keepOnUpgrade }) => keepOnUpgrade),
    object,
  );
}

async function isAutoscaled(api: Api, object: Located, rendered: Located[]): Promise<boolean> {
  const scales = ({ spec }: Autoscaler): boolean =>
    spec?.scaleTargetRef?.name === object.metadata.name && (spec.scaleTargetRef.kind ?? 'Deployment') === object.kind;
  const near = rendered.filter(
    (each) => each.namespace === object.namespace && !isCrd(each) && each.yaml.includes('scaleTargetRef'),
  );
  if (near.some((each) => scales(bodyOf(each)))) return true;
  const path = `/apis/autoscaling/v2/namespaces/${object.namespace}/horizontalpodautoscalers`;
  const { items = [] } = (await api.get<{ items: Autoscaler[] }>(path).catch(unless(403, 404))) ?? {};
  return items.some(scales);
}

function withStringDataAsData(body: Secret): KubeObject {
  return isSecret(body) ? ({ ...body, data: { ...body.data, ...body.stringData } } as Secret) : body;
}

/** The key in `container` of what a step leads to in the live object. A list's item goes by its name, if it has one. */
function keyIn(container: object, live: unknown, step: string): string {
  const nameOf = (item: unknown): unknown => (isContainer(item) ? item.name : undefined);
  const name = Array.isArray(live) ? nameOf(live[Number(step)]) : undefined;
  return name && Array.isArray(container) ? String(container.findIndex((item) => nameOf(item) === name)) : step;
}

function valueAt(value: unknown, live: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return value;
  if (!isContainer(value)) return undefined;
  return valueAt(own(value, keyIn(value, live, step)), isContainer(live) ? own(live, step) : undefined, rest);
}

function withValue(value: unknown, live: unknown, [step, ...rest]: string[]): unknown {
  if (step === undefined) return live;
  if (!isContainer(live) || own(live, step) === undefined) return value;
  if (!Array.isArray(live)) {
    const map = isContainer(value) ? value : {};
    return { ...map, [step]: withValue(own(map, step), own(live, step), rest) };
  }
  if (!Array.isArray(value)) return value;
  const key = keyIn(value, live, step);
  return value.map((item: unknown, index) =>
    String(index) === key ? withValue(item, live[Number(step)], rest) : item,
  );
}
