import type { FailureReason, ReasonInfo } from './reasons.js';

/** Where a chart stands when no Job has failed. */
export const STATE_REASONS = {
  Deployed: {
    group: 'nothing',
    meaning: 'The release is what the spec asks for.',
  },
  Ignored: {
    group: 'nothing',
    meaning: '`ignore` is set, or `ignoreWhen` is true.',
  },
  Queued: {
    group: 'nothing',
    meaning: 'A Job waits for a slot, or for an earlier Helm to end.',
    remedy: 'Wait, or raise `MAX_CONCURRENT_JOBS`.',
  },
  JobRunning: {
    group: 'nothing',
    meaning: 'A Job is at work.',
  },
  Uninstalling: {
    group: 'nothing',
    meaning: 'A Job is uninstalling the release.',
  },
  JobBlocked: {
    group: 'cluster',
    meaning: "The Job's pod cannot start, usually because of its image, a quota or a missing account.",
    remedy: 'Fix the cause. An edit of the HelmChart replaces the Job at once.',
  },
  ControllerBlocked: {
    group: 'cluster',
    meaning: 'The controller keeps failing to read or write something.',
    remedy:
      "It is tried again. If it lasts, check admission policies, webhooks and the controller's Role. If the status itself is refused, as it is by CRDs that are too old, only an event reports it.",
  },
  InvalidSpec: {
    group: 'spec',
    meaning: 'A field cannot be used.',
    remedy: 'Correct the field that the message names.',
  },
  ReferenceMissing: {
    group: 'cluster',
    meaning: 'A Secret, a ConfigMap or an entry of one is missing.',
    remedy: 'Create it: the chart then goes on by itself.',
  },
  InvalidTemplate: {
    group: 'spec',
    meaning: 'A template has an unknown variable or syntax.',
    remedy: "Correct the template or the cluster's variables.",
  },
  NotAllowed: {
    group: 'spec',
    meaning: "The spec goes beyond the admin's limits.",
    remedy: 'Remove the field, or ask the admin.',
  },
  DependencyNotReady: {
    group: 'nothing',
    meaning: 'A HelmChart in `dependsOn` is not Ready.',
  },
  DependencyMissing: {
    group: 'cluster',
    meaning: 'A HelmChart in `dependsOn` does not exist, or is not watched.',
    remedy: 'Create it: the chart then goes on by itself.',
  },
  DependencyCycle: {
    group: 'spec',
    meaning: '`dependsOn` has a cycle.',
    remedy: 'Remove one of the entries.',
  },
  DependentsExist: {
    group: 'decision',
    meaning: 'Other HelmCharts depend on this deleted one.',
    remedy: 'Delete them, or take this one out of their `dependsOn`.',
  },
  AwaitingApproval: {
    group: 'decision',
    meaning: 'A plan waits.',
    remedy: "To apply it, set the `helm.kubedex.com/approve` annotation to the plan's id.",
  },
  AwaitingWindow: {
    group: 'decision',
    meaning: 'An upgrade waits until `status.nextWindowAt`.',
    remedy: 'To upgrade now, set the `helm.kubedex.com/run` annotation.',
  },
  Held: {
    group: 'decision',
    meaning: 'A change waits for a hold to end.',
    remedy: 'To go on, remove the `helm.kubedex.com/hold` annotation.',
  },
  ReleaseMissing: {
    group: 'decision',
    meaning: 'The release was uninstalled, or its namespace was deleted.',
    remedy:
      'To install it again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, that happens at the next `interval`.',
  },
  ReleaseChanged: {
    group: 'decision',
    meaning: 'Someone else has made the newest revision.',
    remedy:
      'To deploy the spec again, set the `helm.kubedex.com/run` annotation. With `driftPolicy: Correct`, that happens at the next `interval`.',
  },
  RolledBack: {
    group: 'decision',
    meaning: 'The release was rolled back on request.',
    remedy:
      'It stays so until you edit the source, the values or the patches in the spec, or set the `helm.kubedex.com/run` annotation.',
  },
  DeletionProtected: {
    group: 'decision',
    meaning: 'The HelmChart was deleted despite `deletionProtection`, and nothing is uninstalled.',
    remedy: 'Set `deletionProtection` to false, with `deletionPolicy: Orphan` if the release should stay.',
  },
  ReleaseMoved: {
    group: 'spec',
    meaning: '`targetNamespace` or `releaseName` changed after the release was deployed.',
    remedy: 'Change it back. To move a release, create a second HelmChart, then delete the first.',
  },
} as const satisfies Record<string, ReasonInfo>;

export type Reason = FailureReason | keyof typeof STATE_REASONS;
