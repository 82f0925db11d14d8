import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

/** Serves /healthz, which says that the process responds, and /readyz, which asks `isReady`. */
export async function serveHealth(port: number, isReady: () => boolean): Promise<Server> {
  const checks = new Map([
    ['/healthz', () => true],
    ['/readyz', isReady],
  ]);
  const server = createServer((request, response) => {
    const check = checks.get(request.url?.split('?')[0] ?? '');
    if (!check) response.writeHead(404).end('not found\n');
    else if (check()) response.end('ok\n');
    else response.writeHead(503).end('not ready\n');
  });
  await once(server.listen(port), 'listening');
  return server;
}
