/** What a CRD's objects could no longer do or hold after a change. */
import type { KubeObject } from '../../objects/manifest.js';

interface Schema {
  properties?: Record<string, Schema | null> | null;
  additionalProperties?: Schema | boolean | null;
  items?: Schema | null;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

interface Version {
  name: string;
  served?: boolean;
  schema?: { openAPIV3Schema?: Schema | null } | null;
}

type Crd = KubeObject & { spec?: { versions?: Version[] | null } | null };

/** The API server keeps these whatever the schema says. */
const BUILT_IN = ['apiVersion', 'kind', 'metadata'];

export function lossesOf(before: Crd, after: Crd): string[] {
  const served = ({ spec }: Crd): Version[] => (spec?.versions ?? []).filter((each) => each.served);
  return served(before).flatMap(({ name, schema }) => {
    const next = served(after).find((each) => each.name === name);
    if (!next) return `the version ${name}`;
    return lostFields(schema?.openAPIV3Schema ?? {}, next.schema?.openAPIV3Schema ?? {}, '')
      .filter((path) => !BUILT_IN.includes(path.split('.')[0] ?? ''))
      .map((path) => `the field ${path || '*'} of ${name}`);
  });
}

/** The outermost of the fields that the API server would drop from now on. */
function lostFields(before: Schema, after: Schema, path: string): string[] {
  const within = (name: string): string => (path ? `${path}.${name}` : name);
  const compare = (name: string, old: Schema, next: Schema | null | undefined): string[] =>
    next ? lostFields(old, next, within(name)) : [within(name)];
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
