/** What Kubernetes would delete along with an object, as far as that could be data. */
import { API_VERSION } from '../../../src/api/names.js';
import { ApiError, unless } from '../io/api-error.js';
import type { Metadata, OwnerReference } from '../io/api.js';
import { byId } from './change.js';
import { CLAIMS, claimsOf } from './claims.js';
import type { Resource } from './discovery.js';
import { addressOf, collectionOf, type Addressed, type Cluster, type Served } from './live.js';
import { CRD, isCrd, isHelmChart, isNamespace, type KubeObject } from './manifest.js';
import { deletesClaims, isStatefulSet, type StatefulSet } from './stateful-sets.js';

/** An object with the metadata that it has in the cluster. */
export interface Existing extends Served<Addressed> {
  /** Whether it is in a namespace or of a CRD that would be deleted, and is not merely owned. */
  isContent?: boolean;
  /** Whether it has an owner in that same namespace. */
  isOwnedThere?: boolean;
  /** A HelmChart's. */
  deletionPolicy?: string;
}

export interface Holding {
  object: Existing;
  dependents: Existing[];
  /** Why not all of them could be seen. */
  unseen?: string;
  /** Whether deleting it is meant to delete other objects, as it is for a namespace. */
  isContainer: boolean;
}

interface Crd extends KubeObject {
  spec: { group: string; names: { kind: string }; versions: { name: string; served: boolean }[] };
}

/** The kinds that are data, or may hold some, wherever they are owned. */
const OWNED_KINDS = [
  CLAIMS,
  { apiVersion: API_VERSION, kind: 'HelmChart' },
  { apiVersion: 'v1', kind: 'PersistentVolume' },
  { apiVersion: 'v1', kind: 'Namespace' },
  { apiVersion: 'apiextensions.k8s.io/v1', kind: CRD },
];
/** Helm deletes many objects in a row, and one list serves those. */
const LIST_LIFE_MS = 2000;

export class Dependents {
  readonly #cluster: Cluster;
  readonly #lists = new Map<string, { at: number; objects: Promise<Existing[]> }>();
  /** By UID, the owners of an object that owns data. */
  readonly #owners = new Map<string, Promise<OwnerReference[]>>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** For when the cluster has just been changed. */
  forget(): void {
    this.#lists.clear();
  }

  async of(object: Existing): Promise<Holding> {
    const refusals: string[] = [];
    const look = async (search: Promise<Existing[]>): Promise<Existing[]> =>
      search.catch((error: unknown) => {
        // An aggregated API may be down for good, and must not keep the rest of a release from going.
        if (!(error instanceof ApiError && [403, 503].includes(error.code))) throw error;
        refusals.push(error.message);
        return [];
      });
    const set = isStatefulSet(object) ? await this.#cluster.api.find<StatefulSet>(object.path) : undefined;
    const takesClaims = !!set && deletesClaims(set, 'whenDeleted');
    // Its controller may have yet to make it their owner.
    const claims = takesClaims ? await look(claimsOf(this.#cluster, set, object.namespace)) : [];

    // A Map visits the entries that are added while it is iterated.
    const found = byId([object, ...claims]);
    for (const each of found.values()) {
      if (each !== object && !isNamespace(each) && !isCrd(each)) continue;
      const contents = await look(this.#contentsOf(each));
      const owners = new Set([each, ...contents].map(({ metadata }) => metadata.uid));
      const owned = await Promise.all(OWNED_KINDS.map((kind) => look(this.#ownedBy(owners, kind, each.namespace))));
      for (const dependent of [...contents, ...owned.flat()])
        if (!found.has(dependent.id)) found.set(dependent.id, dependent);
    }
    const [itself = object, ...dependents] = await Promise.all(
      [...found.values()].map((each) => this.#withPolicy(each)),
    );
    const isContainer = takesClaims || [...found.values()].some((each) => isNamespace(each) || isCrd(each));
    return { object: itself, dependents, unseen: refusals[0], isContainer };
  }

  async #contentsOf(object: Existing): Promise<Existing[]> {
    const { api, discovery } = this.#cluster;
    if (isCrd(object)) {
      const { spec } = (await api.find<Crd>(object.path)) ?? {};
      if (!spec) return [];
      const version = spec.versions.find(({ served }) => served)?.name;
      const resource = await discovery.resourceOf({ apiVersion: `${spec.group}/${version}`, kind: spec.names.kind });
      if (!resource) throw new ApiError(503, `${object.metadata.name} is not served`);
      return (await this.#list(resource)).map((each) => ({ ...each, isContent: true }));
    }
    if (!isNamespace(object)) return [];

    const kinds = (await discovery.all()).filter(({ namespaced }) => namespaced);
    const stored = kinds.filter(
      ({ name, verbs }) => name !== 'events' && verbs?.includes('list') && verbs.includes('delete'),
    );
    const contents = await Promise.all(stored.map((resource) => this.#list(resource, object.metadata.name)));
    const isThere = (owner: OwnerReference): boolean => kinds.some(({ kind }) => kind === owner.kind);
    return contents
      .flat()
      .map((each) => ({ ...each, isContent: true, isOwnedThere: each.metadata.ownerReferences?.some(isThere) }));
  }

  /** What is in a namespace can own only what is in the same one. */
  async #ownedBy(owners: Set<string>, kind: Omit<KubeObject, 'metadata'>, namespace: string): Promise<Existing[]> {
    const resource = await this.#cluster.discovery.resourceOf(kind);
    if (!resource || (namespace && !resource.namespaced)) return [];
    // An account that may not list HelmCharts has not made any either.
    const listed = this.#list(resource, namespace);
    const candidates = (kind.kind === 'HelmChart' ? await listed.catch(unless(403)) : await listed) ?? [];
    const isOwned = await Promise.all(candidates.map((each) => this.#leadsTo(owners, each)));
    return candidates.filter((_, index) => isOwned[index]);
  }

  async #leadsTo(owners: Set<string>, { metadata, namespace }: Existing): Promise<boolean> {
    const chain = new Map((metadata.ownerReferences ?? []).map((owner) => [owner.uid, owner]));
    for (const owner of chain.values()) {
      if (owners.has(owner.uid)) return true;
      const next = this.#owners.get(owner.uid) ?? this.#ownersOf(owner, namespace);
      this.#owners.set(owner.uid, next);
      for (const each of await next) chain.set(each.uid, each);
    }
    return false;
  }

  async #ownersOf(owner: OwnerReference, namespace: string): Promise<OwnerReference[]> {
    const resource = await this.#cluster.discovery.resourceOf(owner);
    const path = resource && `${collectionOf(resource, namespace)}/${encodeURIComponent(owner.name)}`;
    const metadata = path ? await this.#cluster.api.findMetadata(path) : undefined;
    return (metadata?.uid === owner.uid && metadata.ownerReferences) || [];
  }

  /** Without those that are being deleted already. */
  #list(resource: Resource, namespace = ''): Promise<Existing[]> {
    const path = collectionOf(resource, namespace);
    const known = this.#lists.get(path);
    if (known && Date.now() < known.at + LIST_LIFE_MS) return known.objects;
    const standing = (all: Metadata[] = []): Existing[] =>
      all.filter((each) => !each.deletionTimestamp).map((each) => addressOf(resource, each));
    // A kind may have gone since it was discovered.
    const objects = this.#cluster.api.listMetadata(path).catch(unless(404)).then(standing);
    this.#lists.set(path, { at: Date.now(), objects });
    return objects;
  }

  async #withPolicy(object: Existing): Promise<Existing> {
    if (!isHelmChart(object)) return object;
    const chart = await this.#cluster.api.find<{ spec: { deletionPolicy?: string } }>(object.path);
    return { ...object, deletionPolicy: chart?.spec.deletionPolicy };
  }
}
