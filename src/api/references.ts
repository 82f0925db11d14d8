/** The fields that name another object, as the schema marks them, and Kustomize's configuration for them. */
import * as z from 'zod';
import { GROUP } from './names.js';
import { referents, type ReferentKind } from './spec/referents.js';
import { configSpecSchema, specSchema } from './spec/spec.js';

export interface ReferenceField {
  /** The kind that has the field. */
  referrer: 'HelmChart' | 'HelmChartConfig';
  /** The keys from the top of the manifest, without the indexes of lists. */
  path: string[];
  /** The kind that it names. A field that may name two kinds is listed once for each. */
  kind: ReferentKind;
}

export interface NameReference {
  group?: string;
  version: string;
  kind: ReferentKind;
  fieldSpecs: { group: string; kind: ReferenceField['referrer']; path: string }[];
}

/** The kinds that Kustomize's generators make. */
export const GENERATED_KINDS: readonly ReferentKind[] = ['ConfigMap', 'Secret'];

export const REFERENCE_FIELDS: readonly ReferenceField[] = [
  ...fieldsIn(specSchema, 'HelmChart', ['spec']),
  ...fieldsIn(configSpecSchema, 'HelmChartConfig', ['spec']),
];

function fieldsIn(schema: z.core.$ZodType, referrer: ReferenceField['referrer'], path: string[]): ReferenceField[] {
  const marks = referents.get(schema)?.list;
  if (marks) return marks.map(({ kind, below = [] }) => ({ referrer, path: [...path, ...below], kind }));
  if (schema instanceof z.ZodObject)
    return Object.entries<z.ZodType>(schema.shape).flatMap(([key, field]) => fieldsIn(field, referrer, [...path, key]));
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodArray;
  return isWrapper ? fieldsIn(schema.unwrap(), referrer, path) : [];
}

/**
 * The content of a file that a kustomization lists under `configurations`, so that references follow a hash, a prefix
 * or a suffix. `GENERATED_KINDS` is enough for generators. Each entry has our group, since Flux and k3s also have a
 * kind named HelmChart.
 */
export function nameReferenceConfiguration(
  kinds: readonly ReferentKind[] = [...new Set(REFERENCE_FIELDS.map(({ kind }) => kind))].sort(),
): { nameReference: NameReference[] } {
  return {
    nameReference: kinds.map((kind) => ({
      ...(kind === 'HelmChart' && { group: GROUP }),
      version: 'v1',
      kind,
      fieldSpecs: REFERENCE_FIELDS.filter((field) => field.kind === kind).map(({ referrer, path }) => ({
        group: GROUP,
        kind: referrer,
        path: path.join('/'),
      })),
    })),
  };
}
