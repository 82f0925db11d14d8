/** Turns `set` and `setString` into assignments with which Helm's flags deliver exactly those values. */
import { valuesFlags } from '../../api/runner/helm-arguments.js';
import type { Assignments } from '../../api/runner/request.js';
import type { Spec } from '../../api/spec/spec.js';
import { SPEC, type Field, type Path } from '../validation/field.js';
import { checkSize, InvalidInput, MAX_NESTING, tooDeep, type Check } from '../validation/invalid.js';

/** Linux allows one argument 128 KiB, and escaping may double a text. */
const MAX_SET_BYTES = 60_000;
/** Helm's own limit on the dots in a path. */
const MAX_PATH_KEYS = 30;
const KEY = String.raw`(?:\\.|[^\\.,=[])+`;
const STEP = String.raw`${KEY}(?:\[\d{1,4}\])*`;
const PATH = new RegExp(String.raw`^${STEP}(?:\.${STEP})*$`, 's');
const TYPED_STRINGS = new Map<unknown, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

interface Entry {
  field: Field;
  path: Path;
  value: unknown;
}

/**
 * JSON carries any text and structure with no escaping of ours. But Helm reads a JSON number as a float, which renders
 * 2000000 as 2e+06, so each whole number is set once more with `--set`, which Helm applies later and reads as an integer.
 */
export function assignmentsOf({ set = {}, setString = {} }: Spec): Assignments {
  const entries = [
    ...entriesOf(SPEC.at('set'), set, typed).flatMap(leavesOf),
    ...entriesOf(SPEC.at('setString'), setString, (text) => text),
  ];
  entries.forEach(checkNoParentIsSet);
  const integers = entries.flatMap((entry, index) =>
    integersIn(entry).filter(({ path }) => !entries.slice(index + 1).some((later) => overlaps(later.path, path))),
  );
  const spelled = ({ path, value }: Omit<Entry, 'field'>): [string, unknown] => [spell(path), value];
  const assignments = { json: entries.map(spelled), integers: integers.map(spelled) };
  const flags = valuesFlags({ values: [], set: assignments });
  checkSize(
    SPEC.at('set').called('spec.set and spec.setString, as flags'),
    Buffer.byteLength(flags.join(' ')),
    MAX_SET_BYTES,
  );
  return assignments;
}

/** Each key by itself, and then all together. */
export function assignmentChecks(spec: Spec): Check[] {
  const alone = (name: 'set' | 'setString'): Check[] =>
    Object.entries(spec[name] ?? {}).map(
      ([key, value]) =>
        () =>
          assignmentsOf({ [name]: { [key]: value } }),
    );
  return [...alone('set'), ...alone('setString'), () => assignmentsOf(spec)];
}

/** The path as Helm's flags take it. Throws InvalidInput if it is none. */
export function helmPath(field: Field, text: string): string {
  return spell(parsePath(field, text));
}

function typed(value: unknown): unknown {
  return TYPED_STRINGS.has(value) ? TYPED_STRINGS.get(value) : value;
}

/** Sorted, so that `a` is set before `a.b`. */
function entriesOf(field: Field, values: Record<string, unknown>, read: (value: unknown) => unknown): Entry[] {
  checkSize(field, Buffer.byteLength(JSON.stringify(values)), MAX_SET_BYTES);
  return Object.keys(values)
    .sort()
    .map((key) => {
      const name = field.at(key);
      return { field: name, path: parsePath(name, key), value: read(values[key]) };
    });
}

export function parsePath(field: Field, key: string): Path {
  if (!PATH.test(key) || key.includes('\0')) {
    const help = String.raw`write it like hosts[0].name, with \ before any . , = [ or \ that is part of a key`;
    throw new InvalidInput('InvalidSpec', field, `not a Helm path: ${help}`);
  }
  return [...key.matchAll(new RegExp(String.raw`\[(\d+)\]|${KEY}`, 'gs'))].map(([text, index]) =>
    index === undefined ? text.replace(/\\(.)/gs, '$1') : Number(index),
  );
}

export function spell(path: Path): string {
  // Helm 4 would take a flag that starts with a brace, even after white space, for a whole JSON object.
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[{]/g, '\\$&')}`));
  return steps.join('').slice(1);
}

/** A map that is set whole would discard what the values files put beside its keys. */
function leavesOf(entry: Entry): Entry[] {
  const { field, path, value } = entry;
  const isMap = typeof value === 'object' && value !== null && !Array.isArray(value);
  const children = isMap
    ? Object.entries(value).map(([key, child]): Entry => ({ field, path: [...path, key], value: child }))
    : [];
  return children.length > 0 && children.every((child) => isAddressable(child.path))
    ? children.flatMap(leavesOf)
    : [entry];
}

function checkNoParentIsSet({ field, path }: Entry, index: number, entries: Entry[]): void {
  const parent = entries.findLast(
    (other, at) => at < index && other.path.length < path.length && overlaps(other.path, path),
  );
  if (parent && (typeof parent.value !== 'object' || parent.value === null)) {
    throw new InvalidInput(
      'InvalidValues',
      field,
      `cannot be set inside ${String(parent.field)}, which is not a map or a list`,
    );
  }
}

function integersIn({ field, path, value }: Entry): Entry[] {
  if (path.length > MAX_NESTING) throw tooDeep(field);
  if (typeof value === 'object' && value !== null) {
    const children: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    return children.flatMap(([step, child]) => integersIn({ field, path: [...path, step], value: child }));
  }
  if (!Number.isInteger(value)) return [];
  if (!Number.isSafeInteger(value)) {
    throw new InvalidInput('InvalidValues', field, 'a number this large loses digits: put it in quotes');
  }
  return isAddressable(path) ? [{ field, path, value }] : [];
}

/** Whether a Helm path can reach it. If not, a map is set whole and a number stays a float, as in a values file. */
function isAddressable(path: Path): boolean {
  const keys = path.filter((step) => typeof step === 'string');
  return keys.length <= MAX_PATH_KEYS && keys.every((key) => key !== '' && !key.includes('\0'));
}

function overlaps(a: Path, b: Path): boolean {
  return a.every((step, index) => index >= b.length || step === b[index]);
}
