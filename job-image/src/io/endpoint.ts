/** The API server, as the Job's ServiceAccount. The client library would add 0.2 s to every Job for these few calls. */
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With the query. */
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export interface Answer {
  code: number;
  headers: IncomingMessage['headers'];
  body: string;
}

export type Endpoint = (call: Call) => Promise<Answer>;

export function inCluster(env: NodeJS.ProcessEnv): Endpoint {
  const agent = new Agent({ keepAlive: true, ca: readFileSync(`${ACCOUNT}/ca.crt`) });
  const server = { host: env.KUBERNETES_SERVICE_HOST, port: env.KUBERNETES_SERVICE_PORT, agent };
  return async ({ body, ...call }) => {
    // The kubelet renews the token, and a run can outlast it.
    const headers = { ...call.headers, Authorization: `Bearer ${readFileSync(`${ACCOUNT}/token`, 'utf8')}` };
    return answerIn(
      await new Promise<IncomingMessage>((resolve, reject) => {
        request({ ...server, ...call, headers }, resolve)
          .on('error', reject)
          .end(body);
      }),
    );
  };
}

export async function answerIn(response: IncomingMessage): Promise<Answer> {
  return { code: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
}
