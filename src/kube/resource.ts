import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { Page, Source, WatchEvent } from '../runtime/informer.js';
import { ApiError, hasCode, type Request, type Transport } from './transport.js';

const PAGE_SIZE = 250;
/** Watches are short, so that one whose connection has frozen is noticed soon. */
const WATCH_SECONDS = 30;
const WATCH_GRACE_SECONDS = 5;
/** A log is silent for as long as Helm waits, which may be a day. */
const LOG_TIMEOUT_MS = 86_400_000;

/** Once its signal is aborted, no request is sent and those under way are dropped. It is read anew for each. */
export interface Session {
  readonly signal: AbortSignal;
}

interface Selector {
  labelSelector?: string;
  fieldSelector?: string;
}

export interface Ref {
  namespace: string;
  name: string;
}

interface List<T> {
  items: T[] | null;
  metadata: { resourceVersion: string; continue?: string };
}

interface RawEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: T & { metadata: { resourceVersion: string } };
}

/** One kind of object on the API server. A cluster-scoped one has the namespace "". */
export class Resource<T> {
  readonly #transport: Transport;
  readonly #root: string;
  readonly #plural: string;
  readonly #session: Session;

  constructor(transport: Transport, apiVersion: string, plural: string, session: Session) {
    this.#transport = transport;
    this.#root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    this.#plural = plural;
    this.#session = session;
  }

  async get({ namespace, name }: Ref): Promise<T | undefined> {
    return this.#request<T>({ path: this.#path(namespace, name) }).catch((error: unknown) => {
      if (hasCode(error, 404)) return undefined;
      throw error;
    });
  }

  async list(namespace: string, selector: Selector): Promise<T[]> {
    return (await this.#request<List<T>>({ path: this.#path(namespace), query: { ...selector } })).items ?? [];
  }

  create(namespace: string, body: unknown, query?: { dryRun: 'All' }): Promise<T> {
    return this.#request({ method: 'POST', path: this.#path(namespace), body, query });
  }

  /** Fails with 409 unless the object is still at the version that `body` names. */
  replace({ namespace, name }: Ref, body: unknown): Promise<T> {
    return this.#request({ method: 'PUT', path: this.#path(namespace, name), body });
  }

  /**
   * Sets one field. Fails with 409 unless the object is still at the version that the caller saw. It also fails if the
   * CRD is too old for the value, where the API server would otherwise drop a part of it.
   */
  set(seen: Ref & { resourceVersion: string }, pointer: string, value: unknown): Promise<T> {
    return this.#request({
      method: 'PATCH',
      path: this.#path(seen.namespace, seen.name) + (pointer === '/status' ? pointer : ''),
      headers: { 'Content-Type': 'application/json-patch+json' },
      query: { fieldValidation: 'Strict' },
      body: [
        { op: 'replace', path: '/metadata/resourceVersion', value: seen.resourceVersion },
        { op: 'add', path: pointer, value },
      ],
    });
  }

  /** A JSON merge patch. If it names a resourceVersion, it fails with 409 unless the object is still at that one. */
  merge({ namespace, name }: Ref, body: unknown): Promise<T> {
    const headers = { 'Content-Type': 'application/merge-patch+json' };
    return this.#request({ method: 'PATCH', path: this.#path(namespace, name), headers, body });
  }

  /** A server-side apply, in the plugin's name. */
  apply({ namespace, name }: Ref, body: unknown): Promise<T> {
    const headers = { 'Content-Type': 'application/apply-patch+yaml' };
    const query = { fieldManager: 'kubectl-helmchart' };
    return this.#request({ method: 'PATCH', path: this.#path(namespace, name), headers, query, body });
  }

  /** The lines of a pod's log. */
  log({ namespace, name }: Ref, container: string, follow: boolean, maxBytes?: number): AsyncGenerator<string> {
    const query = { container, follow: String(follow), limitBytes: maxBytes?.toString() };
    const request = { path: `${this.#path(namespace, name)}/log`, query };
    const deadline = { resource: this.#plural, signal: this.#session.signal, timeoutMs: LOG_TIMEOUT_MS };
    return this.#transport.stream({ ...request, ...deadline }, String);
  }

  /** Deletes this very object, never a later one of the same name. One that is already gone is no error. */
  async delete(seen: Ref & { uid: string }, propagationPolicy = 'Background'): Promise<void> {
    const body = { propagationPolicy, preconditions: { uid: seen.uid } };
    await this.#request({ method: 'DELETE', path: this.#path(seen.namespace, seen.name), body }).catch(
      (error: unknown) => {
        if (!hasCode(error, 404, 409)) throw error;
      },
    );
  }

  /** What an informer follows. The namespace "" is all of them. */
  source(namespace: string, selector: Selector = {}): Source<T> {
    return this.#source({ path: this.#path(namespace), query: { ...selector } });
  }

  /** Like `source`, but the objects' content never leaves the API server. */
  metadataSource(namespace: string, selector: Selector = {}): Source<{ metadata: V1ObjectMeta }> {
    const accept = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1`;
    const request = { path: this.#path(namespace), query: { ...selector } };
    return this.#source(
      { ...request, headers: { Accept: accept('PartialObjectMetadataList') } },
      { ...request, headers: { Accept: accept('PartialObjectMetadata') } },
    );
  }

  #source<O>(list: Request, watch = list): Source<O> {
    return { name: list.path, list: () => this.#pages(list), watch: (version) => this.#watch(watch, version) };
  }

  async *#pages<O>(request: Request): AsyncGenerator<Page<O>> {
    let next: string | undefined;
    do {
      const query = { ...request.query, limit: String(PAGE_SIZE), continue: next };
      const { items, metadata } = await this.#request<List<O>>({ ...request, query });
      yield { items: items ?? [], version: metadata.resourceVersion };
      next = metadata.continue;
    } while (next);
  }

  async *#watch<O>(request: Request, resourceVersion: string): AsyncGenerator<WatchEvent<O>> {
    const timeoutSeconds = String(WATCH_SECONDS);
    const query = { ...request.query, watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds };
    const deadline = {
      resource: this.#plural,
      signal: this.#session.signal,
      timeoutMs: 1000 * (WATCH_SECONDS + WATCH_GRACE_SECONDS),
    };
    for await (const { type, object } of this.#transport.stream<RawEvent<O>>({ ...request, query, ...deadline })) {
      if (type === 'ERROR') throw new ApiError(object);
      const version = object.metadata.resourceVersion;
      yield type === 'BOOKMARK' ? { type, version } : { type, version, object };
    }
  }

  #request<R>(request: Request): Promise<R> {
    return this.#transport.json({ ...request, resource: this.#plural, signal: this.#session.signal });
  }

  #path(namespace: string, name?: string): string {
    const scope = namespace ? `/namespaces/${namespace}` : '';
    return `${this.#root}${scope}/${this.#plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
  }
}
