import * as z from 'zod';
import { GROUP } from './names.js';
import { rules } from './schema.js';
import { configSpecSchema, MAX_RELEASE_NAME, specSchema } from './spec/spec.js';
import { statusSchema } from './status/status.js';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface Crd {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  spec: {
    group: string;
    scope: string;
    names: { kind: string; plural: string; singular: string; shortNames?: string[] };
    versions: [{ schema: { openAPIV3Schema: JsonSchema } } & Record<string, unknown>];
  };
}

/** Reduces zod's JSON Schema to the structural subset that the API server accepts. */
function structural(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override: ({ jsonSchema: node }) => {
      if (node['x-kubernetes-int-or-string'] || node['x-kubernetes-preserve-unknown-fields']) delete node.anyOf;
      if (node['x-kubernetes-preserve-unknown-fields']) delete node.additionalProperties;
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      delete node.propertyNames;
    },
  });
}

const typeAndName = {
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  metadata: z.object({}).optional(),
};

const helmChartConfig = z
  .object({ ...typeAndName, spec: configSpecSchema.optional() })
  .describe('An overlay for the HelmChart of the same name, for when that one is managed by someone else.');

const helmChart = z
  .object({
    ...typeAndName,
    spec: specSchema,
    // Without a status, kstatus would take a new HelmChart for one that is done.
    status: statusSchema
      .meta({ description: statusSchema.description, default: { observedGeneration: -1 } })
      .optional(),
  })
  .meta(
    rules({
      rule: `size(self.metadata.name) <= ${MAX_RELEASE_NAME} || (has(self.spec.releaseName) && self.spec.releaseName != '')`,
      message: `Helm allows a release name ${MAX_RELEASE_NAME} characters: set spec.releaseName, or shorten metadata.name`,
    }),
  )
  .describe('A Helm release, which the controller installs, upgrades and uninstalls in Jobs.');

const ready = '.status.conditions[?(@.type=="Ready")]';
const columns = [
  { name: 'Chart', type: 'string', jsonPath: '.spec.chart' },
  { name: 'Version', type: 'string', jsonPath: '.status.release.chartVersion' },
  { name: 'Revision', type: 'integer', jsonPath: '.status.release.revision' },
  { name: 'Ready', type: 'string', jsonPath: `${ready}.status` },
  { name: 'Reason', type: 'string', jsonPath: `${ready}.reason` },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Healthy', type: 'string', jsonPath: '.status.conditions[?(@.type=="Healthy")].status' },
  { name: 'Drifted', type: 'string', jsonPath: '.status.conditions[?(@.type=="Drifted")].status' },
  { name: 'Target', type: 'string', jsonPath: '.status.release.namespace', priority: 1 },
  { name: 'Job', type: 'string', jsonPath: '.status.jobName', priority: 1 },
  { name: 'Message', type: 'string', jsonPath: `${ready}.message`, priority: 1 },
];

function crd(kind: string, schema: z.ZodType, version: Record<string, unknown>): Crd {
  const singular = kind.toLowerCase();
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${singular}s.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, singular, plural: `${singular}s` },
      versions: [
        { name: 'v1', served: true, storage: true, ...version, schema: { openAPIV3Schema: structural(schema) } },
      ],
    },
  };
}

export const crds: Crd[] = [
  crd('HelmChart', helmChart, { subresources: { status: {} }, additionalPrinterColumns: columns }),
  crd('HelmChartConfig', helmChartConfig, {}),
];
