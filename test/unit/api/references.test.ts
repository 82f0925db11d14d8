import { expect, test } from '@jest/globals';
import { crds, type JsonSchema } from '../../../src/api/crd.js';
import { GENERATED_KINDS, nameReferenceConfiguration, REFERENCE_FIELDS } from '../../../src/api/references.js';

/** The fields that look as if they named an object, and name none that Kustomize could rename. */
const NO_REFERENCES = [
  'spec.releaseName',
  'spec.job.env.name',
  'spec.job.priorityClassName',
  'spec.driftIgnore.name',
  'spec.postRenderers.kustomize.images.name',
  'spec.postRenderers.kustomize.images.newName',
  'spec.postRenderers.kustomize.patches.target.name',
];

/** The texts and free-form fields whose key or description suggests the name of an object. */
function suspectsIn({ properties, items, type, description = '' }: JsonSchema, path: string): string[] {
  if (items) return suspectsIn({ description, ...(items as JsonSchema) }, path);
  if (properties)
    return Object.entries(properties).flatMap(([key, field]) => suspectsIn(field as JsonSchema, `${path}.${key}`));
  const isSuspect = /(name|secret|configmap|From)s?$/i.test(path) || /Secret|ConfigMap/.test(description);
  return isSuspect && (type === 'string' || type === 'object') ? [path] : [];
}

test.each(crds.map(({ spec }) => [spec.names.kind, spec.versions[0].schema.openAPIV3Schema] as const))(
  'every field of a %s that names an object is marked as a reference',
  (kind, schema) => {
    const suspects = suspectsIn(schema.properties?.spec as JsonSchema, 'spec');
    const marked = REFERENCE_FIELDS.filter(({ referrer }) => referrer === kind).map(({ path }) => path.join('.'));
    const isMarked = (path: string): boolean =>
      marked.some((each) => each === path || each.startsWith(`${path}.`) || `${each}.name` === path);
    expect(suspects).toContain('spec.valuesSecrets.name');
    expect(suspects.filter((path) => !isMarked(path) && !NO_REFERENCES.includes(path))).toEqual([]);
  },
);

test('the configuration can be narrowed to what generators make', () => {
  const { nameReference } = nameReferenceConfiguration(GENERATED_KINDS);
  expect(nameReference.map(({ kind }) => kind)).toEqual(['ConfigMap', 'Secret']);
});
