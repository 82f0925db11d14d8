/** Marks the fields of the schema that name another object. The marks are no part of the CRDs. */
import * as z from 'zod';
import { objectName } from '../schema.js';

export type ReferentKind = 'ConfigMap' | 'Secret' | 'ServiceAccount' | 'HelmChart';

export interface Referent {
  kind: ReferentKind;
  /** In a free-form field, the keys that lead to the name. */
  below?: string[];
}

export const referents = z.registry<{ list: Referent[] }>();

/** Returns a marked copy of the schema. */
export function refersTo<Schema extends z.ZodType>(schema: Schema, ...list: Referent[]): Schema {
  const copy = schema.clone();
  referents.add(copy, { list });
  return copy;
}

export const secretName = refersTo(objectName, { kind: 'Secret' });
export const configMapName = refersTo(objectName, { kind: 'ConfigMap' });
/** The `kind` beside this field says which of the two it names. */
export const configMapOrSecretName = refersTo(objectName, { kind: 'ConfigMap' }, { kind: 'Secret' });
