/** The API server, as the Job's ServiceAccount. The client library would add 0.2 s to every Job for these few calls. */
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import PQueue from 'p-queue';
import { ApiError, retrying, unless } from './api-error.js';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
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
  readonly #host: string | undefined;
  readonly #port: string | undefined;
  readonly #agent = new Agent({ keepAlive: true, ca: readFileSync(`${ACCOUNT}/ca.crt`) });
  readonly #queue = new PQueue({ concurrency: MAX_CONNECTIONS });

  constructor(env: NodeJS.ProcessEnv) {
    this.#host = env.KUBERNETES_SERVICE_HOST;
    this.#port = env.KUBERNETES_SERVICE_PORT;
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

  async #write<T>(method: string, path: string, type: string, body: string, write: Write): Promise<T> {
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

  #call(method: string, path: string, headers: Record<string, string>, body?: string): Promise<string> {
    const send = (): Promise<string> =>
      this.#send(method, path, headers, body).catch((error: Error) => {
        throw error instanceof ApiError ? error : new ApiError(0, `The API server did not answer: ${error.message}`);
      });
    return retrying(() => this.#queue.add(send));
  }

  async #send(method: string, path: string, extraHeaders: Record<string, string>, body?: string): Promise<string> {
    // The kubelet renews the token, and a run can outlast it.
    const headers = { ...extraHeaders, Authorization: `Bearer ${readFileSync(`${ACCOUNT}/token`, 'utf8')}` };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request({ host: this.#host, port: this.#port, agent: this.#agent, method, path, headers, signal }, resolve)
        .on('error', reject)
        .end(body);
    });
    const answer = await text(response);
    const code = response.statusCode ?? 0;
    if (code < 300) return answer;
    const isStatus = response.headers['content-type']?.startsWith('application/json');
    const { message, details } = isStatus ? (JSON.parse(answer) as Status) : { message: `${path}: ${answer.trim()}` };
    const fields = details?.causes?.flatMap(({ field }) => field ?? []);
    throw new ApiError(code, message, { fields, retryAfter: response.headers['retry-after'] });
  }
}
