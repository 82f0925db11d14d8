/** Finds the cluster's controllers, and reads their settings from their Deployments. */
import { leaseName } from '../../job/names.js';
import type { Cluster } from '../../kube/cluster.js';
import type { V1Deployment } from '../../kube/types.js';

export interface Installation {
  /** The Deployment's `namespace/name`. */
  key: string;
  version?: string;
  readyReplicas: number;
  /** The watched namespaces. An empty list means all. */
  namespaces: string[];
  account: string;
  /** The container's variables that have literal values. */
  env: Record<string, string | undefined>;
  lease: { namespace: string; name: string };
}

/** Finds the controllers that the chart or the manifests installed. It needs the right to list all Deployments. */
export async function findInstallations(cluster: Cluster): Promise<Installation[]> {
  const labelSelector = 'app.kubernetes.io/name=helm-controller';
  const deployments = await cluster.resource<V1Deployment>('apps/v1', 'deployments').list('', { labelSelector });
  return deployments.flatMap((deployment) => installationOf(deployment) ?? []);
}

export function watches({ namespaces }: Installation, namespace: string): boolean {
  return namespaces.length === 0 || namespaces.includes(namespace);
}

export function notWatched(namespace: string): string {
  return `No controller watches the namespace ${namespace}, so nothing happens to its HelmCharts. Install the controller's chart with watchAllNamespaces=true, or add the namespace to watchNamespaces.`;
}

/** Warns of each namespace that no controller watches. It is silent if it can see no controller. */
export async function warnIfUnwatched(
  cluster: Cluster,
  namespaces: string[],
  warn: (text: string) => void,
): Promise<void> {
  if (namespaces.length === 0) return;
  const installations = await findInstallations(cluster).catch(() => []);
  for (const namespace of new Set(namespaces)) {
    if (installations.length > 0 && !installations.some((each) => watches(each, namespace)))
      warn(notWatched(namespace));
  }
}

/** Returns undefined for another project's controller of the same name. */
function installationOf({ metadata = {}, spec, status }: V1Deployment): Installation | undefined {
  const variables = spec?.template.spec?.containers.flatMap(({ env = [] }) => env) ?? [];
  const setting = (wanted: string): string => variables.findLast(({ name }) => name === wanted)?.value ?? '';
  const { namespace = '', name = '', labels } = metadata;
  if (!setting('JOB_SERVICE_ACCOUNT')) return undefined;
  return {
    key: `${namespace}/${name}`,
    version: labels?.['app.kubernetes.io/version'],
    readyReplicas: status?.readyReplicas ?? 0,
    namespaces: setting('WATCH_NAMESPACE').split(',').filter(Boolean),
    env: Object.fromEntries(variables.map(({ name, value }) => [name, value])),
    account: setting('JOB_SERVICE_ACCOUNT'),
    lease: { namespace: setting('LEASE_NAMESPACE'), name: leaseName(setting('LEASE_NAME'), setting('CHART_SELECTOR')) },
  };
}
