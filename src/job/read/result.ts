/** Reads what a Job's container left when it exited: the runner's report, or the end of a plain Helm's log. */
import * as z from 'zod';
import { classify } from '../../api/helm-errors.js';
import { isFailureReason, type FailureReason } from '../../api/reasons.js';
import { changesSchema, fetchedChart } from '../../api/plan.js';
import type { RunnerReport } from '../../api/runner.js';
import { driftSchema, releaseFinding } from '../../api/status.js';
import { parseJson } from '../json.js';
import type { HelmProcess } from './summaries.js';

export interface Result {
  failure?: { reason: FailureReason; message: string; mayHeal?: boolean };
  /** Absent if the image has no runner, or the runner was killed. */
  report?: Omit<RunnerReport, 'error'>;
}

const reportSchema = z.object({
  runner: z.literal(1),
  reviews: z.boolean().optional(),
  owned: z.boolean().optional(),
  unchanged: z.boolean().optional(),
  rolledBack: z.boolean().optional(),
  partlyApplied: z.boolean().optional(),
  tried: fetchedChart.optional(),
  plan: changesSchema
    .extend({
      ...fetchedChart.shape,
      removals: z.string().optional(),
      riskDigests: z.string().optional(),
      replaces: z.int().optional(),
    })
    .optional(),
  release: releaseFinding.optional(),
  outdated: z.enum(['Chart', 'Release']).optional(),
  drift: driftSchema.optional(),
  deployed: z
    .object({
      revision: z.int(),
      chartVersion: z.string(),
      appVersion: z.string().optional(),
      commit: z.string().optional(),
      previousRevision: z.int().optional(),
      workloads: z.array(z.string()).optional(),
    })
    // It is laid over what was known of the revision before.
    .transform((deployed) => ({
      appVersion: undefined,
      commit: undefined,
      previousRevision: undefined,
      workloads: undefined,
      ...deployed,
    }))
    .optional(),
  error: z.object({ reason: z.string().optional(), message: z.string(), mayHeal: z.boolean().optional() }).optional(),
  warnings: z.array(z.object({ reason: z.string(), message: z.string() })).optional(),
});

/** The usual remedy for these counts on the runner. */
const WITHOUT_RUNNER: Partial<Record<FailureReason, string>> = {
  ReleaseLocked: 'This image has no runner, so it never clears a lock: use the default image, or `helm rollback`',
  DecryptionFailed: 'This image has no runner, so it cannot decrypt: use the default image',
  FieldConflict: 'This image has no runner, so it never forces a conflict: use the default image',
};

export function resultOf(exit: HelmProcess & { kind: 'Exited' }, disruption: string | undefined): Result {
  const parsed = parseJson(reportSchema, exit.message);
  if (exit.code === 0) return { report: parsed };
  const message = parsed?.error?.message ?? helmError(exit.message) ?? `the container exited with code ${exit.code}`;
  const named = parsed?.error?.reason ?? '';
  const failed = (reason: FailureReason, text: string): Result => ({
    report: parsed,
    failure: { reason, message: text, mayHeal: parsed?.error?.mayHeal },
  });

  if (exit.oomKilled) return failed('OutOfMemory', 'Helm ran out of memory (OOMKilled)');
  if (disruption) return failed('JobInterrupted', `${disruption}: ${message}`);
  const reason = isFailureReason(named) ? named : classify(message);
  const remark = !parsed && WITHOUT_RUNNER[reason];
  return failed(reason, remark ? `${message}. ${remark}` : message);
}

/** Helm's last words start at "Error:". */
function helmError(log: string): string | undefined {
  return (/^Error: (.*)/ms.exec(log)?.[1] ?? log).trim() || undefined;
}

/** Whether the container wrote this itself, through the runner, which has redacted it. */
export function isReport(message: string): boolean {
  return parseJson(reportSchema, message) !== undefined;
}
