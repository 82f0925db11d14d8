import type { FailureReason, ReasonInfo } from './reasons.js';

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
    meaning: '`valuesTemplate`, `ignoreWhen` or `version` uses an unknown variable, or syntax that is not allowed.',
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
    meaning:
      'A change is planned. Either `approval` holds it, or it would delete data or drop the values of an adopted release.',
    remedy: "To apply it, set the `helm.kubedex.com/approve` annotation to the plan's id.",
  },
  AwaitingWindow: {
    meaning: 'An upgrade is due, and none of `windows` is open. `status.nextWindowAt` says when one will be.',
    remedy: 'To upgrade now, set the `helm.kubedex.com/run` annotation.',
  },
  Held: {
    meaning: 'An install, upgrade or uninstall is due, and the HelmChart has the `helm.kubedex.com/hold` annotation.',
    remedy: 'To go on, remove the `helm.kubedex.com/hold` annotation.',
  },
  ReleaseMissing: {
    meaning: 'Helm has no record of the release. It was uninstalled, or its namespace was deleted.',
    remedy:
      'To install it again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, that happens at the next `interval`.',
  },
  ReleaseChanged: {
    meaning: 'Someone else has made the newest revision, as with `helm upgrade` or `helm rollback`.',
    remedy:
      'To deploy the spec again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, that happens at the next `interval`.',
  },
  RolledBack: {
    meaning: 'The release was rolled back on request, and differs from the spec.',
    remedy:
      'It stays so until you edit the chart or the values in the spec, or set the `helm.kubedex.com/run` annotation.',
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

export type Reason = FailureReason | keyof typeof STATE_REASONS;
