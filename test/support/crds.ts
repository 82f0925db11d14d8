/** The project's CRDs, as the tree of any commit has them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { parse } from 'yaml';
import { kubectl } from './command.js';
import { fieldsOf, type Schema } from './schema-fields.js';
import { eventually } from './wait.js';

export const KINDS = ['HelmChart', 'HelmChartConfig'];

/** From deploy/ and not from crds/, which lacks an annotation that the local cluster's CRDs have. */
function crdsIn(tree: string) {
  const documents = readFileSync(join(tree, 'deploy/helm-controller.yaml'), 'utf8').split(/^---$/m);
  return documents.filter((document) => /^kind: CustomResourceDefinition$/m.test(document));
}

/** The schemas of `spec` and, if the kind has one, of `status`. */
export function schemaIn(tree: string, kind: string): { spec: Schema; status?: Schema } {
  const crd = crdsIn(tree)
    .map((document) => parse(document))
    .find(({ spec }) => spec.names.kind === kind);
  return crd.spec.versions[0].schema.openAPIV3Schema.properties;
}

export const fieldsOfKind = ({ spec, status = {} }: ReturnType<typeof schemaIn>) =>
  fieldsOf({ properties: { spec, status } });

/** Replaces the cluster's CRDs. Only for disruptive tests. */
export async function applyCrds(tree: string) {
  await kubectl(['apply', '--filename=-'], { input: crdsIn(tree).join('---') });
  await crdsArePublished(tree);
}

/** Waits until the API server publishes exactly the fields that the tree's CRDs have. */
export async function crdsArePublished(tree: string) {
  await eventually(async () => {
    const { schemas } = JSON.parse(await kubectl(['get', '--raw=/openapi/v3/apis/helm.kubedex.com/v1'])).components;
    for (const kind of KINDS) {
      expect(fieldsOfKind(schemas[`com.kubedex.helm.v1.${kind}`].properties)).toEqual(
        fieldsOfKind(schemaIn(tree, kind)),
      );
    }
  });
}
