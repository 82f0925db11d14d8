/** The places where a manifest names a ConfigMap or a Secret. */
import { GENERATED_KINDS, REFERENCE_FIELDS, type ReferenceField } from '../../../api/references.js';
import type { Path } from '../../../job/validation/field.js';
import type { Manifest } from '../manifests.js';
import { at, textAt } from './kustomization.js';

export const GENERATED_FIELDS = REFERENCE_FIELDS.filter(({ kind }) => GENERATED_KINDS.includes(kind));
export const ADD_COMPONENT = "Add helm-controller's examples/kustomize/references to the kustomization's components";
export const RENAME = 'Give the ConfigMap and the Secret different names';

export interface Use {
  manifest: Manifest;
  field: ReferenceField;
  path: Path;
  name: string;
  /** The same field for the other kind, if it can name both. Kustomize cannot tell the two apart. */
  twin?: ReferenceField;
}

const TWINS = new Map(
  GENERATED_FIELDS.map((field) => [
    field,
    GENERATED_FIELDS.find(
      ({ referrer, path, kind }) =>
        referrer === field.referrer && String(path) === String(field.path) && kind !== field.kind,
    ),
  ]),
);

export function usesIn(manifest: Manifest): Use[] {
  return GENERATED_FIELDS.filter(({ referrer }) => referrer === manifest.kind).flatMap((field) => {
    const twin = TWINS.get(field);
    const follow = (value: unknown, [key = '', ...rest]: string[], path: Path): Use[] => {
      if (rest.length === 0) {
        const name = textAt(value, key);
        const isMeant = !twin || at(value, 'kind') === field.kind;
        return name && isMeant ? [{ manifest, field, path: [...path, key], name, twin }] : [];
      }
      const child = at(value, key);
      return Array.isArray(child)
        ? child.flatMap((item, index) => follow(item, rest, [...path, key, index]))
        : follow(child, rest, [...path, key]);
    };
    return follow(manifest.content, field.path, []);
  });
}
