/** Every reason that a condition can give. The troubleshooting table is generated from these. */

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

/** Where a chart stands when no Job has failed. */
export const STATE_REASONS = {
  Deployed: { meaning: 'The release is what the spec asks for.' },
  Ignored: {
    meaning: '`ignore` is set or `ignoreWhen` is true. Ready stays True only while the spec is what is deployed.',
  },
  Queued: {
    meaning: 'A Job is due, and waits for a free slot or for an earlier Helm process to end.',
    remedy: 'Wait, or raise `MAX_CONCURRENT_JOBS`.',
  },
  JobRunning: { meaning: 'A Job is installing, upgrading, planning or rolling back the release.' },
  Uninstalling: { meaning: 'A Job is uninstalling the release.' },
  JobBlocked: {
    meaning: "The Job's pod cannot be created, scheduled or started. The message has the cause.",
    remedy: 'Fix the cause. An edit of the HelmChart replaces the Job at once.',
  },
  ControllerBlocked: {
    meaning:
      "The controller cannot read the HelmChart's inputs, or cannot make a write that it needs. The message has the first cause, and its log the latest.",
    remedy: "It is tried again. If it lasts, check admission policies, webhooks and the controller's Role.",
  },
  InvalidSpec: { meaning: 'A field cannot be used.', remedy: 'Correct the field that the message names.' },
  ReferenceMissing: {
    meaning:
      'A Secret or ConfigMap that the spec names, or an entry of it, does not exist. The release is left as it is.',
    remedy: 'Create it: the chart then goes on by itself.',
  },
  InvalidTemplate: {
    meaning: '`valuesTemplate` or `ignoreWhen` uses an unknown variable, or syntax that is not allowed.',
    remedy: "Correct the template or the cluster's variables.",
  },
  NotAllowed: {
    meaning: "The spec asks for an account, an image or a privilege that the controller's admin has not allowed.",
    remedy: 'Remove the field, or ask the admin.',
  },
  DependencyNotReady: {
    meaning: 'A HelmChart in `dependsOn` is not Ready at its current generation, or is being deleted.',
  },
  DependencyMissing: {
    meaning: 'A HelmChart in `dependsOn` does not exist, or this controller does not watch it.',
    remedy: 'Create it: the chart then goes on by itself.',
  },
  DependencyCycle: {
    meaning: 'The chart depends on itself, directly or through others.',
    remedy: 'Remove one of the entries.',
  },
  DependentsExist: {
    meaning: 'The HelmChart is deleted, but others still depend on its release.',
    remedy: 'Delete them, or take this one out of their `dependsOn`.',
  },
  AwaitingApproval: {
    meaning: 'A change is planned. Either `approval` is Manual, or nobody asked for the upgrade and it deletes data.',
    remedy: "To apply it, set the `helm.kubedex.com/approve` annotation to the plan's id.",
  },
  ReleaseMissing: {
    meaning: 'A check has found no release. It was uninstalled, or its namespace was deleted.',
    remedy:
      'To install it again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, the next check does that.',
  },
  ReleaseChanged: {
    meaning: 'A check has found a revision that someone else made, as with `helm upgrade` or `helm rollback`.',
    remedy:
      'To deploy the spec again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, the next check does that.',
  },
  RolledBack: {
    meaning: 'The release was rolled back on request, and differs from the spec.',
    remedy: 'It stays so until the source, the values or the `helm.kubedex.com/run` annotation change.',
  },
  DeletionProtected: {
    meaning:
      'The HelmChart was deleted despite `deletionProtection`, since no admission policy refused it. Nothing is uninstalled.',
    remedy: 'Set `deletionProtection` to false, with `deletionPolicy: Orphan` if the release should stay.',
  },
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
      "The chart's templates failed with these values. If they ask the cluster anything, they are retried slowly.",
    remedy: 'Correct the values or the chart.',
    retry: 'never',
  },
  ImmutableField: {
    meaning: 'The upgrade changes a field that Kubernetes does not allow to change. Nothing was deleted.',
    remedy: 'Revert the change, or delete the object yourself and set the `helm.kubedex.com/run` annotation.',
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
    meaning: 'An object of the chart exists and belongs to no release, or to another.',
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
    remedy: 'Use an image with the current runner, or serve that API again.',
    retry: 'slowly',
  },
  ReleaseTooLarge: {
    meaning: "Helm's record of the revision is larger than the 1 MiB that a Secret or a ConfigMap can hold.",
    remedy: 'Leave files out of the chart with `.helmignore`, or split it, as into one chart for its CRDs.',
    retry: 'never',
  },
  Unsupported: {
    meaning: "The spec asks for something that the Job's Helm cannot do. Nothing was changed.",
    remedy: 'Use an image with the current runner and Helm 4, or remove the field.',
    retry: 'never',
  },
  ReleaseConflict: {
    meaning: 'Another HelmChart has deployed this release. This one takes over once that one is gone.',
    remedy: 'Choose another `releaseName`, or delete the other HelmChart with `deletionPolicy: Orphan`.',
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
    meaning: 'The API server, or an aggregated API that the release uses, did not answer the Job.',
    remedy: 'Check that the pod can reach the API server, and that `kubectl get apiservices` shows all as available.',
    retry: 'always',
  },
  WebhookFailed: {
    meaning: 'The API server could not call a webhook that has a say in one of the objects.',
    remedy: 'Check the pods and the certificate of the webhook that the message names.',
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
  ApprovalRequired: {
    meaning: 'The upgrade would delete a data object that nobody has agreed to lose.',
    remedy: 'Nothing was applied. The upgrade needs a plan that someone approves.',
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
    meaning: 'The repository has no such chart or version. It may yet be published, so this is retried.',
    remedy: 'Check `chart`, `repo` and `version`.',
    retry: 'always',
  },
  SourceUnavailable: {
    meaning: 'The chart could not be downloaded.',
    remedy: "Check that the Job's pod can reach the source, and the credentials and `repoCA`.",
    retry: 'always',
  },
  WorkloadNotReady: {
    meaning: 'The objects were applied, but were not healthy within the timeout.',
    remedy: 'Fix the workload, or raise `timeout`. If it is a healthy custom resource, set `waitStrategy: legacy`.',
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
export type Reason = FailureReason | keyof typeof STATE_REASONS;

export function isFailureReason(reason: string): reason is FailureReason {
  return Object.hasOwn(FAILURE_REASONS, reason);
}

export function failureInfo(reason: FailureReason): ReasonInfo {
  return FAILURE_REASONS[reason];
}
