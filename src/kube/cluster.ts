import { setMaxListeners } from 'node:events';
import type { V1APIResourceList } from '@kubernetes/client-node';
import type { HelmChart } from '../api/chart.js';
import { API_VERSION } from '../api/names.js';
import { Resource } from './resource.js';
import type { Transport } from './transport.js';
import type { CoreV1Event, V1ConfigMap, V1Job, V1Pod } from './types.js';

/** All that the controller reads and writes. */
export interface Cluster {
  charts: Resource<HelmChart>;
  jobs: Resource<V1Job>;
  pods: Resource<V1Pod>;
  configMaps: Resource<V1ConfigMap>;
  events: Resource<CoreV1Event>;
  crdIsBeingDeleted(): Promise<boolean>;
}

/** The cluster for as long as `signal` is not aborted. */
export function connect(transport: Transport, signal: AbortSignal): Cluster {
  // Every request under way listens to it.
  setMaxListeners(0, signal);
  return {
    charts: new Resource(transport, API_VERSION, 'helmcharts', signal),
    jobs: new Resource(transport, 'batch/v1', 'jobs', signal),
    pods: new Resource(transport, 'v1', 'pods', signal),
    configMaps: new Resource(transport, 'v1', 'configmaps', signal),
    events: new Resource(transport, 'v1', 'events', signal),
    // Reading the CRD would need a cluster-wide right. Discovery needs none, and drops `create` during the deletion.
    async crdIsBeingDeleted() {
      const { resources } = await transport.json<V1APIResourceList>({ path: `/apis/${API_VERSION}`, signal });
      return !resources.some(({ name, verbs }) => name === 'helmcharts' && verbs.includes('create'));
    },
  };
}
