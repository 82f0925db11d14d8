/** The few kinds of request that the runner makes of the API server. */
import PQueue from 'p-queue';
import { ApiError, retrying, unless } from './api-error.js';
import type { Call, Endpoint } from './endpoint.js';

const TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 4;

/** How a write is made. It is in Helm's name, unless it names another manager. */
interface Write {
  manager?: string;
  dryRun?: boolean;
  /** Whether an apply takes the fields that another manager has. */
  force?: boolean;
  fieldValidation?: 'Strict';
}

interface Status {
  message: string;
  details?: { causes?: { field?: string }[] };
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

export interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  managedFields?: ManagedFields[];
}

export class Api {
  readonly #endpoint: Endpoint;
  readonly #queue = new PQueue({ concurrency: MAX_CONNECTIONS });

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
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

  getText(path: string): Promise<string> {
    return this.#call('GET', path, {});
  }

  async listMetadata(path: string): Promise<Metadata[]> {
    const headers = { Accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
    const list = JSON.parse(await this.#call('GET', path, headers)) as { items: { metadata: Metadata }[] | null };
    return (list.items ?? []).map((item) => item.metadata);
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

  async merge(path: string, patch: object): Promise<void> {
    await this.#call('PATCH', path, { 'Content-Type': 'application/merge-patch+json' }, JSON.stringify(patch));
  }

  async replace(path: string, object: object): Promise<void> {
    await this.#call('PUT', path, { 'Content-Type': 'application/json' }, JSON.stringify(object));
  }

  async delete(path: string): Promise<void> {
    await this.#call('DELETE', `${path}?propagationPolicy=Background`, {}).catch(unless(404));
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

  #call(method: Call['method'], path: string, headers: Record<string, string>, body?: string): Promise<string> {
    const send = (): Promise<string> =>
      this.#send({ method, path, headers, body, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
        throw error instanceof ApiError ? error : new ApiError(0, `The API server did not answer: ${error.message}`);
      });
    return retrying(() => this.#queue.add(send));
  }

  async #send(call: Call): Promise<string> {
    const { code, headers, body } = await this.#endpoint(call);
    if (code < 300) return body;
    const isStatus = headers['content-type']?.startsWith('application/json');
    const { message, details } = isStatus ? (JSON.parse(body) as Status) : { message: `${call.path}: ${body.trim()}` };
    const fields = details?.causes?.flatMap(({ field }) => field ?? []);
    throw new ApiError(code, message, { fields, retryAfter: headers['retry-after'] });
  }
}
