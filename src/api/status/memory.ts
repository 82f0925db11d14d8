/** What the controller remembers in `status.internal`. Each Job carries a copy of its attempt. */
import * as z from 'zod';
import { fetchedChart, plannedChart } from './plan.js';
import { action, cause, place, releaseFinding } from './status.js';

const outcome = z.object({
  /** A Cancelled Job was replaced before it started, or while it only waited. A Lost one does not exist. */
  result: z.enum(['Succeeded', 'Failed', 'Cancelled', 'Lost']),
  reason: z.string().optional(),
  /** The cause of a failure, or a remark on a success. */
  message: z.string().optional(),
  /** When the controller saw the result. */
  at: z.string(),
  rolledBack: z.boolean().optional(),
  /** Whether a failed revision may have changed some of the objects. */
  partlyApplied: z.boolean().optional(),
  /** Whether a failure that stalls the chart is tried again now and then. */
  mayHeal: z.boolean().optional(),
  /** The chart that a failed Job had fetched. */
  tried: fetchedChart.optional(),
  /** If Helm was not seen to exit: when it must have been killed. */
  quietAt: z.string().optional(),
});

const failedJob = z.object({ jobName: z.string(), action, outcome });

/** Why an attempt runs. An upgrade's retries, and the Apply that follows its Plan, keep its cause. */
const trigger = z.object({
  /** A check is caused by the `Interval`, or runs ahead of that for suspected `Drift`. */
  cause,
  /** The digest of the spec at the last upgrade, which tells the next `Edit` from a `Reference`. */
  specDigest: z.string().optional(),
  /** Whether the upgrade is planned first, because it had a risk or waits for a window. */
  planFirst: z.boolean().optional(),
  /** For a retry of a stalled chart: the failure that status goes on showing. */
  repeats: failedJob.optional(),
  /** For a rollback: the annotation of an earlier rollback, which still holds if this one fails. */
  standingRollback: z.string().optional(),
  /** For a check: whether a hold or a rollback keeps it from repairing anything. */
  onlyReports: z.boolean().optional(),
  /** For a check after someone's edit: how many such checks have run in a row, and how many repairs were undone. */
  series: z.object({ checks: z.int(), undoneRepairs: z.int() }).optional(),
  /** Set for a check of a release that is not at the spec. It names the chart that was planned or has failed, if any. */
  pending: fetchedChart.partial().optional(),
});

export const attemptSchema = z.object({
  /** Counts the HelmChart's Jobs. */
  number: z.int(),
  jobName: z.string(),
  action,
  trigger,
  generation: z.int(),
  release: place,
  /** The digest of the inputs that the Job applies. For a rollback it is that of the spec, whose next edit ends it. */
  digest: z.string().optional(),
  /** The digest of the source, and of a `run` annotation that asks for the latest chart. */
  sourceDigest: z.string().optional(),
  /** Changes with the credentials, keys and overlay, so that fixing those retries at once. */
  accessDigest: z.string().optional(),
  /** A digest of the last `run` annotation seen. */
  run: z.string().optional(),
  /** The `rollback` annotation when the attempt began. */
  rollback: z.string().optional(),
  /** For a plan or a check: the inputs that the release is at. */
  base: z.string().optional(),
  /** The plan that it applies. */
  approved: plannedChart.optional(),
  startedAt: z.string(),
  /** Absent while the Job runs. */
  outcome: outcome.optional(),
});

export const outdated = z.enum(['Chart', 'Release']);

const noticed = z.object({
  at: z.string(),
  /** What has changed, and who changed it. */
  what: z.string(),
  /** Whether Helm's record has changed, and not a workload. */
  isRelease: z.boolean().optional(),
});

const incident = z.object({ kind: z.string(), since: z.string(), plan: z.string().optional() });

export const memorySchema = z.object({
  /** The attempt that says where the release stands. It is recorded before its Job is created. */
  attempt: attemptSchema.optional(),
  /** A later check, which ran while the plan, the failure or the rollback of that attempt stood. */
  checkAttempt: attemptSchema.optional(),
  release: z
    .object({
      /** The digest of the inputs last deployed. Absent until a Job succeeds. */
      digest: z.string().optional(),
      /** The digest of the source that resolved to the deployed chart. */
      sourceDigest: z.string().optional(),
      /** Set when a check has found another chart, or a release to correct, until that is applied. */
      outdated: outdated.optional(),
      /** Set while Helm's records show no release, or another newest revision. */
      departure: releaseFinding.optional(),
    })
    .optional(),
  plan: z
    .object({
      /** A digest of the generation and the inputs that were planned. */
      request: z.string().optional(),
      riskDigests: plannedChart.shape.riskDigests,
      /** The UID of the record of the revision that the plan starts from. */
      baseUid: z.string().optional(),
    })
    .optional(),
  /** A change by someone else that no check has looked at yet. */
  noticed: noticed.optional(),
  /** What notifications have announced, and is not over. */
  incidents: z.array(incident).optional(),
  /** The first error that keeps the controller from finishing its work on the HelmChart. */
  blocked: z.object({ cause: z.string(), message: z.string() }).optional(),
  /** Whether the release was deployed by a controller that missed the nulls which kubectl drops. */
  predatesNullSupport: z.boolean().optional(),
});

export type Memory = z.infer<typeof memorySchema>;
export type Attempt = z.infer<typeof attemptSchema>;
export type Trigger = z.infer<typeof trigger>;
export type Outcome = z.infer<typeof outcome>;
export type FailedJob = z.infer<typeof failedJob>;
export type Noticed = z.infer<typeof noticed>;
export type Incident = z.infer<typeof incident>;
