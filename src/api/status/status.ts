/** The status of a HelmChart, as users may rely on it. `record.ts` adds what only the controller reads. */
import * as z from 'zod';
import { freeForm, timestamp } from '../schema.js';
import { plan, type fetchedChart, type changesSchema, type risk } from './plan.js';

/** The API server drops unknown fields even as it reads an object, and `migrateStatus` needs those of earlier formats. */
const KEEPS_EARLIER_FORMATS = { 'x-kubernetes-preserve-unknown-fields': true };

const condition = z.object({
  type: z.string().describe('`Ready`, `Reconciling`, `Stalled`, `Failed`, `Healthy` or `Drifted`.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().describe('Why, in one word.'),
  message: z.string().describe('Why, in full.'),
  observedGeneration: z.int().describe('The generation that the condition describes.'),
  lastTransitionTime: timestamp.describe('When `status` last changed.'),
});

export const place = z.object({
  name: z.string().describe('The name of the release.'),
  namespace: z.string().describe('The namespace of the release.'),
});

export const releaseFinding = z.enum(['Missing', 'Changed']);

const release = place.extend({
  revision: z.int().optional().describe('The deployed revision. A plain Helm image does not report it.'),
  chartVersion: z.string().optional().describe('The version of the deployed chart.'),
  appVersion: z.string().optional().describe('The `appVersion` of the deployed chart.'),
  commit: z.string().optional().describe('The Git commit that the deployed chart came from.'),
  previousRevision: z.int().optional().describe('The last good revision before the newest one.'),
  workloads: z
    .array(z.string())
    .optional()
    .describe('Its first Deployments, StatefulSets and DaemonSets. `Healthy` notices if one of these is deleted.'),
});

export const action = z
  .enum(['Apply', 'Uninstall', 'Plan', 'Check', 'Rollback'])
  .describe('Apply installs or upgrades.');

export const driftSchema = z.object({
  count: z.int().describe('How many objects had drifted.'),
  objects: z.array(z.string()).describe('The first of them, each with its fields.'),
  corrected: z.boolean().optional().describe('Whether they were repaired.'),
  errors: z
    .array(z.string())
    .optional()
    .describe('The first of the objects that could not be checked or repaired, each with the cause.'),
});

const check = z.object({
  at: timestamp.describe('When it ended.'),
  error: z.string().optional().describe('Why it failed.'),
  warning: z.string().optional().describe('What it could not do, or would not follow.'),
  release: releaseFinding
    .optional()
    .describe('Set if the release was gone, or its newest revision was not made from the spec.'),
  drift: driftSchema.optional().describe('What had drifted, if it looked.'),
});

export const cause = z
  .enum(['Edit', 'Reference', 'Run', 'Check', 'Rollback', 'Deletion', 'Interval', 'Drift'])
  .describe(
    'What caused it. `Reference` is a change of a Secret, a ConfigMap or a variable. `Check` is a newer chart or a changed release that a check found. `Interval` and `Drift` cause a check that repairs.',
  );

const historyEntry = z.object({
  jobName: z.string().describe('The Job.'),
  action,
  generation: z.int().describe('The generation that the Job was made from.'),
  trigger: cause.optional(),
  result: z.string().describe('`Succeeded`, `Cancelled`, or the reason of the failure.'),
  revision: z.int().optional().describe('The revision that a success deployed.'),
  fromVersion: z.string().optional().describe('The chart version that was deployed before.'),
  chartVersion: z.string().optional().describe('The chart version that it deployed, planned or tried.'),
  add: z.int().optional().describe('How many objects a success added to the manifest.'),
  change: z.int().optional().describe('How many it changed there, or repaired.'),
  remove: z.int().optional().describe('How many it removed.'),
  plan: z.string().optional().describe('The id of the plan that it made, or of the approved plan that it applied.'),
  approvedBy: z.string().optional().describe('Who approved that plan, if they gave their name.'),
  approvedInAdvance: z.boolean().optional().describe('True if the annotation `approve-risks` approved it.'),
  finishedAt: timestamp.describe('When the controller saw the result.'),
});

export const statusSchema = z
  .object({
    observedGeneration: z
      .int()
      .meta({ default: -1 })
      .describe('The generation that this status describes, or -1 before the controller has seen any.'),
    status: z
      .string()
      .describe(
        '`Queued`, `Running`, `Blocked`, `Succeeded`, `Failed`, `Ignored`, `AwaitingApproval`, `AwaitingWindow`, `Held`, `RolledBack` or `Uninstalling`.',
      ),
    conditions: z
      .array(condition)
      .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
      .describe('The conditions, as kstatus defines them.'),
    jobName: z.string().describe('The Job that the conditions are about, for `kubectl logs job/NAME`.'),
    release: release
      .meta(KEEPS_EARLIER_FORMATS)
      .describe('The release that this HelmChart deployed or may have touched.'),
    plan: plan.meta(KEEPS_EARLIER_FORMATS).describe('What the change that waits for approval would do.'),
    check: check.describe('The last check that `interval` ran.'),
    intervalStartedAt: timestamp.describe('When the present `interval` began. A check is due when it is over.'),
    nextWindowAt: timestamp.describe('When the window opens that an upgrade waits for.'),
    failures: z.int().describe('How many attempts in a row have failed since the last change.'),
    nextRetryAt: timestamp.describe('When a failed attempt is tried again.'),
    history: z
      .array(historyEntry)
      .describe('The last 10 installs, upgrades and rollbacks, and the last 5 other results, newest first.'),
    internal: freeForm.describe("The controller's own memory. It may change with any release, so do not read it."),
  })
  .partial()
  .meta(KEEPS_EARLIER_FORMATS)
  .describe('What the controller did and saw.');

export type Status = z.infer<typeof statusSchema>;
export type Condition = z.infer<typeof condition>;
export type Place = z.infer<typeof place>;
export type HistoryEntry = z.infer<typeof historyEntry>;
export type ProposedPlan = z.infer<typeof plan>;
export type Changes = z.infer<typeof changesSchema>;
export type Risk = z.infer<typeof risk>;
export type ReleaseFinding = z.infer<typeof releaseFinding>;
export type FetchedChart = z.infer<typeof fetchedChart>;
export type Drift = z.infer<typeof driftSchema>;
