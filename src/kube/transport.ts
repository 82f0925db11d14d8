/**
 * Requests to the API server. The client library supplies the kubeconfig, credentials, TLS and proxy. Its typed calls
 * are not used: they open a connection each, have no timeout, and drop the fields that they do not know.
 */
import http from 'node:http';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeConfig, V1Status } from '@kubernetes/client-node';

const REQUEST_TIMEOUT_MS = 15_000;
const THROTTLE_RETRIES = 3;
/** A request fails if it is sent just as the other end closes an idle connection, which the API server does at 90 s. */
const IDLE_CONNECTION_TIMEOUT_MS = 30_000;

export interface Request {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  /** What the request is counted under. */
  resource?: string;
  query?: Record<string, string | undefined>;
  headers?: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal;
  timeoutMs?: number;
}

interface Exchange {
  method: string;
  resource: string;
  /** 0 if no answer came. */
  code: number;
  seconds: number;
}

/** When it cannot decode what a patch gives, the API server quotes the whole object, with its values, before the cause. */
const PATCHED_OBJECT = /^.*? is invalid: patch: Invalid value: "[^"\\]*(?:\\.[^"\\]*)*": /;

export class ApiError extends Error {
  readonly code: number;
  readonly causes: string[];

  constructor(status: V1Status) {
    super(status.message?.replace(PATCHED_OBJECT, ''));
    this.code = status.code ?? 0;
    this.causes = (status.details?.causes ?? []).map((cause) => cause.reason ?? '');
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export class Transport {
  readonly #config: KubeConfig;
  readonly #onExchange: (exchange: Exchange) => void;
  readonly #login?: () => Promise<void>;
  #pool?: { agent: http.Agent; credentials: string };

  /** `login` comes before each request, and outside its timeout, since it may wait for a person. */
  constructor(config: KubeConfig, onExchange: (exchange: Exchange) => void, login?: () => Promise<void>) {
    this.#login = login;
    this.#onExchange = onExchange;
    this.#config = config;
  }

  async json<T>(request: Request): Promise<T> {
    if (this.#login) await this.#login();
    const deadline = this.#deadline(request);
    try {
      return JSON.parse(await text(await this.#open({ ...request, signal: deadline.signal }))) as T;
    } catch (error) {
      throw deadline.signal.reason ?? error;
    } finally {
      deadline.clear();
    }
  }

  /** A response that is one JSON document a line, or whatever `parse` reads. */
  async *stream<T>(request: Request, parse: (line: string) => T = JSON.parse): AsyncGenerator<T> {
    if (this.#login) await this.#login();
    const deadline = this.#deadline(request);
    let response: http.IncomingMessage | undefined;
    try {
      response = await this.#open({ ...request, signal: deadline.signal });
      for await (const line of createInterface({ input: response })) yield parse(line);
    } catch (error) {
      throw deadline.signal.reason ?? error;
    } finally {
      deadline.clear();
      response?.destroy();
    }
  }

  /** For a caller with its own deadline, retries and errors. A body that is a Buffer is sent as it is. */
  async raw(request: Request): Promise<http.IncomingMessage> {
    if (this.#login) await this.#login();
    return this.#measured(request);
  }

  /** Not `AbortSignal.any`: on Node 20 it leaks memory for as long as the caller's signal lives. */
  #deadline({ signal, timeoutMs = REQUEST_TIMEOUT_MS }: Request): { signal: AbortSignal; clear: () => void } {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = (reason: unknown): void => {
      // What froze this connection has probably frozen the idle ones too.
      this.#dropIdleConnections();
      controller.abort(reason);
    };
    const follow = (): void => abort(signal?.reason);
    signal?.addEventListener('abort', follow);
    const timer = setTimeout(() => abort(new Error(`the API server did not answer within ${timeoutMs} ms`)), timeoutMs);
    const clear = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', follow);
    };
    return { signal: controller.signal, clear };
  }

  async #open(request: Request): Promise<http.IncomingMessage> {
    for (let retries = 0; ; retries++) {
      const response = await this.#measured(request);
      const code = response.statusCode ?? 0;
      // Buffers that wait to be read are slow to be collected, and a long list would leave many.
      if (code < 300) return response.setEncoding('utf8');
      const body = await text(response);
      if (code !== 429 || retries === THROTTLE_RETRIES) {
        const isStatus = response.headers['content-type']?.startsWith('application/json');
        throw new ApiError({ ...(isStatus ? (JSON.parse(body) as V1Status) : { message: body.trim() }), code });
      }
      await sleep(1000 * (Number(response.headers['retry-after']) || 1), undefined, { signal: request.signal });
    }
  }

  async #measured(request: Request): Promise<http.IncomingMessage> {
    const { method = 'GET', resource = 'discovery' } = request;
    const startedAt = performance.now();
    let response: http.IncomingMessage | undefined;
    try {
      response = await this.#send(request);
      return response;
    } finally {
      this.#onExchange({
        method,
        resource,
        code: response?.statusCode ?? 0,
        seconds: (performance.now() - startedAt) / 1000,
      });
    }
  }

  async #send({ method = 'GET', path, query = {}, headers, body, signal }: Request): Promise<http.IncomingMessage> {
    const url = new URL(`${this.#config.getCurrentCluster()?.server.replace(/\/$/, '')}${path}`);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const payload = Buffer.isBuffer(body) ? body : (JSON.stringify(body) ?? '');
    // Without a length, Node sends the body of a DELETE in a way that the server ignores.
    const content = { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(payload) };
    const options: https.RequestOptions = {
      method,
      signal,
      headers: { 'User-Agent': 'helm-controller', ...content, ...headers },
    };
    await this.#config.applyToHTTPSOptions(options);
    signal?.throwIfAborted();
    options.agent = this.#pooled(options);
    return new Promise((resolve, reject) => {
      (url.protocol === 'http:' ? http : https).request(url, options, resolve).on('error', reject).end(payload);
    });
  }

  /** The library makes an agent for every request. This keeps the first, until the certificates rotate. */
  #pooled({ agent, ca, cert }: https.RequestOptions): http.Agent {
    const credentials = String([ca, cert]);
    if (this.#pool?.credentials !== credentials) {
      this.#dropIdleConnections();
      const kept = Object.assign(agent as https.Agent, { keepAlive: true });
      kept.options.timeout = IDLE_CONNECTION_TIMEOUT_MS;
      this.#pool = { credentials, agent: kept };
    }
    return this.#pool.agent;
  }

  #dropIdleConnections(): void {
    for (const socket of Object.values(this.#pool?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }
}
