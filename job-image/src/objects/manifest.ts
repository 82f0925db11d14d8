/** The objects of a rendered manifest, and where they are on the API server. */
import type { Api, Metadata } from '../io/api.js';

export interface LiveObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Found<T = LiveObject> {
  path: string;
  object: T;
}

type Document = (Partial<LiveObject> & { items?: Document[] }) | null;

interface Discovery {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** An object as a manifest has it. */
interface Named {
  object: LiveObject;
  yaml: string;
}

/** With its path on the API server. */
export type Located = Named & { path: string };

/** Those that exist, of the objects that the manifest names and `isWanted` picks by kind. */
export async function liveObjects<T extends LiveObject>(
  api: Api,
  manifest: string,
  defaultNamespace: string,
  isWanted: (kind: string) => boolean = () => true,
): Promise<Found<T>[]> {
  const wanted = (await namedIn(manifest)).filter(({ object }) => isWanted(object.kind));
  const found: Found<T>[] = [];
  for (const { path } of await locate(api, wanted, defaultNamespace)) {
    const object = await api.find<T>(path);
    if (object) found.push({ path, object });
  }
  return found;
}

/** Adds each object's path on the API server, and leaves out those of a kind that it does not serve. */
export async function locate(api: Api, objects: Named[], defaultNamespace: string): Promise<Located[]> {
  const discovered = new Map<string, Discovery | undefined>();
  const located = [];
  for (const named of objects) {
    const { apiVersion, kind, metadata } = named.object;
    const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    if (!discovered.has(root)) discovered.set(root, await api.find<Discovery>(root));
    const resource = discovered.get(root)?.resources.find((each) => each.kind === kind && !each.name.includes('/'));
    if (!resource) continue;
    const scope = resource.namespaced ? `/namespaces/${metadata.namespace || defaultNamespace}` : '';
    located.push({ ...named, path: `${root}${scope}/${resource.name}/${encodeURIComponent(metadata.name)}` });
  }
  return located;
}

export function nameOf({ kind, metadata }: LiveObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`;
}

export async function namedIn(manifest: string): Promise<Named[]> {
  // Loaded late: an ordinary run never gets here.
  const { parseAllDocuments } = await import('yaml');
  const named = (object: Document, yaml: string): Named[] =>
    object?.apiVersion && object.kind && object.metadata?.name ? [{ object: object as LiveObject, yaml }] : [];
  return parseAllDocuments(manifest, { uniqueKeys: false }).flatMap((document) => {
    const object = document.toJS({ maxAliasCount: -1 }) as Document;
    const items = object?.kind?.endsWith('List') && object.items;
    return items
      ? items.flatMap((item) => named(item, JSON.stringify(item)))
      : named(object, manifest.slice(document.range[0], document.range[2]));
  });
}
