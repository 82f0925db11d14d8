/** What the controller and the runner in the job image say to each other. Either may be older than the other. */
import type { FailureReason } from './reasons.js';
import type { Spec } from './spec.js';
import type { Attempt, Changes, Drift, Place, Release } from './status.js';

/** The environment variable that holds the request, as JSON. */
export const REQUEST_VARIABLE = 'HELM_CONTROLLER_REQUEST';

/** Where the Job's container finds its files. A folder is there only if it has any. */
export const FOLDER = {
  files: '/config',
  secrets: '/secrets',
  /** In memory, and empty at the start. */
  decrypted: '/decrypted',
} as const;

/** In `FOLDER.secrets`. */
export const AGE_KEYS_FILE = 'age-keys';

/** The fields of the spec that the runner is given as they are. */
export const RUNNER_OPTIONS = [
  'failurePolicy',
  'waitStrategy',
  'serverSide',
  'forceConflicts',
  'takeOwnership',
  'overrideManagers',
  'insecureSkipTLSVerify',
  'helmVersion',
  'crdPolicy',
  'test',
  'driftPolicy',
  'driftIgnore',
] as const;

export type RunnerOptions = Pick<Spec, (typeof RUNNER_OPTIONS)[number]>;

/** On the command line of a Plan and a Check. */
export const DRY_RUN_FLAGS = ['--dry-run=server', '--hide-secret'];

/** What the runner needs to know beyond Helm's command line. */
export interface RunnerRequest {
  action: Attempt['action'];
  /** The HelmChart, as `namespace/name`. */
  chart: string;
  release: Place;
  /** The labels that mark a revision as made by this HelmChart, these inputs and this Job. */
  labels: Record<string, string>;
  /** Whether status says that this HelmChart has deployed the release, perhaps under another UID before a restore. */
  hasDeployed?: boolean;
  timeoutSeconds: number;
  /** How many arguments, after `upgrade --install NAME`, name the chart and say how to fetch it. */
  chartArgCount: number;
  /** The values files that SOPS has encrypted. Helm's arguments name the decrypted ones. */
  decrypt: { field: string; from: string; to: string }[];
  /** For an uninstall or a rollback: some of the release's values are secret, so its output must show none. */
  hideValues?: boolean;
  options: RunnerOptions;
  /** Upgrade even if the deployed revision was made from these inputs. */
  force?: boolean;
  /** The digest that the chart's archive had when it was planned. */
  chartDigest?: string;
  /** For a Check: whether the source can give another chart than it did. */
  sourceMayMove?: boolean;
  /** The environment variables from `job.env` whose values come from Secrets. */
  secretVariables?: string[];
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
  /** From a Plan, unless the release was made from these inputs already. */
  plan?: Changes & { chartVersion: string; chartDigest?: string };
  /** From a Check. */
  outdated?: Release['outdated'];
  drift?: Drift;
  /** Without a reason, the controller finds one from the message. */
  error?: { reason?: FailureReason; message: string };
  /** Things that the user should hear of, as Warning events. */
  warnings?: { reason: string; message: string }[];
}
