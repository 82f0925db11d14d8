/** The reasons that a condition gives after a failure. The troubleshooting page is generated from these. */

export interface ReasonInfo {
  /** What has to be fixed or done, by which the troubleshooting page groups the reasons. */
  group: 'spec' | 'source' | 'application' | 'cluster' | 'owner' | 'decision' | 'nothing';
  meaning: string;
  /** What the user can do. A failure's message in status ends with it. */
  remedy?: string;
  /**
   * `never`: the same Job would fail the same way, so the chart is Stalled.
   * `slowly`: it would fail until someone changes the cluster, so the chart is Stalled, but tried now and then.
   * `always`: the chart is not at fault, so `failurePolicy` does not apply.
   */
  retry?: 'never' | 'slowly' | 'always';
}

/** Why a Job failed. */
export const FAILURE_REASONS = {
  InvalidValues: {
    group: 'spec',
    meaning: "The values are not YAML, or break the chart's schema.",
    remedy: 'Correct the values.',
    retry: 'never',
  },
  DecryptionFailed: {
    group: 'spec',
    meaning: 'SOPS could not decrypt a values file.',
    remedy:
      'Check that the `decryption` Secret has the age key, and that the file was not edited after it was encrypted.',
    retry: 'never',
  },
  RenderFailed: {
    group: 'spec',
    meaning: "The chart's templates failed. Those that ask the cluster are an exception, and are retried slowly.",
    remedy: 'Correct the values or the chart.',
    retry: 'never',
  },
  PatchFailed: {
    group: 'spec',
    meaning: 'A patch or an image matches no object, or cannot be applied.',
    remedy: 'Correct or remove the entry that the message names.',
    retry: 'never',
  },
  SourceRefused: {
    group: 'source',
    meaning: 'The source is over a limit, has an ambiguous ref, links outside itself, or uses Git LFS.',
    remedy: 'Nothing was changed. Correct what the message names.',
    retry: 'slowly',
  },
  VerificationFailed: {
    group: 'source',
    meaning: 'The chart is not signed by a key in `verify`, or was altered.',
    remedy: 'Nothing was changed. Check the keys, and who published the chart.',
    retry: 'slowly',
  },
  ImmutableField: {
    group: 'spec',
    meaning: 'An immutable field would change, and the object cannot be recreated.',
    remedy: 'Revert the change, or delete the object yourself and ask for the upgrade or the rollback again.',
    retry: 'slowly',
  },
  FieldConflict: {
    group: 'owner',
    meaning: 'Another manager has changed a field that the chart sets.',
    remedy: 'Leave the field out of the chart, or let `forceConflicts` take it back.',
    retry: 'slowly',
  },
  ServerSideApplyRefused: {
    group: 'spec',
    meaning: 'An object is valid only for a client-side apply.',
    remedy: 'Only server-side apply refuses this, so set `serverSide: false`, or correct the chart.',
    retry: 'slowly',
  },
  ObjectExists: {
    group: 'owner',
    meaning: 'An object or a hook of the chart exists outside the release.',
    remedy: 'Set `takeOwnership` to adopt it.',
    retry: 'slowly',
  },
  ReleaseExists: {
    group: 'owner',
    meaning: 'A release of this name holds another chart.',
    remedy: 'Choose another `releaseName`, or set `takeOwnership` to replace what it holds.',
    retry: 'slowly',
  },
  RemovedAPI: {
    group: 'spec',
    meaning: 'The stored manifest uses an API that is no longer served.',
    remedy: 'Use an image with the runner, or serve that API again.',
    retry: 'slowly',
  },
  ReleaseTooLarge: {
    group: 'spec',
    meaning: "Helm's record of the revision exceeds 1 MiB.",
    remedy: 'Leave files out of the chart with `.helmignore`, or split it, as into one chart for its CRDs.',
    retry: 'never',
  },
  Unsupported: {
    group: 'spec',
    meaning: "The Job's image cannot do what the spec asks.",
    remedy: "Use an image with this release's runner and Helm 4, or remove the field.",
    retry: 'never',
  },
  ReleaseConflict: {
    group: 'owner',
    meaning: 'Another HelmChart has deployed this release.',
    remedy:
      'Choose another `releaseName`, or delete the other HelmChart. If that is in another namespace, first give it `deletionPolicy: Orphan`.',
    retry: 'always',
  },
  ReleaseLocked: {
    group: 'nothing',
    meaning: "Someone else's Helm is at work on the release, or was killed there.",
    remedy: 'Wait: the runner clears the lock once it is older than `timeout`.',
    retry: 'always',
  },
  MissingAPI: {
    group: 'cluster',
    meaning: 'The chart uses a kind that the cluster does not serve.',
    remedy: 'Install its CRD, or use a chart version that fits the cluster.',
    retry: 'always',
  },
  APIUnavailable: {
    group: 'cluster',
    meaning: 'The API server or an aggregated API did not answer.',
    remedy: 'Check that the pod can reach the API server, and that `kubectl get apiservices` shows all as available.',
    retry: 'always',
  },
  WebhookFailed: {
    group: 'cluster',
    meaning: 'The API server could not call a webhook.',
    remedy: 'Check the pods and the certificate of the webhook that the message names.',
    retry: 'always',
  },
  UninstallIncomplete: {
    group: 'cluster',
    meaning: 'Some objects of the uninstalled release are still there.',
    remedy: 'See to whatever holds them, such as a finalizer whose controller has gone.',
    retry: 'always',
  },
  Forbidden: {
    group: 'cluster',
    meaning: "The Job's account, a quota or an admission policy refuses something.",
    remedy: 'Grant what the message names, or leave it out of the chart.',
  },
  TestFailed: {
    group: 'application',
    meaning: "One of the chart's tests failed.",
    remedy: 'Fix what the test reports.',
  },
  PlanOutdated: {
    group: 'nothing',
    meaning: 'The source no longer gives the approved chart, so a new plan is made.',
    retry: 'always',
  },
  VersionMismatch: {
    group: 'source',
    meaning: "The archive's Chart.yaml has another version than was asked for.",
    remedy: 'Correct `version`, or the repository.',
    retry: 'slowly',
  },
  ReleaseNotRecorded: {
    group: 'cluster',
    meaning: 'Helm reported success, but its record does not show that.',
    remedy: "Check the webhooks and policies that apply to Helm's Secrets in the release's namespace.",
    retry: 'always',
  },
  RevisionNotFound: {
    group: 'spec',
    meaning: 'The release has no such revision.',
    remedy: 'Choose one from `helm history`, or remove the annotation.',
    retry: 'never',
  },
  HookFailed: {
    group: 'application',
    meaning: 'A hook failed or timed out.',
    remedy: 'Fix the hook, or raise `timeout`.',
  },

  ChartNotFound: {
    group: 'source',
    meaning: 'The source has no such chart, version or ref.',
    remedy: 'Check the spec against what the source has.',
    retry: 'always',
  },
  SourceUnavailable: {
    group: 'source',
    meaning: 'The chart could not be downloaded.',
    remedy: "Check that the Job's pod can reach the source, and the credentials and `repoCA`.",
    retry: 'always',
  },
  WorkloadNotReady: {
    group: 'application',
    meaning: 'An object failed, timed out, or lost its health during the `soak`.',
    remedy:
      "Fix the object that is named. The Job's log has its warnings, and the last lines of each crash. If a sound custom resource is misjudged, add a rule to `healthCheckExprs`.",
  },
  OutOfMemory: {
    group: 'spec',
    meaning: 'The kernel killed Helm.',
    remedy: "Raise the Job's memory limit, `job.resources.limits.memory`.",
  },
  JobRejected: {
    group: 'cluster',
    meaning: 'The API server refused to create the Job or its values.',
    remedy: 'Check the quotas and admission policies of the namespace.',
    retry: 'always',
  },
  JobInterrupted: {
    group: 'nothing',
    meaning: "The Job's pod was deleted or evicted, or made no progress.",
    retry: 'always',
  },
  HelmFailed: {
    group: 'spec',
    meaning: 'Helm failed for another reason, most often an invalid object.',
    remedy: 'Correct what the error names, in the values, the chart or the cluster.',
  },
} as const satisfies Record<string, ReasonInfo>;

export type FailureReason = keyof typeof FAILURE_REASONS;

export function isFailureReason(reason: string): reason is FailureReason {
  return Object.hasOwn(FAILURE_REASONS, reason);
}

export function failureInfo(reason: FailureReason): ReasonInfo {
  return FAILURE_REASONS[reason];
}
