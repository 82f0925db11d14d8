/** What the controller asks of the runner in the job image. `outcome.ts` has the answer. */
import type { DeletionPolicy, Spec } from '../spec/spec.js';
import type { Approval } from '../spec/workflow.js';
import type { FetchedChart, Place } from '../status/status.js';

/** It changes whenever the request or the outcome does. A runner refuses a request of any other protocol. */
export const PROTOCOL = 2;

/** The environment variable that holds an `Envelope`, as JSON. */
export const REQUEST_VARIABLE = 'HELM_CONTROLLER_REQUEST';

/** The request is one level down, so that a runner which knows of no protocol finds nothing to act on. */
export interface Envelope {
  protocol: number;
  request: RunnerRequest;
}

/** Where the Job's container finds its files. A folder is there only if it has any. */
export const FOLDER = {
  files: '/config',
  secrets: '/secrets',
  /** In memory, and empty at the start. */
  decrypted: '/decrypted',
  /** What the kubelet shows of the pod itself. */
  pod: '/pod',
} as const;

/** The file in `FOLDER.pod` that has the pod's `superseded` annotation. */
export const SUPERSEDED_FILE = 'superseded';

/** The environment variables that hold the login for a chart's source. */
export const LOGIN = { username: 'REPO_USERNAME', password: 'REPO_PASSWORD' } as const;

/** It holds the digest of the inputs, if a Secret has a part in those. The request's `labels` then lack it. */
export const DIGEST_VARIABLE = 'INPUTS_DIGEST';

/** The kinds, of the group `apps`, whose pods make a release healthy. */
export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

export type PatchFields = Pick<Spec, 'postRenderers' | 'commonMetadata'>;

/** The fields of the spec that the runner is given as they are. */
export const RUNNER_OPTIONS = [
  'driver',
  'wait',
  'waitForJobs',
  'waitStrategy',
  'healthCheckExprs',
  'disableHooks',
  'skipSchemaValidation',
  'maxHistory',
  'failurePolicy',
  'serverSide',
  'forceConflicts',
  'takeOwnership',
  'overrideManagers',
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

/** The paths of the certificates and keys that it takes to fetch and verify a chart. */
export type AccessFiles = Partial<
  Record<
    | 'ca'
    | 'clientCertificate'
    | 'clientKey'
    | 'registryConfig'
    | 'keyring'
    | 'cosignKeys'
    | 'sshIdentity'
    | 'knownHosts'
    | 'bearerToken',
    string
  >
>;

/** Where a chart is, and how to get at it. */
export interface ChartLocation {
  /** A `Path` is in the Job's container, and an `Alias` begins with a repository that the image knows. */
  kind: 'Repository' | 'Registry' | 'Archive' | 'Git' | 'Path' | 'Alias';
  chart: string;
  repo?: string;
  /** The version, range or Git ref. */
  version?: string;
  /** Whether the variables of `LOGIN` are set. */
  hasLogin?: boolean;
  passesCredentials?: boolean;
  insecureSkipTLSVerify?: boolean;
  plainHTTP?: boolean;
  files: AccessFiles;
}

/** A file of values, or one that holds a single value. */
export interface ValuesInput {
  /** Where in the HelmChart or its HelmChartConfig it comes from. */
  field: string;
  path: string;
  isSecret?: boolean;
  /** The key of the single value, as Helm's flags spell it. */
  targetPath?: string;
  /** Where the file is as SOPS has encrypted it. The runner decrypts it to `path`. */
  encryptedPath?: string;
}

/** Values by their keys, as Helm's flags spell those. Helm reads a JSON number as a float, so integers are set again. */
export type Assignments = Record<'json' | 'integers', [key: string, value: unknown][]>;

/** What the spec's source is, as far as the release's labels record it. */
export interface SourceIdentity {
  /** Of `chart`, `repo`, `version` and `git`. */
  digest: string;
  /** The range or Git ref as the spec has it, or "" for the newest chart. Absent if the source names one chart. */
  range?: string;
  isGit?: boolean;
}

interface CommonRequest {
  /** The HelmChart. */
  chart: Place;
  release: Place;
  /** The labels that mark a revision as made by this HelmChart, these inputs and this Job. */
  labels: Record<string, string>;
  /** Whether status says that this HelmChart has deployed the release, perhaps under another UID before a restore. */
  hasDeployed?: boolean;
  timeoutSeconds: number;
  /** How long a new revision has to stay healthy before it is good. */
  soakSeconds?: number;
  options: RunnerOptions;
  /** It tells whether a HelmChart among the release's objects would take its data along. */
  defaultDeletionPolicy: DeletionPolicy;
  /** The environment variables from `job.env` whose values come from Secrets. */
  secretVariables?: string[];
}

export interface UpgradeRequest extends CommonRequest {
  action: 'Apply' | 'Plan' | 'Check';
  location: ChartLocation;
  source: SourceIdentity;
  /** Whether to take the newest chart, and not the one that the source resolved to before. */
  followsSource?: boolean;
  /** Whether to do so unless a revision has already answered the `run` annotation. */
  asksForLatest?: boolean;
  hasSecretDigest?: boolean;
  /** For a preview: the kinds that the cluster lacks come with another chart, so their objects are left untried. */
  expectsKinds?: boolean;
  /** For a preview: the key of a HelmChart that the same change deletes, and whose release this one takes over. */
  predecessor?: string;
  createsNamespace?: boolean;
  /** Lowest first. */
  values: ValuesInput[];
  set: Assignments;
  ageKeysFile?: string;
  /** It has the `PatchFields`, as JSON. They may be too large for the request. */
  patchesFile?: string;
  /** It says which risks stop an Apply, which then makes a plan instead. */
  approval: Approval;
  /** The plan that an Apply carries out, whose version `location` names. */
  approved?: { chartDigest?: string; riskDigests?: string };
  /** For an Apply that has failed before: write nothing unless the API server takes every object in a dry run. */
  triesFirst?: boolean;
  /** For a Check: whether the source can give another chart than it did. */
  sourceMayMove?: boolean;
  /**
   * For a Check of a release that is known not to be at the spec, so that only its deployed revision counts. The source
   * is looked at only if this has a chart to compare with: that of the plan that waits, or of the upgrade that failed.
   */
  pending?: Partial<FetchedChart>;
}

/** These work from Helm's record, and get no Secret. */
interface RecordRequest extends CommonRequest {
  /** Some of the release's values are secret, so the output shows none of a revision that does not say which. */
  hideValues?: boolean;
}

export interface RollbackRequest extends RecordRequest {
  action: 'Rollback';
  revision: number;
  source: SourceIdentity;
}

export interface UninstallRequest extends RecordRequest {
  action: 'Uninstall';
  /** Whether the release's data is deleted too. */
  purges?: boolean;
}

export type RunnerRequest = UpgradeRequest | RollbackRequest | UninstallRequest;

/** Whether the runner may come to wait for a rollout, or to soak one. Only those end early for a newer change. */
export function makesRevision({ action }: Pick<RunnerRequest, 'action'>): boolean {
  return action === 'Apply' || action === 'Rollback';
}

export function rollsBack({ failurePolicy }: RunnerOptions): boolean {
  return failurePolicy === 'rollback' || failurePolicy === 'rollbackAndRetry';
}
