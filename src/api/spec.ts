import { z } from 'zod';
import { DURATION } from './duration.js';
import { dnsLabel, dnsName, freeForm, rules } from './schema.js';

export const MAX_RELEASE_NAME = 53;

const source = {
  chart: z
    .string()
    .max(2048)
    .meta(rules({ rule: "!self.trim().startsWith('-')", message: 'must not start with "-"' }))
    .describe('The chart: a name in `repo`, `stable/NAME`, an `oci://` reference or the URL of an archive.'),
  repo: z.string().max(2048).optional().describe('The URL of the chart repository, or `stable`.'),
  version: z
    .string()
    .max(256)
    .optional()
    .describe(
      'The chart version or a range, in quotes. Without it, the newest. The version that a range first resolves to ' +
        'stays until `chart`, `repo`, `version` or the `helm.kubedex.com/run` annotation changes.',
    ),
};

const release = {
  targetNamespace: dnsLabel
    .optional()
    .describe("The namespace of the release. Default: the HelmChart's own. Fixed once deployed."),
  releaseName: dnsName
    .max(MAX_RELEASE_NAME)
    .optional()
    .describe("The name of the release. Default: the HelmChart's name. Fixed once deployed."),
  createNamespace: z.boolean().optional().describe('Create `targetNamespace` if it is missing. Default: true.'),
};

const values = {
  valuesContent: z.string().optional().describe('Values as YAML text. Helm reads it unchanged, as a values file.'),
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

const run = {
  timeout: z
    .union([z.int(), z.string()])
    .meta({ 'x-kubernetes-int-or-string': true, pattern: DURATION.source, maxLength: 32, minimum: 1 })
    .optional()
    .describe(
      'How long Helm waits for each step: whole seconds or a duration such as `10m`, at most 24h. ' +
        "Default: the controller's `HELM_TIMEOUT`.",
    ),
  wait: z.boolean().optional().describe('Become Ready only once the workloads are healthy. Default: true.'),
  ignore: z
    .boolean()
    .default(false)
    .describe('Run no install or upgrade, and remove nothing. Deleting the HelmChart still uninstalls.'),
  jobImage: z
    .string()
    .max(512)
    .optional()
    .describe("The image that runs Helm; its entrypoint must take Helm's arguments. Default: `JOB_IMAGE`."),
};

export const specSchema = z
  .object({ ...source, ...release, ...values, ...run })
  .describe('The release that should exist.');

export type Spec = z.input<typeof specSchema>;
