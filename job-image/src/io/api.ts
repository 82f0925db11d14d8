/** The few kinds of request that the runner makes of the API server. */
import { text } from 'node:stream/consumers';
import PQueue from 'p-queue';
import { ApiError, errorIn, noAnswer, retrying, unless } from './api-error.js';
import type { Call, Endpoint } from './endpoint.js';

const TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 4;
const PAGE_SIZE = 500;

/** How a write is made. It is in Helm's name, unless it names another manager. */
interface Write {
  manager?: string;
  dryRun?: boolean;
  /** Whether an apply takes the fields that another manager has. */
  force?: boolean;
  fieldValidation?: 'Strict';
}

export interface ManagedFields {
  manager: string;
  operation: string;
  apiVersion: string;
  subresource?: string;
  fieldsV1?: FieldSet;
}

export interface FieldSet {
  [step: string]: FieldSet;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  generation?: number;
  creationTimestamp: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

export class Api {
  readonly endpoint: Endpoint;
  readonly #queue = new PQueue({ concurrency: MAX_CONNECTIONS });

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.#call('GET', path, {})) as T;
  }

  find<T>(path: string): Promise<T | undefined> {
    return this.get<T>(path).catch(unless(404));
  }

  async findMetadata(path: string): Promise<Metadata | undefined> {
    // An aggregated API may have only whole objects to give.
    const headers = { Accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json' };
    const answer = await this.#call('GET', path, headers).catch(unless(404));
    return answer ? (JSON.parse(answer) as { metadata: Metadata }).metadata : undefined;
  }

  async listMetadata(path: string): Promise<Metadata[]> {
    const headers = { Accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json' };
    const all: Metadata[] = [];
    for await (const { items } of this.pages<{ metadata: Metadata }>(path, { headers }))
      for (const { metadata } of items) all.push({ ...metadata, managedFields: undefined });
    return all;
  }

  async *pages<T>(
    path: string,
    { headers = {}, pageSize = PAGE_SIZE }: { headers?: Record<string, string>; pageSize?: number },
  ): AsyncGenerator<{ items: T[]; version: string }> {
    type Page = { metadata: { continue?: string; resourceVersion: string }; items: T[] | null };
    for (let next: string | undefined = ''; next !== undefined;) {
      const query = `${path.includes('?') ? '&' : '?'}limit=${pageSize}&continue=${encodeURIComponent(next)}`;
      const { items, metadata } = JSON.parse(await this.#call('GET', path + query, headers)) as Page;
      yield { items: items ?? [], version: metadata.resourceVersion };
      next = metadata.continue || undefined;
    }
  }

  /** A server-side apply. The API server reads the YAML just as Helm does. */
  apply<T>(path: string, yaml: string, write: Write = {}): Promise<T> {
    return this.#write('PATCH', path, 'apply-patch+yaml', yaml, { force: true, ...write });
  }

  patch<T>(path: string, operations: object[], write: Write = {}): Promise<T> {
    return this.#write('PATCH', path, 'json-patch+json', JSON.stringify(operations), write);
  }

  /** `path` is where the object will be. */
  create<T>(path: string, object: object, write: Write = {}): Promise<T> {
    return this.#write('POST', path.slice(0, path.lastIndexOf('/')), 'json', JSON.stringify(object), write);
  }

  async merge(path: string, patch: object, type: 'merge' | 'strategic-merge' = 'merge'): Promise<void> {
    await this.#call('PATCH', path, { 'Content-Type': `application/${type}-patch+json` }, JSON.stringify(patch));
  }

  async replace(path: string, object: object): Promise<void> {
    await this.#call('PUT', path, { 'Content-Type': 'application/json' }, JSON.stringify(object));
  }

  /** With a `uid`, an object that has taken its place is left alone. */
  async delete(path: string, uid?: string, propagationPolicy: 'Background' | 'Orphan' = 'Background'): Promise<void> {
    const options = JSON.stringify({ propagationPolicy, preconditions: { uid } });
    await this.#call('DELETE', path, { 'Content-Type': 'application/json' }, options).catch((error: unknown) => {
      const isAnother = error instanceof ApiError && error.code === 409 && error.message.includes('UID');
      if (!isAnother) unless(404)(error);
    });
  }

  /** Sends a write that Helm has made, in whatever encoding that has chosen. */
  async send<T>({ method, path, headers, body }: Call): Promise<T> {
    return JSON.parse(await this.#call(method, path, { 'Content-Type': headers['content-type'] ?? '' }, body)) as T;
  }

  async #write<T>(method: Call['method'], path: string, type: string, body: string, write: Write): Promise<T> {
    const { manager = 'helm', dryRun, force, fieldValidation } = write;
    const query = new URLSearchParams({
      fieldManager: manager,
      ...(dryRun && { dryRun: 'All' }),
      ...(force && { force: 'true' }),
      ...(fieldValidation && { fieldValidation }),
    });
    const headers = { 'Content-Type': `application/${type}` };
    return JSON.parse(await this.#call(method, `${path}?${String(query)}`, headers, body)) as T;
  }

  #call(
    method: Call['method'],
    path: string,
    headers: Record<string, string>,
    content?: string | Buffer,
  ): Promise<string> {
    const body = content === undefined ? undefined : Buffer.from(content);
    const send = (): Promise<string> =>
      this.#send({ method, path, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
        throw error instanceof ApiError ? error : noAnswer(error);
      });
    return retrying(() => this.#queue.add(send));
  }

  async #send(call: Call): Promise<string> {
    const response = await this.endpoint(call);
    const body = await text(response);
    if ((response.statusCode ?? 0) < 300) return body;
    throw errorIn(response, body, call.path);
  }
}
