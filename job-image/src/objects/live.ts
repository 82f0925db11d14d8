/** Where a manifest's objects are on the API server, and which of them exist. */
import { unless } from '../io/api-error.js';
import type { Api, Metadata } from '../io/api.js';
import { isEdited } from './fields.js';
import { groupOf, objectsIn, type KubeObject, type ManifestObject } from './manifest.js';

export interface Located extends ManifestObject {
  /** The same for two objects that Helm takes for one, whatever their API versions. */
  id: string;
  /** Absent if the cluster does not serve its kind. */
  path?: string;
}

export type Served = Located & { path: string };

/** By id, the metadata of the objects that exist, and whether another tool has set any of their content. */
export type Live = ReadonlyMap<string, Metadata & { isEdited?: boolean }>;

export interface Found<T = KubeObject> {
  path: string;
  object: T;
}

interface Discovery {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** Where the kinds of the former `extensions` group have gone. */
const FROM_EXTENSIONS = ['apps', 'networking.k8s.io'];

export function isServed(object: Located): object is Served {
  return !!object.path;
}

export class Cluster {
  readonly #api: Api;
  readonly #namespace: string;
  readonly #discovered = new Map<string, Promise<Discovery | undefined>>();

  /** `namespace` is that of the objects that name none. */
  constructor(api: Api, namespace: string) {
    this.#api = api;
    this.#namespace = namespace;
  }

  locate(objects: ManifestObject[]): Promise<Located[]> {
    return Promise.all(objects.map((object) => this.#locate(object)));
  }

  /** An object that may not be read counts as missing. Helm, with the same rights, passes over it too. */
  async lookUp(objects: Located[]): Promise<Live> {
    const paths = new Map(objects.filter(isServed).map(({ id, path }) => [id, path]));
    const live = new Map<string, Metadata & { isEdited: boolean }>();
    await Promise.all(
      [...paths].map(async ([id, path]) => {
        const metadata = await this.#api.findMetadata(path).catch(unless(403));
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
      const object = await this.#api.find<T>(path);
      if (object) found.push({ path, object });
    }
    return found;
  }

  /** Another API version in which the cluster serves the object's kind. */
  async successorOf(object: ManifestObject): Promise<string | undefined> {
    const group = groupOf(object);
    for (const name of group === 'extensions' ? FROM_EXTENSIONS : [group].filter(Boolean)) {
      const { versions = [] } = (await this.#api.find<{ versions: { groupVersion: string }[] }>(`/apis/${name}`)) ?? {};
      for (const { groupVersion: apiVersion } of versions)
        if (isServed(await this.#locate({ ...object, apiVersion }))) return apiVersion;
    }
    return undefined;
  }

  forgetDiscovery(): void {
    this.#discovered.clear();
  }

  async #locate(object: ManifestObject): Promise<Located> {
    const { apiVersion, kind, metadata } = object;
    const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    // An aggregated API that is down answers 503. That is an error, since its objects may well exist.
    if (!this.#discovered.has(root)) this.#discovered.set(root, this.#api.find<Discovery>(root));
    const { resources = [] } = (await this.#discovered.get(root)) ?? {};
    const resource = resources.find((each) => each.kind === kind && !each.name.includes('/'));

    const namespace = resource?.namespaced === false ? '' : metadata.namespace || this.#namespace;
    const scope = namespace && `/namespaces/${encodeURIComponent(namespace)}`;
    return {
      ...object,
      id: [groupOf(object), kind, namespace, metadata.name].join('/'),
      path: resource && `${root}${scope}/${resource.name}/${encodeURIComponent(metadata.name)}`,
    };
  }
}
