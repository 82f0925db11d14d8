/** A node with no kubelet. Kubernetes makes and schedules each Job's pod as usual, and this reports its success. */
import type { V1Pod } from '@kubernetes/client-node';
import { PROTOCOL } from '../../src/api/runner/request.js';
import type { Controller } from './controller.js';
import { NAMESPACE, type Stage } from './stage.js';

const NODE = 'simulated';
const KEY = 'example.test/simulated';
const HEARTBEAT_MS = 10_000;
const MERGE = { 'Content-Type': 'application/merge-patch+json' };

export async function sendJobsToSimulatedNode(stage: Stage, controller: Controller) {
  const { transport } = stage;
  const room = { cpu: '1000', memory: '10Ti', pods: '100000' };
  const heartbeat = () => {
    const conditions = [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date() }];
    const body = { status: { capacity: room, allocatable: room, conditions } };
    return transport.json({ method: 'PATCH', path: `/api/v1/nodes/${NODE}/status`, headers: MERGE, body });
  };
  const node = {
    metadata: { name: NODE, labels: { [KEY]: 'true' } },
    spec: { taints: [{ key: KEY, effect: 'NoSchedule' }] },
  };
  await transport.json({ method: 'POST', path: '/api/v1/nodes', body: node });
  await heartbeat();
  setInterval(heartbeat, HEARTBEAT_MS);

  const finished = new Set<string>();
  stage.onPod = (pod) => {
    const { name, uid } = pod.metadata;
    if (pod.spec.nodeName !== NODE || finished.has(uid)) return;
    finished.add(uid);
    const path = `/api/v1/namespaces/${NAMESPACE}/pods/${name}/status`;
    void record(stage, pod).then(() =>
      transport.json({ method: 'PATCH', path, headers: MERGE, body: { status: successOf(pod) } }),
    );
  };
  const job = { nodeSelector: { [KEY]: 'true' }, tolerations: [{ operator: 'Exists' }] };
  await controller.setEnv('JOB_DEFAULTS', JSON.stringify(job));
}

/** The controller looks only at the labels of Helm's record, so one empty Secret serves for all of a release's revisions. */
function record({ cluster }: Stage, { metadata }: V1Pod) {
  const { generation, release, digest } = JSON.parse(metadata.annotations['helm.kubedex.com/attempt']);
  const name = `sh.helm.release.v1.${release.name}`;
  const labels = {
    owner: 'helm',
    name: release.name,
    status: 'deployed',
    version: String(generation),
    'helm.kubedex.com/digest': digest,
  };
  const secret = { apiVersion: 'v1', kind: 'Secret', type: 'helm.sh/release.v1', metadata: { name, labels } };
  return cluster.secrets.apply({ namespace: NAMESPACE, name }, secret);
}

function successOf({ metadata, spec }: V1Pod) {
  const [{ name, image }] = spec.containers;
  const { generation, release } = JSON.parse(metadata.annotations['helm.kubedex.com/attempt']);
  const workloads = [`Deployment ${NAMESPACE}/${release.name}`];
  const report = {
    protocol: PROTOCOL,
    kind: 'Applied',
    owned: true,
    deployed: { revision: generation, chartVersion: '0.1.0', workloads },
  };
  const terminated = { exitCode: 0, reason: 'Completed', message: JSON.stringify(report) };
  return {
    phase: 'Succeeded',
    containerStatuses: [{ name, image, imageID: '', ready: false, restartCount: 0, state: { terminated } }],
  };
}
