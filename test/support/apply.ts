/** What `kubectl apply` sends, for the two cases that need no schema: a new object, and a custom resource. */
import { api, patch, Refusal, unlessMissing } from './api.js';
import { kindNamed, pathOf } from './kinds.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const QUERY = '?fieldManager=kubectl-client-side-apply&fieldValidation=Strict';

const isMap = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** The merge patch that sets all of `next`, and removes what only `last` has. */
function mergePatch(last, next) {
  if (!isMap(last) || !isMap(next)) return next;
  const removed = Object.keys(last).map((key) => [key, null]);
  const kept = Object.entries(next).map(([key, value]) => [key, mergePatch(last[key], value)]);
  return Object.fromEntries([...removed, ...kept]);
}

/** Returns what was stored, or `undefined` if it takes kubectl to apply the object or to explain a refusal. */
export async function applyDirectly(namespace: string, json: string) {
  const given = JSON.parse(json);
  const kind = kindNamed(given.kind ?? '');
  if (!kind || kind.apiVersion !== given.apiVersion || !given.metadata?.name) return undefined;
  if ((given.metadata.namespace ?? namespace) !== namespace) return undefined;
  const annotations = { ...given.metadata.annotations, [LAST_APPLIED]: json };
  const object = { ...given, metadata: { ...given.metadata, annotations } };
  const path = pathOf(kind, namespace, given.metadata.name);
  try {
    const live = await api(path).catch(unlessMissing);
    if (!live) return await api(pathOf(kind, namespace) + QUERY, { method: 'POST', body: object });
    if (!kind.apiVersion.startsWith('helm.kubedex.com/')) return undefined;
    return await patch(path + QUERY, mergePatch(JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '{}'), object));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
