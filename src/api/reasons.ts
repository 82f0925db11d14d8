/** Every reason that a condition can give. The troubleshooting table is generated from these. */

export interface ReasonInfo {
  meaning: string;
  /** What the user can do. A failure's message in status ends with it. */
  remedy?: string;
  /** Running the same Job again cannot help, so the chart is Stalled instead of retried. */
  permanent?: true;
}

/** Where a chart stands when no Job has failed. */
export const STATE_REASONS = {
  Deployed: { meaning: 'The release is what the spec asks for.' },
  Ignored: { meaning: '`ignore` is set. Ready stays True only while the spec is what is deployed.' },
  Queued: {
    meaning: 'A Job is due, and waits for a free slot or for an earlier Helm process to end.',
    remedy: 'Wait, or raise `MAX_CONCURRENT_JOBS`.',
  },
  JobRunning: { meaning: 'A Job is installing or upgrading the release.' },
  Uninstalling: { meaning: 'A Job is uninstalling the release.' },
  JobBlocked: {
    meaning: "The Job's pod cannot be created, scheduled or started. The message has the cause.",
    remedy: 'Fix the cause. An edit of the HelmChart replaces the Job at once.',
  },
  InvalidSpec: { meaning: 'A field cannot be used.', remedy: 'Correct the field that the message names.' },
  ReleaseMoved: {
    meaning: '`targetNamespace` or `releaseName` changed after the release was deployed.',
    remedy: 'Change it back. To move a release, create a second HelmChart, then delete the first.',
  },
} as const satisfies Record<string, ReasonInfo>;

/** Why a Job failed. */
export const FAILURE_REASONS = {
  InvalidValues: {
    meaning: "The values are not YAML, or break the chart's schema.",
    remedy: 'Correct the values.',
    permanent: true,
  },
  ChartNotFound: {
    meaning: 'The repository has no such chart or version. It may yet be published, so this is retried.',
    remedy: 'Check `chart`, `repo` and `version`.',
  },
  SourceUnavailable: {
    meaning: 'The chart could not be downloaded.',
    remedy: "Check that the Job's pod can reach the repository.",
  },
  WorkloadNotReady: {
    meaning: 'The objects were applied, but were not healthy within the timeout.',
    remedy: 'Fix the workload, or raise `timeout`.',
  },
  OutOfMemory: {
    meaning: 'The kernel killed Helm for using too much memory.',
    remedy: "Raise the Job's memory limit, which is the default of the namespace's LimitRange.",
  },
  JobRejected: {
    meaning: 'The API server refused to create the Job or its values.',
    remedy: 'Check the quotas and admission policies of the namespace.',
  },
  JobInterrupted: { meaning: "The Job's pod was deleted or evicted, or passed its deadline, before Helm finished." },
  HelmFailed: { meaning: 'Helm failed for another reason.', remedy: "Read the Job's log." },
} as const satisfies Record<string, ReasonInfo>;

export type FailureReason = keyof typeof FAILURE_REASONS;
export type Reason = FailureReason | keyof typeof STATE_REASONS;

export function isFailureReason(reason: string): reason is FailureReason {
  return Object.hasOwn(FAILURE_REASONS, reason);
}

export function failureInfo(reason: FailureReason): ReasonInfo {
  return FAILURE_REASONS[reason];
}
