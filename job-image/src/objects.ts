/** Finds the live objects of a rendered manifest. */
import type { Api, Metadata } from './api.js';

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

/** Those that exist, of the objects that the manifest names and `isWanted` picks by kind. */
export async function liveObjects<T extends LiveObject>(
  api: Api,
  manifest: string,
  defaultNamespace: string,
  isWanted: (kind: string) => boolean = () => true,
): Promise<Found<T>[]> {
  const discovered = new Map<string, Discovery | undefined>();
  const found: Found<T>[] = [];
  for (const { apiVersion, kind, metadata } of await namedIn(manifest)) {
    if (!isWanted(kind)) continue;
    const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    if (!discovered.has(root)) discovered.set(root, await api.find<Discovery>(root));
    const resource = discovered.get(root)?.resources.find((each) => each.kind === kind && !each.name.includes('/'));
    if (!resource) continue;
    const scope = resource.namespaced ? `/namespaces/${metadata.namespace || defaultNamespace}` : '';
    const path = `${root}${scope}/${resource.name}/${encodeURIComponent(metadata.name)}`;
    const object = await api.find<T>(path);
    if (object) found.push({ path, object });
  }
  return found;
}

export function nameOf({ kind, metadata }: LiveObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`;
}

async function namedIn(manifest: string): Promise<LiveObject[]> {
  // Loaded late: an ordinary run never gets here.
  const { parseAllDocuments } = await import('yaml');
  return parseAllDocuments(manifest, { uniqueKeys: false })
    .map((document) => document.toJS({ maxAliasCount: -1 }) as Document)
    .flatMap((object): Document[] => (object?.kind?.endsWith('List') && object.items) || [object])
    .filter((object): object is LiveObject => !!(object?.apiVersion && object.kind && object.metadata?.name));
}
