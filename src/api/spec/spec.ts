import * as z from 'zod';
import { dnsLabel, dnsName, duration, rules } from '../schema.js';
import { podFields } from './job.js';
import { patchFields } from './patches.js';
import { access, source } from './source.js';
import { values } from './values.js';
import { workflowFields } from './workflow.js';

export const MAX_RELEASE_NAME = 53;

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

const expression = z.string().max(1024);

const healthRule = z.object({
  apiVersion: z.string().min(1).max(320).describe('The API of the objects. Only its group counts.'),
  kind: z.string().max(63).optional().describe('Their kind. Default: every kind of the group.'),
  inProgress: expression.optional().describe('If this is true, the wait goes on. It is asked first.'),
  failed: expression.optional().describe('If this is true, the rollout has failed. It is asked second.'),
  current: expression.describe('If this is true, the object is healthy. Otherwise the wait goes on.'),
});

const run = {
  timeout: duration
    .optional()
    .describe(
      'How long each hook and the rollout may take: whole seconds or a duration such as `10m`, at most 24h. ' +
        "Default: the controller's `HELM_TIMEOUT`.",
    ),
  wait: z.boolean().optional().describe('Become Ready only once the workloads are healthy. Default: true.'),
  waitStrategy: z
    .enum(['watcher', 'legacy'])
    .optional()
    .describe(
      '`legacy` waits for no custom resource, unless `healthCheckExprs` has a rule for it. Default: `watcher`.',
    ),
  waitForJobs: z.boolean().optional().describe("Also wait until the chart's Jobs have completed. Default: true."),
  healthCheckExprs: z
    .array(healthRule)
    .max(16)
    .optional()
    .describe('CEL rules that say when a custom resource is healthy. Default: its conditions tell.'),
  soak: duration
    .optional()
    .describe(
      'How long a new revision must stay healthy before it is good and the HelmChart is Ready: at most 1h. Default: no soak.',
    ),
  disableHooks: z
    .boolean()
    .optional()
    .describe("Run none of the chart's hooks in an install, upgrade, rollback or uninstall. Default: false."),
  skipSchemaValidation: z
    .boolean()
    .optional()
    .describe("Do not check the values against the chart's schema. Default: false."),
  ignore: z
    .boolean()
    .default(false)
    .describe('Run no install, upgrade, rollback or check. Deleting the HelmChart still follows `deletionPolicy`.'),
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
    .enum(['retry', 'rollback', 'rollbackAndRetry', 'abort', 'reinstall'])
    .optional()
    .describe('What follows a failed install, upgrade, test or soak. None of them deletes data. Default: `retry`.'),
  cleanupOnFail: z
    .boolean()
    .optional()
    .describe('Delete the objects that a failed upgrade has created, except those that hold data. Default: false.'),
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
  forceReplace: z
    .boolean()
    .optional()
    .describe('Update each object by replacing all of it. This turns server-side apply off. Default: false.'),
};

export const deletionPolicy = z.enum(['Uninstall', 'Purge', 'Orphan'], 'must be Uninstall, Purge or Orphan');

const deletion = {
  deletionPolicy: deletionPolicy
    .optional()
    .describe(
      'What deleting the HelmChart does. `Uninstall` removes the release and leaves its data, `Purge` deletes the data ' +
        "too, and `Orphan` leaves everything. Default: the controller's `DEFAULT_DELETION_POLICY`.",
    ),
  deletionProtection: z.boolean().optional().describe('Refuse to delete the HelmChart. Default: false.'),
};

export const specSchema = z
  .object({
    ...source,
    ...access,
    ...release,
    ...values,
    ...patchFields,
    ...run,
    ...failure,
    ...ownership,
    ...deletion,
    ...podFields,
    ...workflowFields,
  })
  .meta(
    rules(
      {
        rule: 'has(self.chart) || has(self.chartContent) || has(self.git)',
        message: 'spec.chart, spec.git or spec.chartContent is required',
      },
      {
        rule: "!has(self.driftPolicy) || self.driftPolicy == 'Ignore' || has(self.interval)",
        message: 'spec.driftPolicy needs spec.interval, which says how often to check',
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
  .describe("Values above all of the HelmChart's values files, and settings that replace its own.");

export type Spec = z.input<typeof specSchema>;
export type DeletionPolicy = z.infer<typeof deletionPolicy>;
export type ConfigSpec = z.input<typeof configSpecSchema>;
