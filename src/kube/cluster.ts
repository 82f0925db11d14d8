import { setMaxListeners } from 'node:events';
import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import type { HelmChart, HelmChartConfig } from '../api/chart.js';
import { API_VERSION, GROUP } from '../api/names.js';
import { Resource, type Ref, type Session } from './resource.js';
import { ApiError, type Transport } from './transport.js';
import type { CoreV1Event, V1ConfigMap, V1Job, V1Pod, V1Secret } from './types.js';

/** All that the controller reads and writes. */
export interface Cluster {
  charts: Resource<HelmChart>;
  jobs: Resource<V1Job>;
  pods: Resource<V1Pod>;
  configMaps: Resource<V1ConfigMap>;
  secrets: Resource<V1Secret>;
  configs: Resource<HelmChartConfig>;
  events: Resource<CoreV1Event>;
  /** Any other kind. */
  resource<T>(apiVersion: string, plural: string): Resource<T>;
  /** The newest `group/version` that serves a resource. */
  versionOf(group: string, plural: string): Promise<string | undefined>;
  raw: Transport['raw'];
  /** Whether a ServiceAccount may create a resource of the core group in a namespace. */
  mayCreate(account: Ref, resource: string, namespace: string): Promise<boolean>;
  /** The name by which the API server knows whoever is connected. */
  whoAmI(): Promise<string | undefined>;
  mayPatch(chart: Ref): Promise<boolean>;
  crdIsBeingDeleted(): Promise<boolean>;
  namespaceIsBeingDeleted(namespace: string): Promise<boolean>;
}

export function connect(transport: Transport, session: Session): Cluster {
  // Every request under way listens to it.
  setMaxListeners(0, session.signal);
  const configMaps = new Resource<V1ConfigMap>(transport, 'v1', 'configmaps', session);
  return {
    charts: new Resource(transport, API_VERSION, 'helmcharts', session),
    jobs: new Resource(transport, 'batch/v1', 'jobs', session),
    pods: new Resource(transport, 'v1', 'pods', session),
    configMaps,
    secrets: new Resource(transport, 'v1', 'secrets', session),
    configs: new Resource(transport, API_VERSION, 'helmchartconfigs', session),
    events: new Resource(transport, 'v1', 'events', session),
    resource: (apiVersion, plural) => new Resource(transport, apiVersion, plural, session),
    raw: (request) => transport.raw(request),

    async versionOf(group, plural) {
      const { signal } = session;
      const { groups } = await transport.json<V1APIGroupList>({ path: '/apis', signal });
      for (const { groupVersion } of groups.find(({ name }) => name === group)?.versions ?? []) {
        const { resources } = await transport.json<V1APIResourceList>({ path: `/apis/${groupVersion}`, signal });
        if (resources.some(({ name }) => name === plural)) return groupVersion;
      }
      return undefined;
    },

    async mayCreate(account, resource, namespace) {
      const spec = {
        user: `system:serviceaccount:${account.namespace}:${account.name}`,
        groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${account.namespace}`],
        resourceAttributes: { verb: 'create', resource, namespace },
      };
      type Review = { status: { allowed: boolean } };
      const reviews = new Resource<Review>(transport, 'authorization.k8s.io/v1', 'localsubjectaccessreviews', session);
      return (await reviews.create(namespace, { metadata: { namespace }, spec })).status.allowed;
    },

    async whoAmI() {
      type Review = { status?: { userInfo?: { username?: string } } };
      const reviews = new Resource<Review>(transport, 'authentication.k8s.io/v1', 'selfsubjectreviews', session);
      return (await reviews.create('', {})).status?.userInfo?.username;
    },

    async mayPatch({ namespace, name }) {
      const spec = { resourceAttributes: { verb: 'patch', group: GROUP, resource: 'helmcharts', namespace, name } };
      type Review = { status: { allowed: boolean } };
      const reviews = new Resource<Review>(transport, 'authorization.k8s.io/v1', 'selfsubjectaccessreviews', session);
      return (await reviews.create('', { spec })).status.allowed;
    },

    // Reading a CRD or a namespace would need a cluster-wide right. These two ways need none.
    async crdIsBeingDeleted() {
      const { resources } = await transport.json<V1APIResourceList>({
        path: `/apis/${API_VERSION}`,
        signal: session.signal,
      });
      return !resources.some(({ name, verbs }) => name === 'helmcharts' && verbs.includes('create'));
    },
    async namespaceIsBeingDeleted(namespace) {
      try {
        await configMaps.create(namespace, { metadata: { generateName: 'helm-controller-' } }, { dryRun: 'All' });
        return false;
      } catch (error) {
        if (error instanceof ApiError) return error.causes.includes('NamespaceTerminating');
        throw error;
      }
    },
  };
}
