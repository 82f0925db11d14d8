/** The objects of a history's chart that hold data, or come to hold it. */
import { IMAGES } from '../../support/environment.js';
import { NO_IMAGE, workload } from '../../support/workloads.js';
import { ANNEX, type Fault, type Member, type StatefulSet } from './family.js';

/** On every object of a history. Its value differs between runs, because some objects have no namespace. */
export const HISTORY_LABEL = 'example.test/history';
/** On a part of the chart: its short name in the family. */
export const PART_LABEL = 'example.test/part';
/** On every claim, whoever made it. */
export const DATA_LABEL = 'example.test/data';
/** On a claim that is no part of the chart: the short name of the part that it was made for. */
export const HOLDER_LABEL = 'example.test/holder';

export const CLAIM_SPEC = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };

/** Its claims count as healthy while no pod uses them. */
export const IDLE_CLASS = 'histories';

export interface Owner {
  name: string;
  /** The value of its `HISTORY_LABEL`. */
  id: string;
}

const labelsOf = (owner: Owner, name: string) => ({ [HISTORY_LABEL]: owner.id, [PART_LABEL]: name, note: 'chart' });

export const labelsOfHeldClaim = (owner: Owner, part: string) => ({
  [HISTORY_LABEL]: owner.id,
  [DATA_LABEL]: 'true',
  [HOLDER_LABEL]: part,
});

export function claim(owner: Owner, name: string, { hasServer }: Member) {
  const metadata = { name: `${owner.name}-${name}`, labels: { ...labelsOf(owner, name), [DATA_LABEL]: 'true' } };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata,
    spec: { ...CLAIM_SPEC, ...(hasServer && { storageClassName: IDLE_CLASS }) },
  };
}

/** Each message gets a pod of its own. One that cannot become ready soon passes its deadline. */
export function server(owner: Owner, fault: Fault) {
  const container = { crash: { command: ['/missing'] }, 'no-image': NO_IMAGE }[fault];
  const spec = container && { progressDeadlineSeconds: 3 };
  const object = workload('Deployment', `${owner.name}-server`, { container, spec, text: '{{ .Values.message }}' });
  return { ...object, metadata: { ...object.metadata, labels: { [HISTORY_LABEL]: owner.id } } };
}

export function holder(owner: Owner, name: Member['holders'][number]) {
  const labels = labelsOf(owner, name);
  return name === ANNEX
    ? { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${owner.id}-${name}`, labels } }
    : { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `${owner.name}-${name}`, labels } };
}

export function crd(owner: Owner, name: string) {
  const group = `${owner.id}.example.test`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${name}.${group}`, labels: labelsOf(owner, name) },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: `Kind${name}`, plural: name },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  };
}

/** No scheduler takes its pods, so nothing runs, and yet Kubernetes itself creates, owns and deletes its claims. */
export function statefulSet(owner: Owner, { name, replicas, whenDeleted, whenScaled }: StatefulSet) {
  const labels = { app: `${owner.name}-${name}` };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: labels.app, labels: labelsOf(owner, name) },
    spec: {
      replicas,
      serviceName: labels.app,
      podManagementPolicy: 'Parallel',
      persistentVolumeClaimRetentionPolicy: { whenDeleted, whenScaled },
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { schedulerName: 'nobody', containers: [{ name: 'main', image: IMAGES.pause }] },
      },
      volumeClaimTemplates: [
        { metadata: { name: 'volume', labels: labelsOfHeldClaim(owner, name) }, spec: CLAIM_SPEC },
      ],
    },
  };
}
