import { setTimeout as sleep } from 'node:timers/promises';
import { currentCondition } from '../../api/chart.js';
import { DEFAULT_ACCOUNT, GROUP } from '../../api/names.js';
import { dnsLabel, dnsName } from '../../api/schema.js';
import type { Cluster } from '../../kube/cluster.js';
import type { V1ObjectMeta } from '../../kube/types.js';
import type { Command } from '../command-line/options.js';
import { warnIfUnwatched } from '../installation/controllers.js';
import { toYaml } from '../output/yaml.js';

const RBAC = 'rbac.authorization.k8s.io';
/** By these, they are found when the controller is removed. */
const LABELS = { [`${GROUP}/created-by`]: 'enable' };
const POLL_MS = 500;
const PATIENCE_MS = 20_000;

export const enable: Command = {
  name: 'enable',
  args: ['NAMESPACE'],
  flags: ['cluster-admin', 'service-account', 'dry-run'],
  summary: 'Create the account that Jobs need in a namespace',
  details: `The account becomes an admin of that namespace, which is enough for a chart that stays inside it.
Whoever can create a HelmChart or a pod there can use the account's rights.`,

  async run({ args: [namespace = ''], flags, connect, print, warn }) {
    const { 'service-account': account = DEFAULT_ACCOUNT, 'cluster-admin': isClusterAdmin = false } = flags;
    if (!dnsLabel.safeParse(namespace).success) throw new Error(`"${namespace}" is not the name of a namespace`);
    if (!dnsName.min(1).safeParse(account).success) throw new Error(`"${account}" is not the name of a ServiceAccount`);
    if (flags.namespace && flags.namespace !== namespace)
      throw new Error(`-n names ${flags.namespace}, but the argument names ${namespace}: leave -n out`);
    const objectsFor = (owner?: V1ObjectMeta): Applied[] => [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace, labels: LABELS } },
      bindingFor(account, namespace, isClusterAdmin, owner),
    ];
    if (flags['dry-run']) {
      print(objectsFor().map(toYaml).join('---\n').trimEnd());
      return 0;
    }

    const cluster = connect();
    const namespaces = cluster.resource<{ metadata: V1ObjectMeta }>('v1', 'namespaces');
    const owner = isClusterAdmin ? await namespaces.get({ namespace: '', name: namespace }) : undefined;
    for (const object of objectsFor(owner?.metadata)) {
      const { apiVersion, kind, metadata } = object;
      await cluster.resource(apiVersion, `${kind.toLowerCase()}s`).apply({ namespace: '', ...metadata }, object);
      print(`${kind.toLowerCase()}/${metadata.name} applied`);
    }
    if (!isClusterAdmin) await warnIfClusterAdmin(cluster, account, namespace, warn);
    await warnIfUnwatched(cluster, [namespace], warn);
    if (!(await unblockJobs(cluster, account, namespace).catch(() => false)))
      warn('a HelmChart that waits for this account may take a minute to go on');
    return 0;
  },
};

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
      currentCondition(chart, 'Ready')?.reason === 'JobBlocked' ? (chart.status?.attempt?.jobName ?? []) : [],
    );
  const awaiting: string[] = [];
  for (const name of await blockedJobs()) {
    const job = await cluster.jobs.get({ namespace, name });
    if (job?.spec?.template.spec?.serviceAccountName !== account || job.status?.active) continue;
    await cluster.jobs.merge({ namespace, name }, edit);
    awaiting.push(name);
  }
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    if (!(await blockedJobs()).some((name) => awaiting.includes(name))) return true;
    await sleep(POLL_MS);
  }
  return false;
}

interface Applied {
  apiVersion: string;
  kind: string;
  metadata: V1ObjectMeta & { name: string };
  roleRef?: object;
  subjects?: object[];
}

/**
 * It has the name that the controller's chart gives the same binding. With the namespace as its `owner`, it goes when
 * that does, and so grants nothing to whoever creates another of that name.
 */
function bindingFor(account: string, namespace: string, isClusterAdmin: boolean, owner?: V1ObjectMeta): Applied {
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
