/** What Helm will do to a release's objects. A plan prints this, and every upgrade, rollback and uninstall is reviewed by it. */
import { isDeepStrictEqual } from 'node:util';
import type { Place } from '../../../src/api/status.js';
import type { Metadata } from '../io/api.js';
import type { Live, Located } from './live.js';
import { CRD, bodyOf, type KubeObject, type ManifestObject } from './manifest.js';

const RESOURCE_POLICY = 'helm.sh/resource-policy';
const DATA_KINDS = [
  'v1 PersistentVolumeClaim',
  'v1 PersistentVolume',
  'v1 Namespace',
  `apiextensions.k8s.io/v1 ${CRD}`,
];

/** The objects on both sides of a step, and in the cluster. */
export interface Survey {
  /** Of the revision that Helm compares with. */
  stored: Located[];
  /** Of the revision that it is to make. An uninstall has none. */
  rendered: Located[];
  /** The hooks that the step runs. */
  hooks: Located[];
  live: Live;
}

export interface Rules {
  release: Place;
  /** The names of the CRDs that the chart has in crds/. */
  shippedCrds: string[];
  /** An uninstall reads `helm.sh/resource-policy` in the manifest, and any other step on the live object. */
  isUninstall?: boolean;
  /** For a step that nobody asked for, and that goes on without deleting data. */
  keepsData?: boolean;
  /** For a stored revision that is not deployed. An object that it names may never have been the release's. */
  needsOwner?: boolean;
}

/**
 * Helm keeps an object by its `Policy`, and does not know of one that a `FailedRevision` made.
 * It would delete the others, unless the runner hides them from it.
 */
export type KeptBecause = 'Policy' | 'FailedRevision' | 'OtherRelease' | 'NoRelease' | 'ShippedCrd' | 'Data';

export interface Change {
  added: Located[];
  /** Computed when it is read, since it parses every object whose text differs. */
  readonly changed: { before: Located; after: Located }[];
  removed: Located[];
  kept: { object: Located; because: KeptBecause }[];
  /** Those of `added` that an earlier revision left behind. */
  adopted: Located[];
  /** Hooks that are data objects and exist. Helm deletes a hook before it runs it again, or once it has. */
  replaced: Located[];
}

export function changeOf({ stored, rendered, hooks, live }: Survey, rules: Rules): Change {
  const [before, after] = [byId(stored), byId(rendered)];
  const existing = ({ id }: Located): Metadata | undefined =>
    live.get(id)?.deletionTimestamp ? undefined : live.get(id);
  const dropped = [...before.values()].flatMap((object) => {
    const metadata = !after.has(object.id) && existing(object);
    return metadata ? { object, because: whyKept(object, metadata, rules) } : [];
  });
  const added = [...after.values()].filter(({ id }) => !before.has(id) || !live.has(id));
  return {
    added,
    get changed() {
      return [...after.values()].flatMap((object) => {
        const old = live.has(object.id) && before.get(object.id);
        return old && differs(old, object) ? { before: old, after: object } : [];
      });
    },
    removed: dropped.filter(({ because }) => !because).map(({ object }) => object),
    kept: dropped.flatMap(({ object, because }) => (because ? { object, because } : [])),
    adopted: added.filter((object) => isOwnedBy(rules.release, existing(object))),
    // Helm never deletes a hook that is a CRD.
    replaced: [...byId(hooks).values()].filter((hook) => existing(hook) && holdsData(hook) && hook.kind !== CRD),
  };
}

/** The data objects that the change deletes. */
export function dataLostIn({ removed, replaced }: Change): Located[] {
  return [...byId([...removed.filter(holdsData), ...replaced]).values()];
}

/** The objects that Helm would delete, and must not. */
export function sparedIn({ kept }: Change): Change['kept'] {
  return kept.filter(({ because }) => because !== 'Policy');
}

/** Whether deleting the object deletes what no manifest can bring back. */
export function holdsData(object: ManifestObject): boolean {
  const type = `${object.apiVersion} ${object.kind}`;
  if (type !== 'apps/v1 StatefulSet') return DATA_KINDS.includes(type);
  type StatefulSet = KubeObject & { spec?: { persistentVolumeClaimRetentionPolicy?: { whenDeleted?: string } } };
  return bodyOf<StatefulSet>(object).spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === 'Delete';
}

/** The release that Helm's annotations name. */
export function ownerOf(metadata: Metadata | undefined): Place | undefined {
  const { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace } =
    metadata?.annotations ?? {};
  return name && namespace ? { name, namespace } : undefined;
}

export function ownerAnnotations(release: Place | undefined): Record<string, string | undefined> {
  return { 'meta.helm.sh/release-name': release?.name, 'meta.helm.sh/release-namespace': release?.namespace };
}

export function isOwnedBy({ name, namespace }: Place, metadata: Metadata | undefined): boolean {
  return isDeepStrictEqual(ownerOf(metadata), { name, namespace });
}

function whyKept(object: Located, live: Metadata, rules: Rules): KeptBecause | undefined {
  // An uninstall passes over an object with any policy at all.
  const isKeptByHelm = rules.isUninstall
    ? object.metadata.annotations?.[RESOURCE_POLICY] !== undefined
    : live.annotations?.[RESOURCE_POLICY] === 'keep';
  if (isKeptByHelm) return 'Policy';
  if (ownerOf(live) && !isOwnedBy(rules.release, live)) return 'OtherRelease';
  if (rules.needsOwner && !ownerOf(live)) return 'NoRelease';
  if (object.kind === CRD && rules.shippedCrds.includes(object.metadata.name)) return 'ShippedCrd';
  return rules.keepsData && holdsData(object) ? 'Data' : undefined;
}

export function differs(before: Located, after: Located): boolean {
  return before.yaml !== after.yaml && !isDeepStrictEqual(bodyOf(before), bodyOf(after));
}

/** Of an object that a manifest holds twice, Helm applies the later one last. */
export function byId(objects: Located[]): Map<string, Located> {
  return new Map(objects.map((object) => [object.id, object]));
}
