/** Reads what a Job's container left when it exited: the runner's report, or the end of a plain Helm's log. */
import { z } from 'zod';
import { isFailureReason, type FailureReason } from '../api/reasons.js';
import type { RunnerReport } from '../api/runner.js';
import { changesSchema, driftSchema } from '../api/status.js';
import { parseJson } from './json.js';
import type { HelmProcess } from './views.js';

export interface Result {
  failure?: { reason: FailureReason; message: string };
  /** Absent if the image has no runner, or the runner was killed. */
  report?: Omit<RunnerReport, 'error'>;
}

const reportSchema = z.object({
  runner: z.literal(1),
  owned: z.boolean().optional(),
  rolledBack: z.boolean().optional(),
  plan: changesSchema.extend({ chartVersion: z.string(), chartDigest: z.string().optional() }).optional(),
  outdated: z.enum(['Chart', 'Release']).optional(),
  drift: driftSchema.optional(),
  deployed: z.object({ revision: z.int(), chartVersion: z.string(), appVersion: z.string().optional() }).optional(),
  error: z.object({ reason: z.string().optional(), message: z.string() }).optional(),
  warnings: z.array(z.object({ reason: z.string(), message: z.string() })).optional(),
});

/** Helm's exit code is always 1, so its words are all there is to go by. The first match wins. */
const HELM_ERRORS: [RegExp, FailureReason][] = [
  // A template that asks the cluster may fare better next time.
  [/error calling lookup: .* is forbidden: /s, 'Forbidden'],
  [/error calling lookup: /, 'HelmFailed'],
  // Before the rest, since a chart's own message can say anything.
  [/(execution|parse) error (at|in) \(|YAML parse error on|executing "[^"]*" at </, 'RenderFailed'],
  [/failed (pre|post)-|(pre|post)-\w+ hooks failed|Hook (pre|post)-\w+ .* failed/, 'HookFailed'],
  [/another operation \(install\/upgrade\/rollback\) is in progress/, 'ReleaseLocked'],
  [/removed kubernetes api|objects (from current release manifest|for delete).*no matches for kind/s, 'RemovedAPI'],
  [/no matches for kind|resource mapping not found/, 'MissingAPI'],
  [/exists and cannot be imported into the current release/, 'ObjectExists'],
  [/Apply failed with \d+ conflict/, 'FieldConflict'],
  [
    /(field|spec) is immutable|updates to statefulset spec|may not change once set|can ?not be less than (previous|status)/,
    'ImmutableField',
  ],
  [
    /pod updates may not change|cannot change roleRef|only dynamically provisioned pvc can be resized/,
    'ImmutableField',
  ],
  [/open \/decrypted\/\S+: no such file/, 'DecryptionFailed'],
  [/failed to parse \/\S+|values don't meet the specifications|failed parsing --set/, 'InvalidValues'],
  [
    /chart "[^"]*" (version "[^"]*" )?not found|failed to fetch .* 404|could not locate a version matching/,
    'ChartNotFound',
  ],
  [/\.tgz: NoSuchKey|digest mismatch|unable to locate any tags|name unknown: /i, 'ChartNotFound'],
  [/repo \S+ not found|non-absolute URLs should be|(FetchReference|failed to resolve).*: not found/, 'ChartNotFound'],
  [
    /not a valid chart repository or cannot be reached|failed to (fetch|download)|FetchReference|Get "[^"]*\.tgz"|x509: |"https?:[^"]*\/v2\/|protocol handler|plugin ".*" exited/,
    'SourceUnavailable',
  ],
  [/ is forbidden: |denied (the )?request/, 'Forbidden'],
  // These time out too, through no fault of a workload.
  [/failed calling webhook|cluster unreachable/, 'HelmFailed'],
  [/context deadline exceeded|timed out waiting for the condition|resource .*not ready/, 'WorkloadNotReady'],
];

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
    failure: { reason, message: text },
  });

  if (exit.oomKilled) return failed('OutOfMemory', 'Helm ran out of memory (OOMKilled)');
  if (disruption) return failed('JobInterrupted', `${disruption}: ${message}`);
  const reason = isFailureReason(named) ? named : classify(message);
  const remark = !parsed && WITHOUT_RUNNER[reason];
  return failed(reason, remark ? `${message}. ${remark}` : message);
}

export function classify(message: string): FailureReason {
  return HELM_ERRORS.find(([pattern]) => pattern.test(message))?.[1] ?? 'HelmFailed';
}

/** Helm's last words start at "Error:". */
function helmError(log: string): string | undefined {
  return (/^Error: (.*)/ms.exec(log)?.[1] ?? log).trim() || undefined;
}

/** Whether the container wrote this itself, through the runner, which has redacted it. */
export function isReport(message: string): boolean {
  return parseJson(reportSchema, message) !== undefined;
}
