import { once } from 'node:events';
import { createServer, type Server } from 'node:http';

interface Probes {
  isLive: () => boolean;
  isReady: () => boolean;
  metrics: () => Promise<string>;
}

/** Serves /healthz, /readyz and /metrics. */
export async function serve(port: number, probes: Probes): Promise<Server> {
  const answer = async (path?: string): Promise<[number, string]> => {
    if (path === '/healthz') return probes.isLive() ? [200, 'ok\n'] : [503, 'stalled\n'];
    if (path === '/readyz') return probes.isReady() ? [200, 'ok\n'] : [503, 'not ready\n'];
    return path === '/metrics' ? [200, await probes.metrics()] : [404, 'not found\n'];
  };
  const server = createServer((request, response) => {
    answer(request.url?.split('?')[0]).then(
      ([code, body]) =>
        response.writeHead(code, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }).end(body),
      (error: Error) => response.destroy(error),
    );
  });
  await once(server.listen(port), 'listening');
  return server;
}
