/** Creates the ServiceAccount that Jobs run as, and binds a role to it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { currentCondition } from '../../api/chart.js';
import { GROUP } from '../../api/names.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import type { Cluster } from '../../kube/cluster.js';
import type { V1ObjectMeta } from '../../kube/types.js';
import { warnIfUnwatched } from './controllers.js';

const RBAC = 'rbac.authorization.k8s.io';
/** The steps that remove the controller find the account and its binding by these labels. */
const LABELS = { [`${GROUP}/created-by`]: 'enable' };
const POLL_MS = 500;
const TIMEOUT_MS = 20_000;

export interface RunnerAccount {
  account: string;
  namespace: string;
  isClusterAdmin: boolean;
}

/** Returns the ServiceAccount and its binding. `owner` is the metadata of the live namespace. */
export function accountObjects(
  { account, namespace, isClusterAdmin }: RunnerAccount,
  owner?: V1ObjectMeta,
): AccountObject[] {
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace, labels: LABELS } },
    bindingFor(account, namespace, isClusterAdmin, owner),
  ];
}

/** Applies the account's objects, and resolves once the Jobs that waited for the account have gone on. */
export async function applyAccount(
  cluster: Cluster,
  wanted: RunnerAccount,
  { onApplied, warn }: { onApplied: (object: AccountObject) => void; warn: (text: string) => void },
): Promise<void> {
  const { account, namespace, isClusterAdmin } = wanted;
  const namespaces = cluster.resource<{ metadata: V1ObjectMeta }>('v1', 'namespaces');
  const owner = isClusterAdmin ? await namespaces.get({ namespace: '', name: namespace }) : undefined;
  for (const object of accountObjects(wanted, owner?.metadata)) {
    const { apiVersion, kind, metadata } = object;
    await cluster.resource(apiVersion, `${kind.toLowerCase()}s`).apply({ namespace: '', ...metadata }, object);
    onApplied(object);
  }
  if (!isClusterAdmin) await warnIfClusterAdmin(cluster, account, namespace, warn);
  await warnIfUnwatched(cluster, [namespace], warn);
  if (!(await unblockJobs(cluster, account, namespace).catch(() => false)))
    warn('a HelmChart that waits for this account may take a minute to go on');
}

async function warnIfClusterAdmin(
  cluster: Cluster,
  account: string,
  namespace: string,
  warn: (text: string) => void,
): Promise<void> {
  const { name } = bindingFor(account, namespace, true).metadata;
  const bindings = cluster.resource<{ metadata: V1ObjectMeta }>(`${RBAC}/v1`, 'clusterrolebindings');
  const binding = await bindings.get({ namespace: '', name }).catch(() => undefined);
  if (!binding) return;
  const remedy = binding.metadata.annotations?.['meta.helm.sh/release-name']
    ? "set runner.clusterRole in the controller's chart"
    : `run: kubectl delete clusterrolebinding ${name}`;
  warn(`${account} is still a cluster admin. To end that, ${remedy}`);
}

/**
 * Kubernetes waits up to a minute before it tries again to create a Job's pod, unless the Job is edited.
 * Returns whether every HelmChart has gone on.
 */
async function unblockJobs(cluster: Cluster, account: string, namespace: string): Promise<boolean> {
  const edit = { metadata: { annotations: { [`${GROUP}/enabled-at`]: new Date().toISOString() } } };
  const blockedJobs = async (): Promise<string[]> =>
    (await cluster.charts.list(namespace, {})).flatMap((chart) =>
      currentCondition(chart, 'Ready')?.reason === 'JobBlocked' ? (latestIn(readRecord(chart))?.jobName ?? []) : [],
    );
  const awaiting: string[] = [];
  for (const name of await blockedJobs()) {
    const job = await cluster.jobs.get({ namespace, name });
    if (job?.spec?.template.spec?.serviceAccountName !== account || job.status?.active) continue;
    await cluster.jobs.merge({ namespace, name }, edit);
    awaiting.push(name);
  }
  for (let waited = 0; waited < TIMEOUT_MS; waited += POLL_MS) {
    if (!(await blockedJobs()).some((name) => awaiting.includes(name))) return true;
    await sleep(POLL_MS);
  }
  return false;
}

interface AccountObject {
  apiVersion: string;
  kind: string;
  metadata: V1ObjectMeta & { name: string };
  roleRef?: object;
  subjects?: object[];
}

/**
 * The binding has the same name as the one in the controller's chart. A ClusterRoleBinding that the namespace owns is
 * deleted with it, and so grants nothing to someone who later creates a namespace of the same name.
 */
function bindingFor(account: string, namespace: string, isClusterAdmin: boolean, owner?: V1ObjectMeta): AccountObject {
  const ownerReferences = owner?.uid
    ? [{ apiVersion: 'v1', kind: 'Namespace', name: namespace, uid: owner.uid }]
    : undefined;
  const role = isClusterAdmin ? 'cluster-admin' : 'admin';
  return {
    apiVersion: `${RBAC}/v1`,
    kind: isClusterAdmin ? 'ClusterRoleBinding' : 'RoleBinding',
    metadata: {
      name: `${account}:${namespace}:${role}`,
      labels: LABELS,
      ...(isClusterAdmin ? { ownerReferences } : { namespace }),
    },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
  };
}
