/** The JSON Schema of a manifest, for editors, for kubeconform and for the plugin. */
import type { Crd, JsonSchema } from './crd.js';

const strings = (description: string): JsonSchema =>
  ({
    description,
    type: ['object', 'null'],
    additionalProperties: { type: ['string', 'null'] },
  }) as unknown as JsonSchema;

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';

/** A CRD says nothing of this, since the API server has rules of its own for it. */
const METADATA: JsonSchema = {
  description: "The object's name, namespace, labels and annotations.",
  type: 'object',
  required: ['name'],
  properties: {
    name: { description: 'Its name.', type: 'string', maxLength: 253, pattern: `^${LABEL}(\\.${LABEL})*$` },
    namespace: nullable({ description: 'Its namespace.', type: 'string', maxLength: 63, pattern: `^(${LABEL})?$` }),
    labels: strings('Its labels.'),
    annotations: strings('Its annotations.'),
  },
};

export function manifestSchemaOf({ spec: { group, names, versions } }: Crd): JsonSchema {
  const { properties, required = [], ...root } = versions[0].schema.openAPIV3Schema;
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: names.kind,
    ...root,
    required: ['apiVersion', 'kind', 'metadata', ...required],
    additionalProperties: false,
    properties: {
      apiVersion: { description: 'The API version.', enum: [`${group}/v1`] },
      kind: { description: 'The kind.', enum: [names.kind] },
      metadata: METADATA,
      spec: strict(properties?.spec as JsonSchema, required.includes('spec')),
      status: { description: 'What the controller reports. The API server ignores it in a manifest.' },
    },
  };
}

/** Like `kubectl apply`, it refuses a field that it does not know, and takes `null` for one that is left out. */
function strict(node: JsonSchema, isRequired: boolean): JsonSchema {
  const { properties, additionalProperties, items, required = [] } = node;
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    strict(field as JsonSchema, required.includes(name)),
  ]);
  const schema = {
    ...node,
    ...(node['x-kubernetes-int-or-string'] === true && { type: ['integer', 'string'] }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: strict(additionalProperties, false) }),
    ...(properties && { properties: Object.fromEntries(fields) as object, additionalProperties: false }),
    ...(items && { items: strict(items as JsonSchema, true) }),
  } as JsonSchema;
  return isRequired ? schema : nullable(schema);
}

function nullable(node: JsonSchema): JsonSchema {
  return {
    ...node,
    ...(node.type && { type: [node.type, 'null'].flat() }),
    ...(node.enum && { enum: [...node.enum, null] }),
  } as JsonSchema;
}
