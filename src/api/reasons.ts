/** The reasons that a condition gives after a failure. The troubleshooting page is generated from these. */

export interface ReasonInfo {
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
    meaning: "The values are not YAML, or break the chart's schema.",
    remedy: 'Correct the values.',
    retry: 'never',
  },
  DecryptionFailed: {
    meaning: 'SOPS could not decrypt a values file.',
    remedy:
      'Check that the `decryption` Secret has the age key, and that the file was not edited after it was encrypted.',
    retry: 'never',
  },
  RenderFailed: {
    meaning:
      "The chart's templates failed with these values. As an exception, templates that ask the cluster anything are retried slowly.",
    remedy: 'Correct the values or the chart.',
    retry: 'never',
  },
  PatchFailed: {
    meaning: 'A patch or an image in `postRenderers` matches no object, or cannot be applied. Nothing was changed.',
    remedy: 'Correct or remove the entry that the message names.',
    retry: 'never',
  },
  SourceRefused: {
    meaning:
      'The source is over a limit, a Git ref is ambiguous, a path leads out of the repository, or a file is in Git LFS.',
    remedy: 'Nothing was changed. Correct what the message names.',
    retry: 'slowly',
  },
  VerificationFailed: {
    meaning: 'The chart has no signature by any of the keys in `verify`, or was altered after it was signed.',
    remedy: 'Nothing was changed. Check the keys, and who published the chart.',
    retry: 'slowly',
  },
  ImmutableField: {
    meaning:
      'A field would change that Kubernetes does not allow to change, and the object cannot be recreated. Nothing was deleted.',
    remedy: 'Revert the change, or delete the object yourself and ask for the upgrade or the rollback again.',
    retry: 'slowly',
  },
  FieldConflict: {
    meaning: 'Another manager has changed a field that the chart sets.',
    remedy: 'Leave the field out of the chart, or let `forceConflicts` take it back.',
    retry: 'slowly',
  },
  ServerSideApplyRefused: {
    meaning: 'Server-side apply refuses an object that the API server takes from a client-side apply, as Helm 3 makes.',
    remedy: 'Only server-side apply refuses this, so set `serverSide: false`, or correct the chart.',
    retry: 'slowly',
  },
  ObjectExists: {
    meaning: 'An object or a hook of the chart exists and belongs to no release, or to another.',
    remedy: 'Set `takeOwnership` to adopt it.',
    retry: 'slowly',
  },
  ReleaseExists: {
    meaning: 'A release of this name holds another chart, and this HelmChart did not make it.',
    remedy: 'Choose another `releaseName`, or set `takeOwnership` to replace what it holds.',
    retry: 'slowly',
  },
  RemovedAPI: {
    meaning:
      "The release's stored manifest uses an API that the cluster no longer serves, and the Job did not repair it.",
    remedy: 'Use an image with the runner, or serve that API again.',
    retry: 'slowly',
  },
  ReleaseTooLarge: {
    meaning: "Helm's record of the revision is larger than the 1 MiB that a Secret or a ConfigMap can hold.",
    remedy: 'Leave files out of the chart with `.helmignore`, or split it, as into one chart for its CRDs.',
    retry: 'never',
  },
  Unsupported: {
    meaning: "The spec asks for something that the Job's image cannot do. Nothing was changed.",
    remedy: "Use an image with this release's runner and Helm 4, or remove the field.",
    retry: 'never',
  },
  ReleaseConflict: {
    meaning: 'Another HelmChart has deployed this release. This one takes over once that one is gone.',
    remedy:
      'Choose another `releaseName`, or delete the other HelmChart: in another namespace, with `deletionPolicy: Orphan`.',
    retry: 'always',
  },
  ReleaseLocked: {
    meaning: "Someone else's Helm is at work on the release, or was killed there.",
    remedy: 'Wait: the runner clears the lock once it is older than `timeout`.',
    retry: 'always',
  },
  MissingAPI: {
    meaning: 'The chart uses a kind that the cluster does not serve.',
    remedy: 'Install its CRD, or use a chart version that fits the cluster.',
    retry: 'always',
  },
  APIUnavailable: {
    meaning: 'The API server, or an aggregated API that the release uses, did not answer the Job or was too busy.',
    remedy: 'Check that the pod can reach the API server, and that `kubectl get apiservices` shows all as available.',
    retry: 'always',
  },
  WebhookFailed: {
    meaning: 'The API server could not call a webhook that has a say in one of the objects.',
    remedy: 'Check the pods and the certificate of the webhook that the message names.',
    retry: 'always',
  },
  UninstallIncomplete: {
    meaning: 'Helm has uninstalled the release, but some of its objects are still there.',
    remedy: 'See to whatever holds them, such as a finalizer whose controller has gone.',
    retry: 'always',
  },
  Forbidden: {
    meaning: "The Job's ServiceAccount, a quota or an admission policy does not allow what the chart needs.",
    remedy: 'Grant what the message names, or leave it out of the chart.',
  },
  TestFailed: {
    meaning: "The release was deployed, but one of the chart's tests failed.",
    remedy: 'Fix what the test reports.',
  },
  PlanOutdated: {
    meaning: 'The source now gives another chart than was approved. Nothing was applied, and a new plan is made.',
    retry: 'always',
  },
  VersionMismatch: {
    meaning: "The archive's Chart.yaml has another version than the one that was asked for. Nothing was applied.",
    remedy: 'Correct `version`, or the repository.',
    retry: 'slowly',
  },
  ReleaseNotRecorded: {
    meaning: 'Helm reported success, but its record does not show the new revision as deployed.',
    remedy: "Check the webhooks and policies that apply to Helm's Secrets in the release's namespace.",
    retry: 'always',
  },
  RevisionNotFound: {
    meaning: 'The release has no such revision.',
    remedy: 'Choose one from `helm history`, or remove the annotation.',
    retry: 'never',
  },
  HookFailed: {
    meaning: 'A hook of the chart failed or did not finish in time.',
    remedy: 'Fix the hook, or raise `timeout`.',
  },

  ChartNotFound: {
    meaning: 'The source has no such chart, version or ref. It may yet be published, so this is retried.',
    remedy: 'Check the spec against what the source has.',
    retry: 'always',
  },
  SourceUnavailable: {
    meaning: 'The chart could not be downloaded.',
    remedy: "Check that the Job's pod can reach the source, and the credentials and `repoCA`.",
    retry: 'always',
  },
  WorkloadNotReady: {
    meaning:
      'The objects were applied, but one has failed, was not healthy within the timeout, or did not stay so for the `soak`.',
    remedy:
      "Fix what is named. The Job's log has the warnings, and the last lines of each crash. A custom resource that is healthy needs a rule in `healthCheckExprs`.",
  },
  OutOfMemory: {
    meaning: 'The kernel killed Helm for using too much memory.',
    remedy: "Raise the Job's memory limit, `job.resources.limits.memory`.",
  },
  JobRejected: {
    meaning: 'The API server refused to create the Job or its values.',
    remedy: 'Check the quotas and admission policies of the namespace.',
    retry: 'always',
  },
  JobInterrupted: {
    meaning: "The Job's pod was deleted or evicted, or made no progress for too long, before Helm finished.",
    retry: 'always',
  },
  HelmFailed: {
    meaning: 'Helm failed for another reason, most often an object that the API server does not accept.',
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
