/** A StatefulSet's claims, and when Kubernetes deletes them. All of this is pure. */
import type { Metadata } from '../../io/api.js';
import { isKind, type KubeObject } from '../manifest.js';

export interface StatefulSet extends KubeObject {
  spec?: {
    replicas?: number | null;
    selector?: { matchLabels?: Record<string, string> | null } | null;
    ordinals?: { start?: number | null } | null;
    persistentVolumeClaimRetentionPolicy?: { whenDeleted?: string; whenScaled?: string } | null;
    volumeClaimTemplates?: { metadata?: { name?: string } }[] | null;
  } | null;
  status?: { replicas?: number; observedGeneration?: number };
}

export function isStatefulSet(object: KubeObject): boolean {
  return isKind(object, 'apps', 'StatefulSet');
}

export function deletesClaims({ spec }: StatefulSet, when: 'whenDeleted' | 'whenScaled'): boolean {
  return spec?.persistentVolumeClaimRetentionPolicy?.[when] === 'Delete';
}

/** The number of the pod that a claim of this name is for, if it is from one of the templates. */
export function ordinalOf({ metadata, spec }: StatefulSet, claim: string): number | undefined {
  const [, stem, ordinal] = /^(.*)-(\d+)$/.exec(claim) ?? [];
  const isOwn = spec?.volumeClaimTemplates?.some((each) => stem === `${each.metadata?.name}-${metadata.name}`);
  return isOwn ? Number(ordinal) : undefined;
}

/** A name is not enough, since a dated copy of a claim has one that fits. Kubernetes labels the claims that it makes. */
export function isClaimOf(set: StatefulSet, { name, labels = {} }: Pick<Metadata, 'name' | 'labels'>): boolean {
  const ordinal = ordinalOf(set, name);
  const selected = Object.entries(set.spec?.selector?.matchLabels ?? {});
  const isLabelled = selected.length > 0 && selected.every(([key, value]) => labels[key] === value);
  return (
    ordinal !== undefined && (isLabelled || has(set, Math.max(replicasOf(set), set.status?.replicas ?? 0), ordinal))
  );
}

/** Whether Kubernetes deletes the claim once the live StatefulSet is made to be `wanted`. */
export function isLostByScaling(live: StatefulSet, wanted: StatefulSet, claim: string): boolean {
  const ordinal = ordinalOf(live, claim);
  // Pods that are still on their way out take their claims along under a new policy.
  const pods = Math.max(replicasOf(live), live.status?.replicas ?? 0);
  const isDoomed = deletesClaims(live, 'whenScaled') && !has(live, replicasOf(live), ordinal);
  const isCondemned = has(live, pods, ordinal) && !has(wanted, replicasOf(wanted), ordinal);
  return deletesClaims(wanted, 'whenScaled') && isCondemned && !isDoomed;
}

/** What Helm makes of the fields that matter here. One that only the `stored` manifest has goes back to its default. */
export function afterUpgrade(live: StatefulSet, stored: StatefulSet | undefined, next: StatefulSet): StatefulSet {
  const merged = <T>(read: (each?: StatefulSet['spec']) => T | null | undefined): T | undefined =>
    read(next.spec) ?? ((read(stored?.spec) ?? undefined) === undefined ? (read(live.spec) ?? undefined) : undefined);
  const whenScaled = merged((spec) => spec?.persistentVolumeClaimRetentionPolicy?.whenScaled);
  const [replicas, start] = [merged((spec) => spec?.replicas), merged((spec) => spec?.ordinals?.start)];
  return { ...live, spec: { replicas, ordinals: { start }, persistentVolumeClaimRetentionPolicy: { whenScaled } } };
}

function replicasOf({ spec }: StatefulSet): number {
  return spec?.replicas ?? 1;
}

function has({ spec }: StatefulSet, pods: number, ordinal = -1): boolean {
  const start = spec?.ordinals?.start ?? 0;
  return ordinal >= start && ordinal < start + pods;
}
