/** What a write would make of an object. The API server answers that in a dry run, with its defaults and units. */
import { isRefusal, type ApiError } from '../io/api-error.js';
import type { Api } from '../io/api.js';
import { differences, type Operation } from './json-patch.js';
import type { Served } from './live.js';
import { bodyOf, type KubeObject } from './manifest.js';
import { holderOf, overlay } from './overlay.js';

const MAX_TRIES = 5;
/** The API server counts the changes of a DaemonSet's template there, also in a dry run. */
const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

export interface Preview {
  live: KubeObject;
  wanted: KubeObject;
}

type DryRun = (live: KubeObject) => Promise<KubeObject>;

/** Undefined if the object is missing. */
export async function previewOf(
  api: Api,
  path: string,
  dryRun: DryRun,
  tries = MAX_TRIES,
): Promise<Preview | undefined> {
  const live = await api.find<KubeObject>(path);
  if (!live) return undefined;
  const wanted = await dryRun(live);
  // If someone wrote it between the two requests, that change would look like ours.
  const isStale = wanted.metadata.resourceVersion !== live.metadata.resourceVersion;
  return isStale && tries > 1 ? previewOf(api, path, dryRun, tries - 1) : { live, wanted };
}

export function changesIn({ live, wanted }: Preview): Operation[] {
  return differences(contentOf(live), contentOf(wanted));
}

/** Without what the API server and other controllers keep about the object. */
export function contentOf(object: KubeObject): KubeObject {
  const { name, namespace, labels, annotations: all } = object.metadata;
  const annotations = all && { ...all, [TEMPLATE_GENERATION]: undefined };
  const content = { ...object, metadata: { name, namespace, labels, annotations }, status: undefined };
  return JSON.parse(JSON.stringify(content)) as KubeObject;
}

/** Whether an apply may have been refused for the way that it merges. Only another kind of write can tell. */
export function mayBeMergeFault(error: unknown): error is ApiError {
  return isRefusal(error) && error.reason === 'HelmFailed';
}

/** A dry run of putting the chart's fields back, for an object that cannot be applied. Around the `disputed` fields, only the chart counts. */
export async function overlaid(
  api: Api,
  object: Served,
  live: KubeObject,
  disputed: string[] = [],
): Promise<KubeObject> {
  const chart = { ...bodyOf(object), metadata: { ...object.metadata, namespace: undefined } };
  const tryWith = (whole: string[]): Promise<KubeObject> =>
    patched(api, object.path, { live, wanted: overlay(live, chart, whole) as KubeObject });
  return tryWith(disputed.map(holderOf)).catch((error: unknown) => {
    if (!isRefusal(error) || error.fields.length === 0) throw error;
    return tryWith([...disputed, ...error.fields].map(holderOf));
  });
}

/** The object as the API server would store it, if it were patched to be as `wanted`. */
export function patched(api: Api, path: string, preview: Preview): Promise<KubeObject> {
  return api.patch<KubeObject>(path, changesIn(preview), { dryRun: true });
}
