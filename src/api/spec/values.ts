/** The fields that give a chart its values, lowest first. */
import * as z from 'zod';
import { freeForm } from '../schema.js';
import { configMapOrSecretName, secretName } from './referents.js';

const dataKey = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/);
const MAX_REFERENCES = 32;

export const values = {
  valuesFiles: z
    .array(z.string().max(1024))
    .max(MAX_REFERENCES)
    .optional()
    .describe(
      "Paths of values files from the chart's folder, lowest first, below all other values. In Git, they may be anywhere in the repository.",
    ),
  valuesContent: z.string().optional().describe('Values as YAML text. Helm reads it unchanged, as a values file.'),
  values: freeForm
    .optional()
    .describe("Values as an object, above `valuesContent`. A `null` removes the chart's default."),
  valuesTemplate: freeForm
    .optional()
    .describe("Values whose strings are Handlebars templates over the cluster's variables, above `values`."),
  valuesFrom: z
    .array(
      z.object({
        kind: z.enum(['ConfigMap', 'Secret']).describe('What holds the file.'),
        name: configMapOrSecretName,
        key: dataKey.optional().describe('The entry. Default: `values.yaml`.'),
        optional: z
          .boolean()
          .optional()
          .describe('Go on without it if the object or the entry is missing. Default: false.'),
        base: z
          .boolean()
          .optional()
          .describe('Put it below `valuesContent` and `values`, as Flux does. Default: false.'),
        targetPath: z
          .string()
          .max(1024)
          .optional()
          .describe('A Helm path. The entry is set there as one string, byte for byte, above all other values.'),
      }),
    )
    .max(MAX_REFERENCES)
    .optional()
    .describe('Values files, lowest first, above `valuesTemplate`.'),
  valuesSecrets: z
    .array(
      z.object({
        name: secretName,
        keys: z
          .array(dataKey)
          .max(MAX_REFERENCES)
          .optional()
          .describe('The entries, lowest first. Default: `values.yaml`.'),
        ignoreUpdates: z
          .boolean()
          .optional()
          .describe('A change of the Secret causes no upgrade, and it may be missing. Default: false.'),
      }),
    )
    .max(MAX_REFERENCES)
    .optional()
    .describe('Values files in Secrets, lowest first, above `valuesFrom`.'),
  decryption: z
    .object({ secretName: secretName.describe('A Secret whose entries hold age keys.') })
    .optional()
    .describe('Decrypts, inside the Job, each values file that SOPS has encrypted.'),
  set: freeForm
    .optional()
    .describe(
      'Values by Helm path, such as `hosts[0].name`, above all values files. Numbers, booleans, lists and maps keep ' +
        'their types, and the strings `true`, `false` and `null` are typed. Any other string arrives byte for byte.',
    ),
  setString: z
    .record(z.string(), z.string())
    .optional()
    .describe('Like `set` and above it, but every value is a string and arrives byte for byte.'),
};
