/** One server on the loopback interface, which is a chart repository, an OCI registry and a Git host. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cleanUp } from '../../support/cleanup.js';
import { GitRepository } from '../../support/git-repository.js';
import { scratchDirectory } from '../../support/scratch.js';

const VERSIONS = ['1.0.0', '1.1.0'];
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

export const digestOf = (tag: string): string => `sha256:${createHash('sha256').update(tag).digest('hex')}`;

function answerAsRegistry(path: string, response: ServerResponse): void {
  const [, tag] = /\/manifests\/([\d.]+|latest)$/.exec(path) ?? [];
  if (tag) response.writeHead(200, { 'Content-Type': MANIFEST, 'Docker-Content-Digest': digestOf(tag) }).end('{}');
  else if (path.endsWith('/tags/list')) response.end(JSON.stringify({ tags: VERSIONS }));
  else response.writeHead(path === '/v2/' ? 200 : 404).end('{}');
}

/** Every chart and image has each of the versions. As a proxy, the server refuses each request and lists it. */
export async function serveSources(): Promise<{ host: string; refused: string[] }> {
  const repository = await new GitRepository(scratchDirectory()).init();
  for (const prefix of ['v', 'web-']) for (const version of VERSIONS) await repository.commit({}, prefix + version);
  const versions = VERSIONS.map((version) => ({ version, urls: [`${version}.tgz`] })).reverse();
  const refused: string[] = [];

  const server = createServer((request, response) => {
    const { url = '' } = request;
    if (!url.startsWith('/')) refused.push(url);
    if (url.startsWith('/charts.git')) void repository.answer(url.replace('/charts.git', ''), request, response);
    else if (url.startsWith('/v2/')) answerAsRegistry(url.replace(/\?.*/, ''), response);
    else if (url === '/index.yaml') response.end(JSON.stringify({ entries: { web: versions, db: versions } }));
    else response.writeHead(404).end();
  });
  server.on('connect', ({ url = '' }, socket) => {
    refused.push(url);
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUp(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, refused };
}
