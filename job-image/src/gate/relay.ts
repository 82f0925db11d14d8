/** The HTTP server between Helm and the API server. It knows nothing of what passes through. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Call } from '../io/endpoint.js';

/** A stream is passed on as it comes, so a watch or a large list takes no memory. */
export interface Reply {
  code: number;
  headers: IncomingHttpHeaders;
  body: Readable | Buffer | string;
}

export interface Relay {
  /** Any other address is refused. client-go sends no credentials over plain HTTP, so the secret is in the path. */
  url: string;
  /** Resolves once no request is being handled. */
  close(): Promise<void>;
}

/** No other is passed on, so nothing in Helm's environment can change who it acts as. */
const REQUEST_HEADERS = ['accept', 'accept-encoding', 'content-type', 'if-none-match', 'user-agent'];

/** `handle` must not throw. A call's signal is aborted once Helm has stopped waiting for the reply. */
export async function openRelay(handle: (call: Call) => Promise<Reply>): Promise<Relay> {
  const secret = Buffer.from(`/${randomBytes(16).toString('hex')}`);
  const handling = new Set<Promise<void>>();

  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const url = request.url ?? '';
    const given = Buffer.from(url.slice(0, secret.length));
    if (given.length !== secret.length || !timingSafeEqual(given, secret))
      return void response.writeHead(404, { connection: 'close' }).end();

    const abandoned = new AbortController();
    response.on('close', () => response.writableFinished || abandoned.abort());
    const method = request.method as Call['method'];
    const headers = REQUEST_HEADERS.flatMap((name) => (name in request.headers ? [[name, request.headers[name]]] : []));
    const call = { method, path: url.slice(secret.length), headers: Object.fromEntries(headers) as Call['headers'] };
    const body = method === 'GET' ? undefined : await buffer(request);
    send(await handle({ ...call, body, signal: abandoned.signal }), response);
  };

  // Node's own timeouts would end a request that the gate holds, or a connection just as Helm uses it again.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, noDelay: true }, (request, response) => {
    const served = serve(request, response).catch(() => void response.destroy());
    handling.add(served);
    void served.then(() => handling.delete(served));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${secret.toString()}`,
    close: async () => {
      server.close().closeAllConnections();
      await Promise.all(handling);
    },
  };
}

function send({ code, headers, body }: Reply, response: ServerResponse): void {
  response.writeHead(code, headers);
  if (!(body instanceof Readable)) return void response.end(body);
  // A watch may have nothing to say for a long time, and Helm waits for the headers.
  if (!headers['content-length']) response.flushHeaders();
  body.on('error', () => response.destroy()).pipe(response);
  if (response.destroyed) body.destroy();
  else response.on('close', () => body.destroy());
}
