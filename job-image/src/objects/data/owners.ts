/** Follows `ownerReferences` upwards, to tell what the garbage collector would delete. */
import type { OwnerReference } from '../../io/api.js';
import { ApiError } from '../../io/api-error.js';
import { collectionOf, type Addressed, type Cluster } from '../live.js';

/** An owner's own owners. `Gone` also stands for one that is on its way, and an error for one that cannot be read. */
type Above = OwnerReference[] | 'Gone' | ApiError;

export class Owners {
  readonly #cluster: Cluster;
  readonly #leaving: Set<string>;
  /** By UID. */
  readonly #known = new Map<string, Promise<Above>>();

  /** `leaving` are the UIDs of all that is deleted together. */
  constructor(cluster: Cluster, leaving: string[]) {
    this.#cluster = cluster;
    this.#leaving = new Set(leaving);
  }

  /** Those that one of these UIDs owns, and that no other owner keeps alive. `unseen` gets each refusal. */
  async takenAlongBy<T extends Addressed>(uids: Set<string>, candidates: T[], unseen: string[]): Promise<T[]> {
    const isTaken = async ({ metadata, namespace }: T): Promise<boolean> => {
      // A Map visits the entries that are added while it is iterated.
      const chain = new Map(metadata.ownerReferences?.map((owner) => [owner.uid, owner]));
      let isKeptAlive = false;
      for (const owner of chain.values()) {
        if (uids.has(owner.uid)) continue;
        const above = await this.#above(owner, namespace);
        if (above instanceof ApiError) unseen.push(above.message);
        if (!Array.isArray(above)) continue;
        isKeptAlive ||= above.length === 0 && !this.#leaving.has(owner.uid);
        for (const each of above) chain.set(each.uid, each);
      }
      return !isKeptAlive && [...chain.keys()].some((uid) => uids.has(uid));
    };
    const taken = await Promise.all(candidates.map(isTaken));
    return candidates.filter((_, index) => taken[index]);
  }

  forget(): void {
    this.#known.clear();
  }

  #above(owner: OwnerReference, namespace: string): Promise<Above> {
    const above = this.#known.get(owner.uid) ?? this.#read(owner, namespace);
    this.#known.set(owner.uid, above);
    return above;
  }

  async #read(owner: OwnerReference, namespace: string): Promise<Above> {
    try {
      const resource = await this.#cluster.discovery.resourceOf(owner);
      const path = resource && `${collectionOf(resource, namespace)}/${encodeURIComponent(owner.name)}`;
      const metadata = path ? await this.#cluster.api.findMetadata(path) : undefined;
      return metadata?.uid === owner.uid && !metadata.deletionTimestamp ? (metadata.ownerReferences ?? []) : 'Gone';
    } catch (error) {
      // An aggregated API or a conversion webhook may be down for good.
      if (error instanceof ApiError && ([403, 503].includes(error.code) || error.reason === 'WebhookFailed'))
        return error;
      throw error;
    }
  }
}
