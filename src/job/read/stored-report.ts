/** A Job that was started before the controller was upgraded leaves a report in the format that its pod was given. */
import * as z from 'zod';
import { outcomeSchema, type RunnerOutcome } from '../../api/runner/outcome.js';
import { PROTOCOL } from '../../api/runner/request.js';
import { parseJson } from '../json.js';

const reportSchema = z.looseObject({
  runner: z.literal(1),
  error: z.looseObject({ reason: z.string().default('HelmFailed') }).optional(),
});

/** Such a report has the outcome's fields and no `kind`. Only the Job's action tells the kinds with a release apart. */
export function outcomeOfReport(message: string): RunnerOutcome | undefined {
  const report = parseJson(reportSchema, message);
  if (!report) return undefined;
  const { error, plan, unchanged, drift, release, outdated } = report;
  const signs = { Failed: error, Planned: plan, Unchanged: unchanged, Checked: drift ?? release ?? outdated };
  const kind = Object.entries(signs).find(([, sign]) => sign)?.[0] ?? 'Applied';
  // Both lead to a new plan.
  const reason = error?.reason === 'ApprovalRequired' ? 'PlanOutdated' : error?.reason;
  return outcomeSchema.safeParse({ ...report, protocol: PROTOCOL, kind, error: { ...error, reason } }).data;
}
