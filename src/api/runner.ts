/** What the controller and the runner in the job image say to each other. Either may be older than the other. */
import type { FailureReason } from './reasons.js';
import type { Spec } from './spec/spec.js';
import type { Attempt, Changes, Drift, FetchedChart, Place, Release, ReleaseFinding } from './status.js';

/** The environment variable that holds the request, as JSON. */
export const REQUEST_VARIABLE = 'HELM_CONTROLLER_REQUEST';

/** Where the Job's container finds its files. A folder is there only if it has any. */
export const FOLDER = {
  files: '/config',
  secrets: '/secrets',
  /** In memory, and empty at the start. */
  decrypted: '/decrypted',
} as const;

/** The files that only the runner reads. Each is there only if the Job needs it. */
export const FILE = {
  ageKeys: `${FOLDER.secrets}/age-keys`,
  sshIdentity: `${FOLDER.secrets}/identity`,
  bearerToken: `${FOLDER.secrets}/bearer-token`,
  knownHosts: `${FOLDER.files}/known_hosts`,
  cosignKeys: `${FOLDER.files}/cosign.pub`,
  /** The `PatchFields`, as JSON. They may be too large for the request. */
  patches: `${FOLDER.files}/patches.json`,
} as const;

/** Where the runner finds a path of `FOLDER` or `FILE`. */
export function mountedAt({ root = '' }: RunnerRequest, path: string): string {
  return root + path;
}

/** The kinds, of the group `apps`, whose pods make a release healthy. */
export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

export type PatchFields = Pick<Spec, 'postRenderers' | 'commonMetadata'>;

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
  'valuesFiles',
  'cleanupOnFail',
  'forceReplace',
] as const;

export type RunnerOptions = Pick<Spec, (typeof RUNNER_OPTIONS)[number]>;

/** On the command line of a Plan and a Check. */
export const DRY_RUN_FLAGS = ['--dry-run=server', '--hide-secret'];

/** On the command line of an upgrade that needs the runner. Only the runner has it, so a plain Helm refuses. */
export const POST_RENDERER = 'helm-controller-runner';
export const POST_RENDERER_FLAG = `--post-renderer=${POST_RENDERER}`;

/** The parts of a request that no runner may skip. An older one ignores a field that it does not know. */
export const SAFEGUARDS = [
  'keepOnUpgrade',
  'pending',
  'git',
  'valuesFiles',
  'postRenderers',
  'cosign',
  'provenance',
  'rollbackAndRetry',
  'cleanupOnFail',
  'forceReplace',
  'disableHooks',
  'risks',
] as const;

export type Safeguard = (typeof SAFEGUARDS)[number];

export function needs({ action }: RunnerRequest, safeguard: Safeguard): boolean {
  return action.split('+').includes(safeguard);
}

export function rollsBack({ failurePolicy }: RunnerOptions): boolean {
  return failurePolicy === 'rollback' || failurePolicy === 'rollbackAndRetry';
}

/** Which data objects an upgrade may delete: `none`, `any`, or just those of a plan, by its `removals`. */
export type Removals = 'none' | 'any' | (string & {});

/** What the runner needs to know beyond Helm's command line. */
export interface RunnerRequest {
  /** Each of the `SAFEGUARDS` that the Job needs follows a "+", so that a runner which lacks it refuses the action. */
  action: Attempt['action'] | `${Attempt['action']}+${string}`;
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
  /** A check has found an upgrade due, although the inputs are the same. */
  force?: boolean;
  source?: {
    /** Of `chart`, `repo`, `version` and `git`. */
    digest: string;
    /** The range or Git ref as the spec has it, or "" for the newest chart. Absent if the source names one chart. */
    range?: string;
    /** Whether to take the newest chart, and not the one that the source resolved to before. */
    follows: boolean;
    isGit?: boolean;
  };
  /** Absent if a person's change is the cause, as far as the controller knows. */
  mayRemove?: Removals;
  /** The risks that an Apply may run: `none`, or those of a plan, by its `riskDigests`. Any other gets a plan instead. */
  mayRisk?: string;
  /** Whether the arguments name the version that a plan was made for. */
  isApproved?: boolean;
  /** The digest that the chart's archive had when it was planned. */
  chartDigest?: string;
  /** For a Check: whether the source can give another chart than it did. */
  sourceMayMove?: boolean;
  /**
   * For a Check of a release that is known not to be at the spec, so that only its deployed revision counts. The source
   * is looked at only if this has a chart to compare with: that of the plan that waits, or of the upgrade that failed.
   */
  pending?: Partial<FetchedChart>;
  /** For an Apply that has failed before: write nothing unless the API server takes every object in a dry run. */
  triesFirst?: boolean;
  /** The environment variables from `job.env` whose values come from Secrets. */
  secretVariables?: string[];
  /** The folder that has the `FOLDER`s in it, where the plugin stands in for a pod. */
  root?: string;
}

export interface DeployedRevision {
  revision: number;
  chartVersion: string;
  appVersion?: string;
  commit?: string;
  previousRevision?: number;
  /** Each as `Kind namespace/name`. */
  workloads?: string[];
}

/** The container's termination message, as JSON. */
export interface RunnerReport {
  /** Tells a report from whatever else an image may leave there. */
  runner: 1;
  /** Whether the runner protects data objects and other releases' objects, and verifies Helm's result. */
  reviews?: boolean;
  /** Whether a release with this HelmChart's labels now exists. Absent if the runner could not look. */
  owned?: boolean;
  deployed?: DeployedRevision;
  /** From an Apply: whether that revision was deployed and good before the Job began, as after a restore. */
  unchanged?: boolean;
  /** Whether a rollback was begun. The controller then tries no more, so that the release does not flap. */
  rolledBack?: boolean;
  /** Whether the newest revision has failed, so that the objects may be partly its own and partly the deployed one's. */
  partlyApplied?: boolean;
  /** From an Apply or a Plan that failed after it had fetched the chart. */
  tried?: FetchedChart;
  /** From a Plan, unless the release was made from these inputs already, and from an Apply that a risk has stopped. */
  plan?: Changes & FetchedChart & { removals?: string; riskDigests?: string; replaces?: number };
  /** From a Check. One that could not do all of its work has an error, and still reports what it found. */
  release?: ReleaseFinding;
  outdated?: Release['outdated'];
  drift?: Drift;
  /** Without a reason, the controller finds one from the message. `mayHeal` has a final reason retried slowly. */
  error?: { reason?: FailureReason; message: string; mayHeal?: boolean };
  /** Things that the user should hear of, as Warning events. */
  warnings?: { reason: string; message: string }[];
}
