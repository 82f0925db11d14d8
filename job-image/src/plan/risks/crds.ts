/** What a CRD's objects could no longer do or hold after a change. */
import { isContainer } from '../../objects/json-patch.js';
import type { KubeObject } from '../../objects/manifest.js';

interface Schema {
  type?: string;
  properties?: Record<string, Schema | null> | null;
  additionalProperties?: Schema | boolean | null;
  items?: Schema | null;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
}

interface Version {
  name: string;
  served?: boolean;
  schema?: { openAPIV3Schema?: Schema | null } | null;
}

export type Crd = KubeObject & {
  spec?: { group?: string; names?: { plural?: string }; versions?: Version[] | null } | null;
};

/** The API server keeps these whatever the schema says. */
const BUILT_IN = ['apiVersion', 'kind', 'metadata'];

export function servedIn({ spec }: Crd): Version[] {
  return (spec?.versions ?? []).filter((each) => each.served);
}

/** The fields of an object that this version would drop or refuse. Its controller writes the status anew, so that is no loss. */
export function prunedFrom(object: KubeObject, { schema }: Version): string[] {
  return pruned({ ...object, status: undefined }, schema?.openAPIV3Schema ?? {}, '');
}

function pruned(value: unknown, schema: Schema, path: string): string[] {
  if (value !== null && !fits(typeOf(value), schema)) return [path];
  if (Array.isArray(value)) return value.flatMap((item) => pruned(item, schema.items ?? ANYTHING, `${path}[]`));
  const isResource = !path || schema['x-kubernetes-embedded-resource'];
  return Object.entries(isContainer(value) ? value : {}).flatMap(([name, inner]) => {
    if (inner === undefined || (isResource && BUILT_IN.includes(name))) return [];
    const [known, within] = [schema.properties?.[name] ?? otherFields(schema), path ? `${path}.${name}` : name];
    return known ? pruned(inner, known, within) : within;
  });
}

function typeOf(value: unknown): string {
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function fits(type: string | undefined, schema: Schema): boolean {
  return !type || !schema.type || type === schema.type || (type === 'integer' && schema.type === 'number');
}

export function lossesOf(before: Crd, after: Crd): string[] {
  return servedIn(before).flatMap(({ name, schema }) => {
    const next = servedIn(after).find((each) => each.name === name);
    if (!next) return `the version ${name}`;
    return lostFields(schema?.openAPIV3Schema ?? {}, next.schema?.openAPIV3Schema ?? {}, '')
      .filter((path) => !BUILT_IN.includes(path.split('.')[0] ?? ''))
      .map((path) => `the field ${path || '*'} of ${name}`);
  });
}

/** The outermost of the fields that the API server would drop from now on, or that have another type. */
function lostFields(before: Schema, after: Schema, path: string): string[] {
  const within = (name: string): string => (path ? `${path}.${name}` : name);
  const compare = (name: string, old: Schema, next: Schema | null | undefined): string[] =>
    next && fits(old.type, next) ? lostFields(old, next, within(name)) : [within(name)];
  const [anyBefore, anyAfter] = [before, after].map(otherFields);
  return [
    ...Object.entries(before.properties ?? {}).flatMap(([name, old]) =>
      compare(name, old ?? {}, after.properties?.[name] ?? anyAfter),
    ),
    ...(anyBefore && anyBefore !== ANYTHING ? compare('*', anyBefore, anyAfter) : []),
    ...(anyBefore === ANYTHING && !anyAfter && !after.items ? [within('*')] : []),
    ...(before.items && after.items ? lostFields(before.items, after.items, `${path}[]`) : []),
  ];
}

const ANYTHING: Schema = { 'x-kubernetes-preserve-unknown-fields': true };

/** The schema of the fields that this one does not name, if it keeps those. */
function otherFields(schema: Schema): Schema | undefined {
  const { additionalProperties } = schema;
  if (additionalProperties === true || schema['x-kubernetes-preserve-unknown-fields']) return ANYTHING;
  return additionalProperties || undefined;
}
