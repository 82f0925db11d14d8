import { once } from 'node:events';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { selfSignedCertificate } from './certificate.js';
import { packageEcho, type Login } from './chart-server.js';
import { run } from './command.js';
import { freePort, startDaemon } from './daemon.js';
import { NODE_ADDRESS } from './environment.js';
import { scratchDirectory } from './scratch.js';
import { listen } from './server.js';

/** An OCI registry that wants this login, over TLS and over plain HTTP, with these versions of `charts/echo`. */
export async function startRegistry({ username, password }: Login, ...versions: string[]) {
  const directory = scratchDirectory();
  const { cert, key } = await selfSignedCertificate();
  const htpasswd = await run('htpasswd', ['-niB', username], { input: password });
  for (const [name, text] of Object.entries({ cert, key, htpasswd })) await writeFile(join(directory, name), text);

  async function serve(tls?: object) {
    const port = await freePort();
    const config = {
      version: 0.1,
      storage: { filesystem: { rootdirectory: directory } },
      auth: { htpasswd: { realm: 'charts', path: 'htpasswd' } },
      http: { addr: `${NODE_ADDRESS}:${port}`, tls },
    };
    await writeFile(join(directory, `${port}.json`), JSON.stringify(config));
    await startDaemon('docker-registry', ['serve', `${port}.json`], directory, () =>
      once(connect(port, NODE_ADDRESS).end().resume(), 'connect'),
    );
    return config.http.addr;
  }

  const [host, plainHost, charts] = await Promise.all([
    serve({ certificate: 'cert', key: 'key' }),
    serve(),
    packageEcho(...versions),
  ]);
  const access = [`--ca-file=${directory}/cert`, `--username=${username}`, `--password=${password}`];
  for (const version of versions) {
    await run('helm', ['push', `${charts}/echo-${version}.tgz`, `oci://${host}/charts`, ...access]);
  }

  const tags = join(directory, 'docker/registry/v2/repositories/charts/echo/_manifests/tags');
  const digestOf = (version: string) => readFile(join(tags, version, 'current/link'), 'utf8');
  const retag = (from: string, to: string) => rename(join(tags, from), join(tags, to));
  const push = (archive: string) => run('helm', ['push', archive, `oci://${host}/charts`, ...access]);
  return { host, plainHost, ca: cert, digestOf, retag, push };
}

/** A registry whose refusal quotes the login, plain and in base64. Helm prints what it says. */
export function startIndiscreetRegistry() {
  return listen(
    createServer(({ headers: { authorization } }, response) => {
      if (!authorization) return void response.writeHead(401, { 'www-authenticate': 'Basic realm="charts"' }).end();
      const message = `we do not know ${atob(authorization.split(' ')[1])} (${authorization})`;
      response.writeHead(403).end(JSON.stringify({ errors: [{ code: 'DENIED', message }] }));
    }),
  );
}
