/** What a request to the API server is about. All of this is pure. */

export interface Target {
  apiVersion: string;
  /** The plural, as in paths. */
  resource: string;
  /** "" for a cluster-scoped resource, or for a list across namespaces. */
  namespace: string;
  /** Absent for a collection. */
  name?: string;
  subresource?: string;
}

/** Undefined for a path that names no resource, such as those of discovery. */
export function targetOf(path: string): Target | undefined {
  const [, apiVersion, rest] = /^\/(?:api(?=\/v1\/)|apis)\/(v1(?<=api\/v1)|[^/?]+\/[^/?]+)\/([^?]+)/.exec(path) ?? [];
  if (!apiVersion || !rest) return undefined;
  const steps = rest.split('/').map(decodeURIComponent);
  const isScoped = steps[0] === 'namespaces' && steps.length > 2;
  const [resource = '', name, subresource] = steps.slice(isScoped ? 2 : 0);
  return { apiVersion, resource, namespace: (isScoped && steps[1]) || '', name, subresource };
}

export function withQuery(path: string, edit: (query: URLSearchParams) => void): string {
  const [place, query] = path.split('?');
  const parameters = new URLSearchParams(query);
  edit(parameters);
  return `${place}?${String(parameters)}`;
}
