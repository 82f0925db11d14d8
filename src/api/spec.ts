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
  waitStrategy: z
    .enum(['watcher', 'legacy'])
    .optional()
    .describe(
      "How Helm 4 judges health. `legacy` is Helm 3's way, which ignores custom resources. Default: `watcher`.",
    ),
  ignore: z
    .boolean()
    .default(false)
    .describe('Run no install or upgrade, and remove nothing. Deleting the HelmChart still follows `deletionPolicy`.'),
  jobImage: z
    .string()
    .max(512)
    .optional()
    .describe("The image that runs Helm; its entrypoint must take Helm's arguments. Default: `JOB_IMAGE`."),
};

const failure = {
  failurePolicy: z
    .enum(['retry', 'rollback', 'abort', 'reinstall'])
    .optional()
    .describe(
      'What follows a failed install or upgrade. `retry` (default) tries again with backoff. `rollback` returns to the ' +
        'last deployed revision and stays there. `abort` leaves the release as it is. `reinstall` UNINSTALLS the ' +
        'release, with its volumes, and installs it afresh.',
    ),
  backOffLimit: z.int().min(0).optional().describe('How many retries before the chart is Stalled. Default: no limit.'),
  maxHistory: z.int().min(0).optional().describe('How many revisions Helm keeps; 0 is all. Default: 10.'),
};

const ownership = {
  takeOwnership: z
    .boolean()
    .optional()
    .describe('Adopt objects that already exist, and a release of this name that holds another chart. Default: false.'),
  overrideManagers: z
    .array(z.string().min(1).max(128))
    .max(32)
    .optional()
    .describe(
      "Field managers, such as `kubectl-client-side-apply`, whose fields in the release's objects are removed unless " +
        'the chart sets them. Needs Helm 4. A change of the list runs an upgrade.',
    ),
  serverSide: z
    .literal([true, false, 'true', 'false', 'auto'])
    .meta({ 'x-kubernetes-preserve-unknown-fields': true })
    .optional()
    .describe(
      'Whether Helm 4 uses server-side apply. `auto` (default) does for a new release, and keeps the method of an old one.',
    ),
  forceConflicts: z
    .boolean()
    .optional()
    .describe('With server-side apply, take back a field that another manager has changed. Default: true.'),
};

export const deletionPolicy = z.enum(['Uninstall', 'Orphan'], 'must be Uninstall or Orphan');

const deletion = {
  deletionPolicy: deletionPolicy
    .optional()
    .describe("What deleting the HelmChart does to the release. Default: the controller's `DEFAULT_DELETION_POLICY`."),
  deletionProtection: z.boolean().optional().describe('Refuse to delete the HelmChart. Default: false.'),
};

export const specSchema = z
  .object({ ...source, ...release, ...values, ...run, ...failure, ...ownership, ...deletion })
  .describe('The release that should exist.');

export type Spec = z.input<typeof specSchema>;
export type DeletionPolicy = z.infer<typeof deletionPolicy>;
