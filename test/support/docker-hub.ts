/** A stand-in for Docker Hub, in front of a real registry. It is reached only as a proxy, so nothing leaves the machine. */
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import { basic, type Login } from './chart-server.js';
import { listen } from './server.js';

const TOKEN = 'token-of-the-stand-in';
const HOSTS = ['registry-1.docker.io', 'index.docker.io'];

/** As Docker's documentation has it: a token service on a host of its own, and tags in pages. Returns the proxy's URL. */
export async function startDockerHub(registry: string, login: Login) {
  const serve = (request: IncomingMessage, response: ServerResponse) => {
    const { hostname, pathname, searchParams } = new URL(request.url, `http://${request.headers.host}`);
    const { authorization } = request.headers;
    if (hostname === 'auth.docker.io')
      return response.end(JSON.stringify({ token: authorization === basic(login) ? TOKEN : 'anonymous' }));
    if (!HOSTS.includes(hostname)) return response.writeHead(404).end();
    if (authorization !== `Bearer ${TOKEN}`) {
      const challenge = 'Bearer realm="http://auth.docker.io/token",service="registry.docker.io"';
      return response.writeHead(401, { 'www-authenticate': challenge }).end('{"errors":[{"code":"UNAUTHORIZED"}]}');
    }
    if (pathname.endsWith('/tags/list') && !searchParams.has('last'))
      return response.writeHead(200, { link: `<${pathname}?last=0>; rel="next"` }).end('{"tags":["0"]}');
    const headers = { ...request.headers, authorization: basic(login) };
    const upstream = forward(`http://${registry}${pathname}`, { method: request.method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    return request.pipe(upstream);
  };
  const server = createServer(serve).on('connect', ({ url }, client) => {
    if (!url.endsWith(':80')) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    server.emit('connection', client);
  });
  return `http://${await listen(server)}`;
}
