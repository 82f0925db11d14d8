import { z } from 'zod';
import { DURATION } from './duration.js';
import { podFields } from './job-spec.js';
import { dnsLabel, dnsName, freeForm, rules } from './schema.js';

export const MAX_RELEASE_NAME = 53;

const objectName = dnsName.min(1).describe("Its name, in the HelmChart's namespace.");
const reference = z.object({ name: objectName });
const dataKey = z
  .string()
  .max(253)
  .regex(/^[-._a-zA-Z0-9]+$/);
const MAX_REFERENCES = 32;

const source = {
  chart: z
    .string()
    .max(2048)
    .meta(rules({ rule: "!self.trim().startsWith('-')", message: 'must not start with "-"' }))
    .optional()
    .describe('The chart: a name in `repo`, `stable/NAME`, an `oci://` reference or the URL of an archive.'),
  repo: z
    .string()
    .max(2048)
    .optional()
    .describe('The URL of the repository (`https://`, `oci://`, `s3://`, ...), or `stable`.'),
  chartContent: z
    .string()
    .optional()
    .describe('A chart archive (.tgz) in base64. It takes the place of `chart`, `repo` and `version`.'),
  version: z
    .string()
    .max(256)
    .optional()
    .describe(
      'The chart version or a range, in quotes. Without it, the newest. The version that a range first resolves to ' +
        'stays until `chart`, `repo`, `version` or the `helm.kubedex.com/run` annotation changes.',
    ),
};

const access = {
  authSecret: reference
    .optional()
    .describe(
      'A Secret with `username` and `password`, or `tls.crt` and `tls.key`, or for S3 `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.',
    ),
  authPassCredentials: z
    .boolean()
    .optional()
    .describe('Also send the credentials to other hosts that the index names. Default: false.'),
  dockerRegistrySecret: reference.optional().describe('A Secret with `.dockerconfigjson`, for an OCI registry.'),
  repoCA: z.string().optional().describe('The certificates, in PEM, that the source must be signed by.'),
  repoCAConfigMap: reference.optional().describe('A ConfigMap whose entries are more such certificates.'),
  insecureSkipTLSVerify: z.boolean().optional().describe('Accept any certificate from the source. Default: false.'),
  plainHTTP: z.boolean().optional().describe('Speak HTTP to an OCI registry. Default: false.'),
  s3: z
    .object({
      endpoint: z
        .string()
        .max(2048)
        .regex(/^https?:\/\/[^@\s]+$/)
        .optional()
        .describe('The URL of an S3 service other than AWS.'),
      region: z
        .string()
        .max(64)
        .regex(/^[\w-]+$/)
        .optional()
        .describe("The bucket's region. Default: the SDK's, or else us-east-1."),
    })
    .optional()
    .describe('Where an `s3://` source is.'),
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
  values: freeForm.optional().describe('Values as an object, above `valuesContent`.'),
  valuesTemplate: freeForm
    .optional()
    .describe("Values whose strings are Handlebars templates over the cluster's variables, above `values`."),
  valuesFrom: z
    .array(
      z.object({
        kind: z.enum(['ConfigMap', 'Secret']).describe('What holds the file.'),
        name: objectName,
        key: dataKey.optional().describe('The entry. Default: `values.yaml`.'),
        optional: z
          .boolean()
          .optional()
          .describe('Go on without it if the object or the entry is missing. Default: false.'),
      }),
    )
    .max(MAX_REFERENCES)
    .optional()
    .describe('Values files, lowest first, above `valuesTemplate`.'),
  valuesSecrets: z
    .array(
      z.object({
        name: objectName,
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
    .object({ secretName: objectName.describe('A Secret whose entries hold age keys.') })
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
  ignoreWhen: z
    .string()
    .max(4096)
    .optional()
    .describe('A template that gives true or false, such as `{{ne cluster.env "prod"}}`. True acts like `ignore`.'),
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
  .object({ ...source, ...access, ...release, ...values, ...run, ...failure, ...ownership, ...deletion, ...podFields })
  .meta(
    rules(
      {
        rule: 'has(self.chart) || has(self.chartContent)',
        message: 'spec.chart or spec.chartContent is required',
      },
      {
        rule: "(has(self.driver) ? self.driver : 'secret') == (has(oldSelf.driver) ? oldSelf.driver : 'secret')",
        message: 'spec.driver cannot be changed: Helm would no longer find the release',
      },
    ),
  )
  .describe('The release that should exist.');

export const configSpecSchema = z
  .object({
    valuesContent: values.valuesContent,
    values: values.values,
    valuesSecrets: values.valuesSecrets.describe('Values files in Secrets, lowest first, above `values`.'),
    failurePolicy: failure.failurePolicy.describe("Replaces the HelmChart's."),
    serverSide: ownership.serverSide.describe("Replaces the HelmChart's."),
    forceConflicts: ownership.forceConflicts.describe("Replaces the HelmChart's."),
  })
  .describe("Values above all of the HelmChart's but `set` and `setString`, and settings that replace its own.");

export type Spec = z.input<typeof specSchema>;
export type DeletionPolicy = z.infer<typeof deletionPolicy>;
export type ConfigSpec = z.input<typeof configSpecSchema>;
