/** The names that the controller writes to the cluster. Stored objects hold them, so none may ever change. */

export const GROUP = 'helm.kubedex.com';
export const API_VERSION = `${GROUP}/v1`;
export const FINALIZER = `finalizer.${GROUP}`;

export const LABEL = {
  /** On Jobs, pods, ConfigMaps and releases: the HelmChart's name, shortened to fit a label. */
  chart: `${GROUP}/chart`,
  /** On Jobs, pods, ConfigMaps and releases: the HelmChart's UID, which proves that the controller made them. */
  chartUid: `${GROUP}/chart-uid`,
  /** On releases: the HelmChart's namespace. */
  chartNamespace: `${GROUP}/chart-namespace`,
  /** On releases: the digest of the inputs that made the revision. */
  digest: `${GROUP}/digest`,
  /** On releases: a digest of the `run` annotation that the revision answered. */
  run: `${GROUP}/run`,
  /** On releases: the Job that made the revision. */
  job: `${GROUP}/job`,
  /** On releases: the number of the revision that the Job made. A revision that only copies the labels has another. */
  revision: `${GROUP}/revision`,
  /** On releases: the revision's own number, once it is known to have been deployed and to have passed its tests. */
  good: `${GROUP}/good`,
  /** On releases: a digest of the source that resolved to the revision's chart. */
  source: `${GROUP}/source`,
  /** On releases: which of the revision's values were secret, by their paths alone. */
  secretKeys: `${GROUP}/secret-keys`,
  /** On releases: whether `postRenderers` or `commonMetadata` had a part in the revision's manifest. */
  patched: `${GROUP}/patched`,
} as const;

export const ANNOTATION = {
  /** On a HelmChart: a new value forces a run. */
  run: `${GROUP}/run`,
  /** On a HelmChart: the id of the plan that may be applied. */
  approve: `${GROUP}/approve`,
  /** On a HelmChart: approvals of risks that `diff -f` has given ahead of the plan, separated by commas. */
  approveRisks: `${GROUP}/approve-risks`,
  /** On a HelmChart: who has set `approve`. An admission policy holds it to the user who writes it. */
  approvedBy: `${GROUP}/approved-by`,
  /** On a HelmChart: a new value, which starts with a revision's number, rolls back to it. */
  rollback: `${GROUP}/rollback`,
  /** On a HelmChart: while it is there, only a rollback changes the release. Its value says why. */
  hold: `${GROUP}/hold`,
  /** On Jobs, pods and ConfigMaps: the HelmChart's whole name. */
  chart: `${GROUP}/chart`,
  /** On Jobs and pods: the attempt that the Job carries out, as JSON. */
  attempt: `${GROUP}/attempt`,
  /** On a Job's pod: it has a value once a newer change waits, so that the runner ends its wait or its soak. */
  superseded: `${GROUP}/superseded`,
  /** In the Chart.yaml of a chart from Git: its commit, the tag that a range chose, and a digest of its files. */
  commit: `${GROUP}/commit`,
  tag: `${GROUP}/tag`,
  content: `${GROUP}/content`,
  /** On a CRD from a chart's crds/: the releases that have written it, and a digest of the text last written. */
  writtenBy: `${GROUP}/written-by`,
  written: `${GROUP}/written`,
} as const;

/** A `run` annotation that starts with this has a range resolved again. */
export const LATEST = 'latest';

export const HELM_CONTAINER = 'helm';
/** The volume of a Job's pod that holds the Secret made for it. */
export const SECRETS_VOLUME = 'secrets';

/** The account that Jobs run as, unless the admin or the HelmChart names another. */
export const DEFAULT_ACCOUNT = 'helm-runner';

/** The plugin's command that creates an account for Jobs. */
export function enableCommand(namespace: string, account: string): string {
  return `kubectl helmchart enable ${namespace}${account === DEFAULT_ACCOUNT ? '' : ` --service-account ${account}`}`;
}
