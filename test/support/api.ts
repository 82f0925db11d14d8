/** Requests to the API server from the test's own process, since each kubectl costs a tenth of a second. */
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';

export interface ApiRequest {
  method?: string;
  body?: unknown;
  contentType?: string;
  signal?: AbortSignal;
}

export class Refusal extends Error {
  constructor(
    readonly code: number,
    { reason, message }: { reason?: string; message: string },
  ) {
    super(`Error from server (${reason}): ${message}`);
  }
}

let connection: { server: string; ca: Buffer; agent: Agent } | undefined;

/** The local cluster, as its admin. */
export function adminConnection() {
  if (connection) return connection;
  const { clusters, users } = parse(readFileSync(process.env.KUBECONFIG, 'utf8'));
  const fields = { ...clusters[0].cluster, ...users[0].user };
  const [ca, cert, key] = ['certificate-authority', 'client-certificate', 'client-key'].map((name) =>
    fields[name] ? readFileSync(fields[name]) : Buffer.from(fields[`${name}-data`], 'base64'),
  );
  // Idle connections are dropped here before the API server drops them.
  connection = { server: fields.server, ca, agent: new Agent({ ca, cert, key, keepAlive: true, timeout: 30_000 }) };
  return connection;
}

export function send(path: string, options: ApiRequest = {}): Promise<IncomingMessage> {
  const { method = 'GET', body, contentType = 'application/json', signal } = options;
  const { server, agent } = adminConnection();
  const payload = JSON.stringify(body) ?? '';
  const headers = { 'Content-Type': contentType, 'Content-Length': Buffer.byteLength(payload) };
  return new Promise((resolve, reject) => {
    let isAnswered = false;
    const sent = request(server + path, { method, agent, headers, signal }, (response) => {
      isAnswered = true;
      resolve(response);
    });
    sent.on('error', (error: NodeJS.ErrnoException) => {
      // Some tests restart the API server, which leaves dead connections in the pool.
      if (!isAnswered && sent.reusedSocket && error.code === 'ECONNRESET') resolve(send(path, options));
      else reject(error);
    });
    sent.end(payload);
  });
}

/** Resolves to the answer, or rejects with a `Refusal` in kubectl's words. */
export async function api(path: string, options?: ApiRequest) {
  const response = await send(path, options);
  const body = await text(response);
  if (response.statusCode < 300) return JSON.parse(body);
  const isStatus = response.headers['content-type']?.startsWith('application/json');
  throw new Refusal(response.statusCode, isStatus ? JSON.parse(body) : { message: body });
}

/** A merge patch, or a JSON Patch if it is a list. */
export function patch(path: string, body: object) {
  const contentType = `application/${Array.isArray(body) ? 'json' : 'merge'}-patch+json`;
  return api(path, { method: 'PATCH', body, contentType });
}

/** For `catch`: an object that does not exist gives `undefined`. */
export function unlessMissing(error: unknown) {
  if (!(error instanceof Refusal && error.code === 404)) throw error;
  return undefined;
}
