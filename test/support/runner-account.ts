import type { Namespace } from './namespace.js';

/** Creates the account that Jobs run as, where the controller's chart has not. */
export async function createRunnerAccount(namespace: Namespace) {
  // The binding comes first: a waiting Job starts as soon as the account exists.
  await namespace.applyOwned({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: namespace.name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'ServiceAccount', name: 'helm-runner', namespace: namespace.name }],
  });
  await namespace.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'helm-runner' } });
}
