import * as z from 'zod';
import { fetchedChart, plan, plannedChart, type changesSchema, type risk } from './plan.js';
import { timestamp } from './schema.js';

const condition = z.object({
  type: z.string().describe('`Ready`, `Reconciling`, `Stalled`, `Failed`, `Healthy` or `Drifted`.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().describe('Why, in one word.'),
  message: z.string().describe('Why, in full.'),
  observedGeneration: z.int().describe('The generation that the condition describes.'),
  lastTransitionTime: timestamp.describe('When `status` last changed.'),
});

const place = z.object({
  name: z.string().describe('The name of the release.'),
  namespace: z.string().describe('The namespace of the release.'),
});

export const outdated = z.enum(['Chart', 'Release']);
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
    .describe('The first of its Deployments, StatefulSets and DaemonSets, so that one is missed if it is deleted.'),
  digest: z.string().optional().describe('The digest of the inputs last deployed. Absent until a Job succeeds.'),
  sourceDigest: z.string().optional().describe('The digest of the source that resolved to `chartVersion`.'),
  outdated: outdated
    .optional()
    .describe('Set when a check has found another chart, or a release to correct, until that is applied.'),
  departure: releaseFinding
    .optional()
    .describe("Set while Helm's records show no release, or another newest revision."),
});

const outcome = z.object({
  result: z
    .enum(['Succeeded', 'Failed', 'Cancelled', 'Lost'])
    .describe('A Cancelled Job was replaced before it started, or while it only waited. A Lost one does not exist.'),
  reason: z.string().optional().describe('Why it failed, in one word.'),
  message: z.string().optional().describe('The cause of a failure, or a remark on a success.'),
  at: timestamp.describe('When the controller saw the result.'),
  rolledBack: z.boolean().optional().describe('Whether the failure was followed by a rollback.'),
  partlyApplied: z.boolean().optional().describe('Whether a failed revision may have changed some of the objects.'),
  mayHeal: z.boolean().optional().describe('Whether a failure that stalls the chart is tried again now and then.'),
  tried: fetchedChart.optional().describe('The chart that a failed Job had fetched.'),
  quietAt: timestamp.optional().describe('If Helm was not seen to exit: when it must have been killed.'),
});

const action = z.enum(['Apply', 'Uninstall', 'Plan', 'Check', 'Rollback']).describe('Apply installs or upgrades.');

const failedJob = z.object({
  jobName: z.string().describe('The Job.'),
  action,
  outcome: outcome.describe('How it ended.'),
});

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

const attempt = z.object({
  number: z.int().describe("Counts the HelmChart's Jobs."),
  jobName: z.string().describe('The Job.'),
  action,
  generation: z.int().describe('The generation that the Job was made from.'),
  release: place.describe('The release that the Job works on.'),
  digest: z.string().optional().describe('The digest of the inputs that the Job applies.'),
  sourceDigest: z.string().optional().describe('The digest of the source, and of a `run` that asks for the latest.'),
  accessDigest: z
    .string()
    .optional()
    .describe('Changes with the credentials, keys and overlay, so that fixing those retries at once.'),
  run: z.string().optional().describe('A digest of the last `helm.kubedex.com/run` annotation seen.'),
  rollback: z.string().optional().describe('The `helm.kubedex.com/rollback` annotation when it began.'),
  held: z.string().optional().describe('For a Rollback: the annotation of an earlier one, which holds if this fails.'),
  base: z.string().optional().describe('For a Plan or a Check: the inputs that the release is at.'),
  unattended: z.boolean().optional().describe('Whether it carries out the upgrade that a check found due.'),
  planFirst: z
    .boolean()
    .optional()
    .describe('Whether the upgrade is planned first, since it had a risk or waits for a window.'),
  urgent: z.boolean().optional().describe('Whether the `run` annotation is its cause, so that it needs no window.'),
  onlyReports: z.boolean().optional().describe('For a Check: whether a hold keeps it from repairing anything.'),
  round: z.int().optional().describe('For a Check that follows an edit: how many have done so in quick succession.'),
  undone: z.int().optional().describe('For such a Check: how many repairs in a row have been followed by an edit.'),
  intervalFrom: timestamp.optional().describe('For a Check ahead of its `interval`: when that interval began.'),
  specDigest: z.string().optional().describe('For a Rollback: the digest of the spec that it holds against.'),
  readsNulls: z.boolean().optional().describe("Whether the nulls in kubectl's last-applied annotation count."),
  approved: plannedChart.optional().describe('The plan that it applies.'),
  failingSince: timestamp.optional().describe('For a retry: when the first failure since the last check ended.'),
  repeats: failedJob.optional().describe('For a retry of a stalled chart: the failure that status goes on showing.'),
  startedAt: timestamp.describe('When the attempt began.'),
  outcome: outcome.optional().describe('How it ended. Absent while it runs.'),
});

export const attemptSchema = attempt.extend({
  follows: attempt
    .optional()
    .describe('For a Check of a release that is not at the spec: the attempt that left it so.'),
  awaits: fetchedChart
    .optional()
    .describe('For such a Check: the chart that was planned or has failed. Any other in the source replaces it.'),
});

const noticed = z.object({
  at: timestamp.describe('When the controller saw it.'),
  what: z.string().describe('What has changed, and who changed it.'),
  isRelease: z.boolean().optional().describe("Whether it is a change of Helm's record, and not of a workload."),
});

const incident = z.object({
  kind: z.string().describe('`failed`, `awaitingApproval`, `unhealthy` or `drifted`.'),
  since: timestamp.describe('When it was announced.'),
  plan: z.string().optional().describe('The id of the plan that waits.'),
});

const blocked = z.object({
  cause: z.string().describe('What the controller was doing, in one word.'),
  message: z.string().describe('The first error that it met there. Its log has the latest.'),
});

const historyEntry = z.object({
  jobName: z.string().describe('The Job.'),
  action,
  generation: z.int().describe('The generation that the Job was made from.'),
  result: z.string().describe('`Succeeded`, `Cancelled`, or the reason of the failure.'),
  revision: z.int().optional().describe('The revision that a success deployed.'),
  chartVersion: z.string().optional().describe('The chart version that a success deployed.'),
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
    release: release.describe('The release that this HelmChart deployed or may have touched.'),
    attempt: attemptSchema.describe('The latest attempt. It is recorded before its Job is created.'),
    plan: plan.describe('What the change that waits for approval would do.'),
    check: check.describe('The last check that `interval` ran.'),
    noticed: noticed.describe('A change by someone else that no check has looked at yet.'),
    incidents: z.array(incident).describe('What notifications have announced, and is not over.'),
    nextWindowAt: timestamp.describe('When the window opens that an upgrade waits for.'),
    blocked: blocked.describe('Set while an error keeps the controller from finishing its work on this HelmChart.'),
    failures: z.int().describe('How many attempts in a row have failed since the last change.'),
    nextRetryAt: timestamp.describe('When a failed attempt is tried again.'),
    history: z.array(historyEntry).describe('The last few results, newest first.'),
  })
  .partial()
  .describe('What the controller did and saw.');

export type Status = z.infer<typeof statusSchema>;
export type Condition = z.infer<typeof condition>;
export type Place = z.infer<typeof place>;
export type Release = z.infer<typeof release>;
/** The part of status that is the controller's memory. */
export type StatusRecord = Pick<
  Status,
  'attempt' | 'release' | 'failures' | 'history' | 'plan' | 'check' | 'noticed' | 'incidents'
>;
export type Noticed = z.infer<typeof noticed>;
export type Incident = z.infer<typeof incident>;
export type Attempt = z.infer<typeof attemptSchema>;
export type Outcome = z.infer<typeof outcome>;
export type FailedJob = z.infer<typeof failedJob>;
export type HistoryEntry = z.infer<typeof historyEntry>;
export type ProposedPlan = z.infer<typeof plan>;
export type Changes = z.infer<typeof changesSchema>;
export type Risk = z.infer<typeof risk>;
export type ReleaseFinding = z.infer<typeof releaseFinding>;
export type FetchedChart = z.infer<typeof fetchedChart>;
export type Drift = z.infer<typeof driftSchema>;
