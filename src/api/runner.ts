/** What the controller and the runner in the job image say to each other. Either may be older than the other. */
import type { FailureReason } from './reasons.js';
import type { Spec } from './spec.js';
import type { Place } from './status.js';

/** The environment variable that holds the request, as JSON. */
export const REQUEST_VARIABLE = 'HELM_CONTROLLER_REQUEST';

export type RunnerOptions = Pick<
  Spec,
  'failurePolicy' | 'waitStrategy' | 'serverSide' | 'forceConflicts' | 'takeOwnership' | 'overrideManagers'
>;

/** What the runner needs to know beyond Helm's command line. */
export interface RunnerRequest {
  action: 'Apply' | 'Uninstall';
  /** The HelmChart, as `namespace/name`. */
  chart: string;
  release: Place;
  /** The labels that mark a revision as made by this HelmChart, these inputs and this Job. */
  labels: Record<string, string>;
  timeoutSeconds: number;
  /** The arguments that name the chart and say how to fetch it. */
  chartArgs: string[];
  options: RunnerOptions;
}

export interface DeployedRevision {
  revision: number;
  chartVersion: string;
  appVersion?: string;
}

/** The container's termination message, as JSON. */
export interface RunnerReport {
  /** Tells a report from whatever else an image may leave there. */
  runner: 1;
  /** Whether a release with this HelmChart's labels now exists. Absent if the runner could not look. */
  owned?: boolean;
  deployed?: DeployedRevision;
  /** Whether a rollback was begun. The controller then tries no more, so that the release does not flap. */
  rolledBack?: boolean;
  /** Without a reason, the controller finds one from the message. */
  error?: { reason?: FailureReason; message: string };
  /** Things that the user should hear of, as Warning events. */
  warnings?: { reason: string; message: string }[];
}
