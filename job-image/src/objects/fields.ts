/** Who has set which field of an object, by its `managedFields`. All of this is pure. */
import { isDeepStrictEqual } from 'node:util';
import type { FieldSet, ManagedFields, Metadata } from '../io/api.js';
import { stepsOf } from './json-patch.js';
import type { KubeObject } from './manifest.js';

export const HELM = 'helm';
/** Kubernetes' own, whose fields are no leftovers. */
const SYSTEM_MANAGERS =
  /^(kube-controller-manager|kube-scheduler|kube-apiserver|kubelet|k3s|clusterrole-aggregation-controller)$/;

/** Whether a tool other than Helm and Kubernetes has set any of the object's content. */
export function isEdited({ managedFields = [] }: Metadata): boolean {
  const isContent = (step: string): boolean => step !== 'f:metadata' && step !== 'f:status';
  return managedFields.filter(isOutsider).some(({ fieldsV1 = {} }) => Object.keys(fieldsV1).some(isContent));
}

/** Whether a manager is neither a person's kubectl nor Helm. The spec gives the `overridden` ones no say. */
export function isController(manager: string, overridden: string[]): boolean {
  return !/^(kubectl|helm$)/.test(manager) && !overridden.includes(manager);
}

/** The managers of the value at a JSON Pointer, or of the list or map that it is an inseparable part of. */
export function managersOf(object: KubeObject, pointer: string): string[] {
  const holds = (set: FieldSet, value: unknown, [key, ...rest]: string[]): boolean => {
    if (key === undefined) return true;
    const inner = Object.entries(set).find(([step]) => keyOf(step, value) === key)?.[1];
    return !!inner && (Object.keys(inner).length === 0 || holds(inner, (value as Tree)[key], rest));
  };
  const { managedFields = [] } = object.metadata;
  return managedFields
    .filter(({ fieldsV1 = {} }) => holds(fieldsV1, object, stepsOf(pointer)))
    .map((each) => each.manager);
}

/** The object without what these managers, and nobody else, have set. */
export function withoutFieldsOf(managers: string[], object: KubeObject): KubeObject {
  const { managedFields = [] } = object.metadata;
  const named = managedFields.filter((entry) => isNamed(managers, entry));
  const others = managedFields.filter((entry) => !named.includes(entry));
  return without(object, unionOf(named), unionOf(others)) as KubeObject;
}

/** Undefined if none of the managers has an entry. */
export function handedToHelm(entries: ManagedFields[], managers: string[]): ManagedFields[] | undefined {
  const named = entries.filter((entry) => isNamed(managers, entry));
  const helms = entries.filter((entry) => entry.manager === HELM && !entry.subresource);
  const merged = [...helms, ...named];
  if (!merged[0] || named.length === 0) return undefined;
  const entry = { ...merged[0], manager: HELM, operation: 'Apply', subresource: undefined, fieldsV1: unionOf(merged) };
  return [...entries.filter((each) => !merged.includes(each)), entry];
}

/** The managers that hold fields which Helm does not. */
export function leftoverManagers(entries: ManagedFields[]): string[] {
  const ours = unionOf(entries.filter(({ manager }) => manager === HELM));
  const others = entries.filter((entry) => isOutsider(entry) && !contains(ours, entry.fieldsV1 ?? {}));
  return [...new Set(others.map(({ manager }) => manager))];
}

type Tree = Record<string, unknown>;

function isOutsider({ manager, subresource }: ManagedFields): boolean {
  return manager !== HELM && !subresource && !SYSTEM_MANAGERS.test(manager);
}

function isNamed(managers: string[], { manager, subresource }: ManagedFields): boolean {
  return managers.includes(manager) && subresource !== 'status';
}

/** The key or index in `value` that a step stands for: `f:` a field, `k:` an item by its keys, `v:` one by its value. */
function keyOf(step: string, value: unknown): string | undefined {
  const [type, text] = [step.slice(0, 2), step.slice(2)];
  if (type === 'f:') return value instanceof Object && Object.hasOwn(value, text) ? text : undefined;
  if (!Array.isArray(value) || (type !== 'k:' && type !== 'v:')) return undefined;
  const wanted = JSON.parse(text) as Tree;
  const index = value.findIndex((item: Tree) =>
    isDeepStrictEqual(item, type === 'k:' ? { ...item, ...wanted } : wanted),
  );
  return index < 0 ? undefined : String(index);
}

function without(value: unknown, theirs: FieldSet, others: FieldSet): unknown {
  if (!(value instanceof Object)) return value;
  const steps = new Map(
    Object.entries(theirs).map(([step, set]) => [keyOf(step, value), { set, shared: others[step] }]),
  );
  const entries = Object.entries(value).flatMap(([key, inner]): [string, unknown][] => {
    const { set, shared } = steps.get(key) ?? {};
    if (!set) return [[key, inner]];
    const isWhole = '.' in set || Object.keys(set).length === 0;
    return isWhole && !shared ? [] : [[key, without(inner, set, shared ?? {})]];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function unionOf(entries: ManagedFields[]): FieldSet {
  return entries.map(({ fieldsV1 = {} }) => fieldsV1).reduce(union, {});
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const steps = new Set([...Object.keys(a), ...Object.keys(b)]);
  return Object.fromEntries([...steps].map((step) => [step, union(a[step] ?? {}, b[step] ?? {})]));
}

/** "." stands for the parent itself, which holds no value of its own. */
function contains(outer: FieldSet, inner: FieldSet): boolean {
  return Object.entries(inner).every(([step, set]) => step === '.' || (!!outer[step] && contains(outer[step], set)));
}
