/** Where objects are on the API server, and which of them exist. */
import { setTimeout as sleep } from 'node:timers/promises';
import { unless } from '../io/api-error.js';
import type { Api, Metadata } from '../io/api.js';
import { Discovery, type Resource } from './discovery.js';
import { isEdited } from './fields.js';
import { groupOf, nameOf, objectsIn, type KubeObject, type ManifestObject } from './manifest.js';

export interface Addressed extends KubeObject {
  /** The same for two objects that Helm takes for one, whatever their API versions. */
  id: string;
  /** The one that it is in, even if its manifest names none. It is "" for a cluster-scoped object. */
  namespace: string;
  /** Absent if the cluster does not serve its kind. */
  path?: string;
}

export type Located = ManifestObject & Addressed;
export type Served<T extends Addressed = Located> = T & { path: string };

/** An object's metadata in the cluster, and whether another tool has set any of its content. */
export type LiveMetadata = Metadata & { isEdited?: boolean };

/** By id, the objects that exist. */
export type Live = ReadonlyMap<string, LiveMetadata>;

export interface Found<T = KubeObject> {
  path: string;
  object: T;
}

/** Where the kinds of the former `extensions` group have gone. */
const FROM_EXTENSIONS = ['apps', 'networking.k8s.io'];
const POLL_MS = 250;

export function isServed<T extends Addressed>(object: T): object is Served<T> {
  return !!object.path;
}

/** Without a namespace, it is the collection across all of them. */
export function collectionOf({ root, name, namespaced }: Resource, namespace = ''): string {
  return `${root}${namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''}/${name}`;
}

export function addressOf(resource: Resource, metadata: Metadata): Served<Addressed> {
  const { apiVersion, kind, namespaced } = resource;
  const object = { apiVersion, kind, metadata };
  const namespace = (namespaced && metadata.namespace) || '';
  const path = `${collectionOf(resource, namespace)}/${encodeURIComponent(metadata.name)}`;
  return { ...object, namespace, id: idOf(object, namespace), path };
}

export class Cluster {
  readonly api: Api;
  readonly discovery: Discovery;
  readonly #namespace: string;

  /** `namespace` is that of the objects that name none. */
  constructor(api: Api, namespace: string) {
    this.api = api;
    this.discovery = new Discovery(api);
    this.#namespace = namespace;
  }

  locate<T extends KubeObject>(objects: T[]): Promise<(T & Addressed)[]> {
    return Promise.all(objects.map((object) => this.#locate(object)));
  }

  objectsIn(manifest = ''): Promise<Located[]> {
    return this.locate(objectsIn(manifest));
  }

  /** An object that may not be read counts as missing. Helm, with the same rights, passes over it too. */
  async lookUp(objects: Addressed[]): Promise<Live> {
    const paths = new Map(objects.filter(isServed).map(({ id, path }) => [id, path]));
    const live = new Map<string, LiveMetadata>();
    await Promise.all(
      [...paths].map(async ([id, path]) => {
        const metadata = await this.api.findMetadata(path).catch(unless(403));
        if (metadata) live.set(id, { ...metadata, managedFields: undefined, isEdited: isEdited(metadata) });
      }),
    );
    return live;
  }

  /** In whole, those that exist of the manifest's objects that `isWanted` picks. */
  async read<T extends KubeObject>(
    manifest: string,
    isWanted: (object: ManifestObject) => boolean = () => true,
  ): Promise<Found<T>[]> {
    const found: Found<T>[] = [];
    for (const { path } of (await this.locate(objectsIn(manifest).filter(isWanted))).filter(isServed)) {
      const object = await this.api.find<T>(path);
      if (object) found.push({ path, object });
    }
    return found;
  }

  /** Waits for deleted objects to go. Returns a sentence for each that is still there at the deadline. */
  async untilGone(objects: Addressed[], deadline: number): Promise<string[]> {
    for (let left = objects; ; await sleep(POLL_MS)) {
      const live = await this.lookUp(left);
      // One that is not being deleted has been made again.
      left = left.filter(({ id }) => live.get(id)?.deletionTimestamp);
      if (left.length > 0 && Date.now() <= deadline) continue;
      return left.map((object) => {
        const { finalizers } = live.get(object.id) ?? {};
        return `${nameOf(object)} ${finalizers ? `is held by ${finalizers.join(' and ')}` : 'is still there'}`;
      });
    }
  }

  /** Another API version in which the cluster serves the object's kind. */
  async successorOf(object: KubeObject): Promise<string | undefined> {
    const group = groupOf(object);
    for (const name of group === 'extensions' ? FROM_EXTENSIONS : [group].filter(Boolean)) {
      for (const apiVersion of await this.discovery.versionsOf(name))
        if (await this.discovery.resourceOf({ apiVersion, kind: object.kind })) return apiVersion;
    }
    return undefined;
  }

  async #locate<T extends KubeObject>(object: T): Promise<T & Addressed> {
    const resource = await this.discovery.resourceOf(object);
    const namespace = resource?.namespaced === false ? '' : object.metadata.namespace || this.#namespace;
    const path = resource && `${collectionOf(resource, namespace)}/${encodeURIComponent(object.metadata.name)}`;
    return { ...object, namespace, id: idOf(object, namespace), path };
  }
}

function idOf(object: KubeObject, namespace: string): string {
  return [groupOf(object), object.kind, namespace, object.metadata.name].join('/');
}
