/** The controller's settings that stand in for what a HelmChart leaves out. */
import type { HelmChart } from '../api/chart.js';
import type { Receiver } from '../api/notifications.js';
import type { JobDefaults } from '../api/spec/job.js';
import type { DeletionPolicy, Spec } from '../api/spec/spec.js';
import type { Approval } from '../api/spec/workflow.js';
import type { Attempt } from '../api/status/memory.js';
import type { Release } from '../api/status/record.js';
import { DURATION_RULE, parseDuration } from '../api/syntax/duration.js';
import { SPEC } from './validation/field.js';
import { InvalidInput } from './validation/invalid.js';
import type { Limits } from './validation/limits.js';

export interface Defaults extends Limits {
  jobImage: string;
  jobServiceAccount: string;
  jobDefaults: JobDefaults;
  jobUser: 'Fixed' | 'Assigned';
  /** `host:port`, or "" for the `kubernetes` Service. */
  bootstrapApiServer: string;
  helmTimeout: number;
  stableRepoUrl: string;
  minInterval: number;
  defaultDeletionPolicy: DeletionPolicy;
  defaultApproval: Approval;
  notifications: Receiver[];
  notificationDelay: number;
  /** The proxy variables of the controller's environment. */
  proxy: Record<string, string>;
}

export function approvalOf({ approval }: Spec, { defaultApproval }: Defaults): Approval {
  return approval ?? defaultApproval;
}

export function deletionPolicyOf({ deletionPolicy }: Spec, { defaultDeletionPolicy }: Defaults): DeletionPolicy {
  return deletionPolicy ?? defaultDeletionPolicy;
}

export function timeoutOf({ spec }: HelmChart, defaults: Defaults): number {
  return parseDuration(spec.timeout ?? '') ?? defaults.helmTimeout;
}

/** Apart from `timeoutOf`, since a bad timeout must not stop an uninstall or a rollback. */
export function checkTimeout({ timeout }: Spec): void {
  if (timeout !== undefined && parseDuration(timeout) === undefined) {
    throw new InvalidInput('InvalidSpec', SPEC.at('timeout'), DURATION_RULE);
  }
}

export function checkForceReplace({ forceReplace, serverSide, overrideManagers = [] }: Spec): void {
  const rival = (String(serverSide) === 'true' && 'serverSide') || (overrideManagers.length > 0 && 'overrideManagers');
  if (!forceReplace || !rival) return;
  throw new InvalidInput(
    'InvalidSpec',
    SPEC.at('forceReplace'),
    `rules out server-side apply, which ${rival} asks for`,
  );
}

export function checkFailurePolicy(spec: Spec, defaults: Defaults): void {
  const approval = approvalOf(spec, defaults);
  if (approval === 'Automatic' || spec.failurePolicy !== 'reinstall') return;
  const setting = `approval: ${approval}${spec.approval ? '' : ", which is the controller's DEFAULT_APPROVAL"}`;
  const cause = `reinstall would delete objects that no plan showed, so it cannot go with ${setting}`;
  throw new InvalidInput('InvalidSpec', SPEC.at('failurePolicy'), cause);
}

/** The seconds between checks, if there are any. Throws InvalidInput if `interval` cannot be used. */
export function intervalOf({ interval }: Spec, { minInterval }: Defaults): number | undefined {
  if (interval === undefined) return undefined;
  const seconds = parseDuration(interval);
  if (!seconds) throw new InvalidInput('InvalidSpec', SPEC.at('interval'), DURATION_RULE);
  return Math.max(seconds, minInterval);
}

export function imageFor(
  { spec }: HelmChart,
  action: Attempt['action'],
  known: Release | undefined,
  defaults: Defaults,
): string {
  // If no Job ever succeeded, a release of that name may be someone else's. The runner checks; a plain Helm would not.
  const needsRunner = action === 'Uninstall' && !known?.digest;
  return (!needsRunner && spec.jobImage?.trim()) || defaults.jobImage;
}
