/** Objects that hold data, in each of the ways that the rule on data knows. */
import { expect } from '@jest/globals';
import { IMAGES } from './environment.js';
import type { Namespace } from './namespace.js';
import { remember } from './survival.js';
import { claim, holding } from './verbatim.js';
import { eventually } from './wait.js';

export const KEEP = { 'helm.sh/resource-policy': 'keep' };

/** Like `holding`, for objects that never become ready. */
export const having = (...objects: object[]) => ({ ...holding(...objects), wait: false });

export const secret = (name: string, password = 'generated-once') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData: { password },
});

export const inNamespace = (namespace: string, object) => ({ ...object, metadata: { ...object.metadata, namespace } });

export const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }, object) => ({
  ...object,
  metadata: { ...object.metadata, ownerReferences: [{ apiVersion, kind, name, uid }] },
});

/** A namespace that goes with the test's own. */
export async function subNamespace(namespace: Namespace, suffix: string) {
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${namespace.name}-${suffix}` } };
  return ownedBy(await namespace.get('namespace', namespace.name), object);
}

/** Its claims are never bound, so its pods never run. Kubernetes makes and deletes the claims all the same. */
export const statefulSet = (name: string, replicas: number, retention: object = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  metadata: { name },
  spec: {
    replicas,
    serviceName: name,
    podManagementPolicy: 'Parallel',
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image: IMAGES.pause }] } },
    volumeClaimTemplates: [claim('data')],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain', ...retention },
  },
});

/** Waits for the StatefulSet's pods, and notes the claims of those with these ordinals. */
export function claimsOf(namespace: Namespace, name: string, ...ordinals: number[]) {
  return eventually(async () => {
    const { spec, status } = await namespace.get('statefulset', name);
    expect(status.replicas).toBe(spec.replicas);
    return remember(namespace, ...ordinals.map((ordinal) => `pvc/data-${name}-${ordinal}`));
  });
}

export const expectGone = (namespace: Namespace, kind: string, name: string) =>
  eventually(() => expect(namespace.get(kind, name)).rejects.toThrow('NotFound'));

/** The versions of a release's records, which any write to one changes. */
export async function recordVersions(namespace: Namespace, release: string) {
  const records = await namespace.list('secrets', `--selector=owner=helm,name=${release}`);
  return records.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`);
}
