/** The API server, as the Job's ServiceAccount. The client library would add 0.2 s to every Job for these few calls. */
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** A request fails if it is sent just as the other end closes an idle connection, which the API server does at 90 s. */
const IDLE_CONNECTION_TIMEOUT_MS = 30_000;

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With the query. */
  path: string;
  headers: Record<string, string>;
  body?: Buffer;
  signal: AbortSignal;
}

/** Resolves once the answer has begun. */
export type Endpoint = (call: Call) => Promise<IncomingMessage>;

export function isWrite({ method, path }: Pick<Call, 'method' | 'path'>): boolean {
  // The API server reads the options of a DELETE from its body, where Helm asks for no dry run.
  return method === 'DELETE' || (method !== 'GET' && !/[?&]dryRun=All(&|$)/.test(path));
}

export function inCluster(env: NodeJS.ProcessEnv): Endpoint {
  const ca = readFileSync(`${ACCOUNT}/ca.crt`);
  const agent = new Agent({ keepAlive: true, timeout: IDLE_CONNECTION_TIMEOUT_MS, ca });
  const server = { host: env.KUBERNETES_SERVICE_HOST, port: env.KUBERNETES_SERVICE_PORT, agent };
  return ({ body, ...call }) =>
    new Promise((resolve, reject) => {
      const headers = {
        ...call.headers,
        // The kubelet renews the token, and a run can outlast it.
        authorization: `Bearer ${readFileSync(`${ACCOUNT}/token`, 'utf8')}`,
        // Without a length, Node sends the body of a DELETE in a way that the server ignores.
        ...(body && { 'content-length': body.length }),
      };
      request({ ...server, ...call, headers }, resolve)
        .on('error', reject)
        .end(body);
    });
}
