import { createServer, request as forward, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { basic, withLogin, type Login } from './chart-server.js';
import { listen } from './server.js';

/** An HTTP proxy that wants this login. It notes each `host:port` that it is asked for, and reaches only `allowed`. */
export async function startProxy(login: Login) {
  const allowed = new Set<string>();
  const asked = new Set<string>();
  const admits = (host: string, { headers }: IncomingMessage) => {
    asked.add(host);
    return allowed.has(host) && headers['proxy-authorization'] === basic(login);
  };

  const server = createServer((request, response) => {
    if (!admits(new URL(request.url).host, request)) return void response.writeHead(403).end();
    const upstream = forward(request.url, { method: request.method, headers: request.headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(upstream).on('error', () => response.destroy());
  });
  server.on('connect', (request, client) => {
    client.on('error', () => client.destroy());
    if (!admits(request.url, request)) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const { hostname, port } = new URL(`http://${request.url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(Number(port), hostname).unref(), client, () => client.destroy());
  });

  return { url: withLogin(`http://${await listen(server)}`, login), allowed, asked };
}
