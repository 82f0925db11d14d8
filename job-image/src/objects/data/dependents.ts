/** What Kubernetes would delete along with an object, as far as that could be data or has to stay. */
import { API_VERSION } from '../../../../src/api/names.js';
import type { Metadata, OwnerReference } from '../../io/api.js';
import { ApiError, unless } from '../../io/api-error.js';
import { byId } from '../change.js';
import type { Resource } from '../discovery.js';
import { addressOf, collectionOf, type Addressed, type Cluster, type Served } from '../live.js';
import { CRD, isCrd, isHelmChart, isNamespace, type KubeObject } from '../manifest.js';
import { CLAIMS, claimsOf } from './claims.js';
import { Owners } from './owners.js';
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
  /** Whether what could not be seen is meant to go with it, as a namespace's contents are. */
  isContainer: boolean;
}

interface Crd extends KubeObject {
  spec: { group: string; names: { kind: string }; versions: { name: string; served: boolean; storage: boolean }[] };
}

type Kind = Omit<KubeObject, 'metadata'>;

const HELM_CHARTS = { apiVersion: API_VERSION, kind: 'HelmChart' };
/** The kinds that are data, or may hold some, wherever they are owned. */
const DATA_KINDS: Kind[] = [
  CLAIMS,
  HELM_CHARTS,
  { apiVersion: 'v1', kind: 'PersistentVolume' },
  { apiVersion: 'v1', kind: 'Namespace' },
  { apiVersion: 'apiextensions.k8s.io/v1', kind: CRD },
];
/** The kinds that people mark to be kept. There are too many of them to search in every namespace. */
const KEPT_KINDS: Kind[] = ['Secret', 'ConfigMap'].map((kind) => ({ apiVersion: 'v1', kind }));
/** Helm deletes many objects in a row, and one list serves those. */
const LIST_LIFE_MS = 2000;

export class Dependents {
  readonly #cluster: Cluster;
  readonly #owners: Owners;
  readonly #precious: Existing[];
  readonly #lists = new Map<string, { at: number; objects: Promise<Existing[]> }>();

  /** `leaving` are the UIDs of all that is deleted together. The owners of the `precious` count, whatever their kind. */
  constructor(cluster: Cluster, leaving: string[], precious: Existing[]) {
    this.#cluster = cluster;
    this.#owners = new Owners(cluster, leaving);
    this.#precious = precious;
  }

  /** For when the cluster has just been changed. */
  forget(): void {
    this.#lists.clear();
    this.#owners.forget();
  }

  async of(object: Existing): Promise<Holding> {
    const [unseenContents, unseenOwned]: [string[], string[]] = [[], []];
    const contentsOf = (holder: Existing): Promise<Existing[]> =>
      this.#contentsOf(holder).catch((error: unknown) => {
        // An aggregated API or a conversion webhook may be down for good, and must not keep the rest from going.
        if (!(error instanceof ApiError) || error.code === 0) throw error;
        unseenContents.push(error.message);
        return [];
      });

    // A Map visits the entries that are added while it is iterated.
    const found = byId([object]);
    for (const holder of found.values()) {
      if (holder !== object && !hasContents(holder)) continue;
      const contents = await contentsOf(holder);
      const uids = new Set([holder, ...contents].map(({ metadata }) => metadata.uid));
      const candidates = await this.#candidatesIn(holder.namespace, unseenOwned);
      const owned = await this.#owners.takenAlongBy(uids, candidates, unseenOwned);
      for (const each of [...contents, ...owned]) if (!found.has(each.id)) found.set(each.id, each);
    }
    const all = [...found.values()];
    const [itself = object, ...dependents] = await Promise.all(all.map((each) => this.#withPolicy(each)));
    const isContainer = unseenContents.length > 0 || all.some(hasContents);
    return { object: itself, dependents, unseen: unseenContents[0] ?? unseenOwned[0], isContainer };
  }

  async #contentsOf(object: Existing): Promise<Existing[]> {
    if (isCrd(object)) return this.#objectsOf(object);
    if (isNamespace(object)) return this.#objectsIn(object.metadata.name);
    // Its controller may have yet to make it the owner of its claims.
    const set = isStatefulSet(object) && (await this.#cluster.api.find<StatefulSet>(object.path));
    return set && deletesClaims(set, 'whenDeleted') ? claimsOf(this.#cluster, set, object.namespace) : [];
  }

  async #objectsOf(crd: Existing): Promise<Existing[]> {
    const { api, discovery } = this.#cluster;
    const { spec } = (await api.find<Crd>(crd.path)) ?? {};
    if (!spec) return [];
    // In any other version, the list needs a conversion webhook that the release may just have deleted.
    const served = spec.versions.filter((each) => each.served);
    const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
    const resource = await discovery.resourceOf({ apiVersion: `${spec.group}/${version}`, kind: spec.names.kind });
    if (!resource) throw new ApiError(503, `${crd.metadata.name} is not served`);
    return (await this.#list(resource)).map((each) => ({ ...each, isContent: true }));
  }

  async #objectsIn(namespace: string): Promise<Existing[]> {
    const kinds = (await this.#cluster.discovery.all()).filter(({ namespaced }) => namespaced);
    const stored = kinds.filter(
      ({ name, verbs }) => name !== 'events' && verbs?.includes('list') && verbs.includes('delete'),
    );
    const contents = await Promise.all(stored.map((resource) => this.#list(resource, namespace)));
    const isThere = (owner: OwnerReference): boolean => kinds.some(({ kind }) => kind === owner.kind);
    return contents
      .flat()
      .map((each) => ({ ...each, isContent: true, isOwnedThere: each.metadata.ownerReferences?.some(isThere) }));
  }

  /** The objects whose owners matter. What is in a namespace can own only what is in the same one. */
  async #candidatesIn(namespace: string, unseen: string[]): Promise<Existing[]> {
    const lists = [...DATA_KINDS, ...(namespace ? KEPT_KINDS : [])].map(async (kind) => {
      const resource = await this.#cluster.discovery.resourceOf(kind);
      if (!resource || (namespace && !resource.namespaced)) return [];
      return this.#list(resource, namespace).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.code === 403)) throw error;
        // An account that may not list HelmCharts has not made any either.
        if (DATA_KINDS.includes(kind) && kind !== HELM_CHARTS) unseen.push(error.message);
        return [];
      });
    });
    return [...(await Promise.all(lists)).flat(), ...this.#precious];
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

function hasContents(object: Existing): boolean {
  return isNamespace(object) || isCrd(object);
}
