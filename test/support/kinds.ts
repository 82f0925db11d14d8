/** The kinds that tests handle often enough to do without kubectl and its discovery. */

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
  isNamespaced: boolean;
  /** What kubectl accepts for it. */
  names: string[];
}

const SHORT_NAMES = { PersistentVolumeClaim: 'pvc', PersistentVolume: 'pv', CustomResourceDefinition: 'crd' };

const kindsOf = (apiVersion: string, namespaced: string[], clusterScoped: string[] = []): Kind[] =>
  [...namespaced, ...clusterScoped].map((kind) => {
    const singular = kind.toLowerCase();
    const names = [singular, `${singular}s`, SHORT_NAMES[kind]];
    return { apiVersion, kind, plural: `${singular}s`, isNamespaced: namespaced.includes(kind), names };
  });

const KINDS = [
  ...kindsOf(
    'v1',
    ['ConfigMap', 'Event', 'PersistentVolumeClaim', 'Pod', 'Secret', 'Service', 'ServiceAccount'],
    ['Namespace', 'PersistentVolume'],
  ),
  ...kindsOf('apps/v1', ['DaemonSet', 'Deployment', 'StatefulSet']),
  ...kindsOf('batch/v1', ['Job']),
  ...kindsOf('coordination.k8s.io/v1', ['Lease']),
  ...kindsOf('rbac.authorization.k8s.io/v1', ['Role', 'RoleBinding'], ['ClusterRole', 'ClusterRoleBinding']),
  ...kindsOf('apiextensions.k8s.io/v1', [], ['CustomResourceDefinition']),
  ...kindsOf('helm.kubedex.com/v1', ['HelmChart', 'HelmChartConfig']),
];

export const kindNamed = (name: string) => KINDS.find(({ names }) => names.includes(name.toLowerCase()));

export function pathOf({ apiVersion, plural, isNamespaced }: Kind, namespace: string, name?: string) {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return `${root}${isNamespaced ? `/namespaces/${namespace}` : ''}/${plural}${name ? `/${name}` : ''}`;
}
