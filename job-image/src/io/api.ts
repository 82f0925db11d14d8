/** The API server, as the Job's ServiceAccount. The client library would add 0.2 s to every Job for these few calls. */
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import PQueue from 'p-queue';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const TIMEOUT_MS = 30_000;
const MAX_CONNECTIONS = 4;

export class ApiError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** For `catch`: turns these answers into undefined, and throws any other error. */
export function unless(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && codes.includes(error.code)) return undefined;
    throw error;
  };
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

  /** A server-side apply that takes any field it needs. The API server reads the YAML just as Helm does. */
  async apply<T>(path: string, yaml: string, { manager, dryRun }: { manager: string; dryRun?: boolean }): Promise<T> {
    const query = `fieldManager=${manager}&force=true${dryRun ? '&dryRun=All' : ''}`;
    return JSON.parse(
      await this.#call('PATCH', `${path}?${query}`, { 'Content-Type': 'application/apply-patch+yaml' }, yaml),
    ) as T;
  }

  async patch(path: string, operations: object[]): Promise<void> {
    await this.#call(
      'PATCH',
      `${path}?fieldManager=helm`,
      { 'Content-Type': 'application/json-patch+json' },
      JSON.stringify(operations),
    );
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

  #call(method: string, path: string, headers: Record<string, string>, body?: string): Promise<string> {
    return this.#queue.add(() => this.#send(method, path, headers, body));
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
    throw new ApiError(code, isStatus ? (JSON.parse(answer) as { message: string }).message : answer);
  }
}
