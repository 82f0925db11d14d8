import { DEFAULT_ACCOUNT } from '../../api/names.js';
import { dnsLabel, dnsName } from '../../api/schema.js';
import type { Command } from '../command.js';
import { warnIfUnwatched } from '../installation.js';
import { toYaml } from '../output/yaml.js';

const RBAC = 'rbac.authorization.k8s.io';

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
    const objects = [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace } },
      bindingFor(account, namespace, isClusterAdmin),
    ];
    if (flags['dry-run']) {
      print(objects.map(toYaml).join('---\n').trimEnd());
      return 0;
    }

    const cluster = connect();
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      await cluster.resource(apiVersion, `${kind.toLowerCase()}s`).apply({ namespace: '', ...metadata }, object);
      print(`${kind.toLowerCase()}/${metadata.name} applied`);
    }
    const { name } = bindingFor(account, namespace, true).metadata;
    const wider = cluster.resource(`${RBAC}/v1`, 'clusterrolebindings').get({ namespace: '', name });
    if ((await wider.catch(() => undefined)) && !isClusterAdmin)
      warn(`${account} is still a cluster admin. To end that: kubectl delete clusterrolebinding ${name}`);
    await warnIfUnwatched(cluster, namespace, warn);
    return 0;
  },
};

interface Binding {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
  roleRef: object;
  subjects: object[];
}

/** It has the name that the controller's chart gives the same binding. */
function bindingFor(account: string, namespace: string, isClusterAdmin: boolean): Binding {
  const role = isClusterAdmin ? 'cluster-admin' : 'admin';
  return {
    apiVersion: `${RBAC}/v1`,
    kind: isClusterAdmin ? 'ClusterRoleBinding' : 'RoleBinding',
    metadata: { name: `${account}:${namespace}:${role}`, ...(!isClusterAdmin && { namespace }) },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
  };
}
