/** Reads what a Job's container left when it exited: the runner's outcome, or the end of a plain Helm's log. */
import * as z from 'zod';
import { classify } from '../../api/runner/helm-errors.js';
import { outcomeSchema, type DeployedRevision, type RunnerOutcome } from '../../api/runner/outcome.js';
import { PROTOCOL } from '../../api/runner/request.js';
import { isFailureReason, type FailureReason } from '../../api/status/reasons.js';
import { parseJson } from '../json.js';
import { outcomeOfReport } from './stored-report.js';
import type { HelmProcess } from './summaries.js';

export interface Result {
  failure?: { reason: FailureReason; message: string; mayHeal?: boolean };
  /** Absent if the image has no runner, or the runner was killed. */
  report?: RunnerOutcome;
}

/** What a runner of any protocol writes. */
const anyReport = z.union([z.object({ protocol: z.int() }), z.object({ runner: z.int() })]);

const REFUSAL = {
  reason: 'Unsupported',
  message:
    "The runner in the Job's image is from another release than the controller. Build the image again on the job image of this release",
} as const;
const OTHER_PROTOCOL: Result = {
  failure: REFUSAL,
  report: { protocol: PROTOCOL, kind: 'Failed', error: REFUSAL, owned: false },
};

/** The usual remedy for these counts on the runner. */
const WITHOUT_RUNNER: Partial<Record<FailureReason, string>> = {
  ReleaseLocked: 'This image has no runner, so it never clears a lock: use the default image, or `helm rollback`',
  DecryptionFailed: 'This image has no runner, so it cannot decrypt: use the default image',
  FieldConflict: 'This image has no runner, so it never forces a conflict: use the default image',
};

export function resultOf(exit: HelmProcess & { kind: 'Exited' }, disruption: string | undefined): Result {
  const report =
    parseJson(outcomeSchema, exit.message) ?? (exit.predatesProtocol ? outcomeOfReport(exit.message) : undefined);
  if (!report && isReport(exit.message)) return OTHER_PROTOCOL;
  const error = report?.kind === 'Failed' ? report.error : undefined;
  // The runner's word counts for more than the exit code, which a wrapper in the image may have changed.
  if (report ? !error : exit.code === 0) return { report };

  const message = error?.message ?? helmError(exit.message) ?? `the container exited with code ${exit.code}`;
  const failed = (reason: FailureReason, text: string): Result => ({
    report,
    failure: { reason, message: text, mayHeal: error?.mayHeal },
  });
  if (exit.oomKilled) return failed('OutOfMemory', 'Helm ran out of memory (OOMKilled)');
  if (disruption) return failed('JobInterrupted', `${disruption}: ${message}`);
  if (error) return failed(isFailureReason(error.reason) ? error.reason : 'HelmFailed', message);
  const reason = classify(message);
  return failed(reason, WITHOUT_RUNNER[reason] ? `${message}. ${WITHOUT_RUNNER[reason]}` : message);
}

/** With every field, so that it can be laid over what was known of the revision before. */
export function deployedIn(outcome: RunnerOutcome | undefined): DeployedRevision | undefined {
  const absent = { appVersion: undefined, commit: undefined, previousRevision: undefined, workloads: undefined };
  return outcome?.deployed && { ...absent, ...outcome.deployed };
}

/** Whether the container wrote this itself, through a runner, which has redacted it. */
export function isReport(message: string): boolean {
  return parseJson(anyReport, message) !== undefined;
}

/** Helm's last words start at "Error:". */
function helmError(log: string): string | undefined {
  return (/^Error: (.*)/ms.exec(log)?.[1] ?? log).trim() || undefined;
}
