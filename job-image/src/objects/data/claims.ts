/** The PersistentVolumeClaims of StatefulSets, as they are in the cluster. */
import { setTimeout as sleep } from 'node:timers/promises';
import { unless } from '../../io/api-error.js';
import type { Resource } from '../discovery.js';
import { addressOf, collectionOf, type Addressed, type Cluster, type Served } from '../live.js';
import { deletesClaims, isClaimOf, isLostByScaling, type StatefulSet } from './stateful-sets.js';

export const CLAIMS: Resource = {
  apiVersion: 'v1',
  root: '/api/v1',
  name: 'persistentvolumeclaims',
  kind: 'PersistentVolumeClaim',
  namespaced: true,
};

const POLL_MS = 100;
const CONTROLLER_WAIT_MS = 10_000;

/** Those from its templates that are not being deleted. Throws if they may not be listed. */
export async function claimsOf({ api }: Cluster, set: StatefulSet, namespace: string): Promise<Served<Addressed>[]> {
  if (!set.spec?.volumeClaimTemplates?.length) return [];
  return (await api.listMetadata(collectionOf(CLAIMS, namespace)))
    .filter((claim) => !claim.deletionTimestamp && isClaimOf(set, claim))
    .map((metadata) => addressOf(CLAIMS, metadata));
}

/** The claims that Kubernetes would delete. Where those may not be listed, it is all that the templates may have made. */
export async function claimsLostByScaling(
  cluster: Cluster,
  live: StatefulSet,
  wanted: StatefulSet,
): Promise<Served<Addressed>[]> {
  if (!deletesClaims(wanted, 'whenScaled')) return [];
  const claims = await claimsOf(cluster, live, live.metadata.namespace ?? '').catch(unless(403));
  return (claims ?? presumedClaimsOf(live)).filter(({ metadata }) => isLostByScaling(live, wanted, metadata.name));
}

/** Sees to it that the StatefulSet's claims outlive it. */
export async function disownClaims(cluster: Cluster, { path, namespace }: Served<Addressed>): Promise<void> {
  const { api } = cluster;
  const policy = { whenDeleted: 'Retain', whenScaled: 'Retain' };
  await api.merge(path, { spec: { persistentVolumeClaimRetentionPolicy: policy } });
  // Until its controller has seen the new policy, that would make it the owner again.
  const deadline = Date.now() + CONTROLLER_WAIT_MS;
  let set = await api.get<StatefulSet>(path);
  while (set.status?.observedGeneration !== set.metadata.generation && Date.now() < deadline) {
    await sleep(POLL_MS);
    set = await api.get<StatefulSet>(path);
  }

  // The controller sees only to the claims of the pods that it has now.
  const { uid } = set.metadata;
  for (const claim of await claimsOf(cluster, set, namespace)) {
    if (claim.metadata.ownerReferences?.some((owner) => owner.uid === uid))
      await api.merge(claim.path, { metadata: { ownerReferences: [{ $patch: 'delete', uid }] } }, 'strategic-merge');
  }
}

function presumedClaimsOf({ metadata, spec }: StatefulSet): Served<Addressed>[] {
  const ordinals = Array.from({ length: spec?.replicas ?? 1 }, (_, index) => index + (spec?.ordinals?.start ?? 0));
  return (spec?.volumeClaimTemplates ?? []).flatMap((template) =>
    ordinals.map((ordinal) => {
      const name = `${template.metadata?.name}-${metadata.name}-${ordinal}`;
      return addressOf(CLAIMS, { ...metadata, name, annotations: undefined });
    }),
  );
}
