import { cp, readFile, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { basename, join } from 'node:path';
import { packageFolder, writeIndex } from './archive.js';
import { inCheckout } from './environment.js';
import { scratchDirectory } from './scratch.js';
import { listen } from './server.js';

export interface Login {
  username: string;
  password: string;
}

export const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');

export const basic = ({ username, password }: Login) => `Basic ${base64(`${username}:${password}`)}`;

/** Packages the `echo` fixture as this version, with other default values if they are given. */
export async function addEcho(directory: string, version: string, defaults?: object) {
  const source = scratchDirectory();
  await cp(inCheckout('test/fixtures/charts/echo'), source, { recursive: true });
  const metadata = await readFile(join(source, 'Chart.yaml'), 'utf8');
  await writeFile(join(source, 'Chart.yaml'), metadata.replace(/^version: .*/m, `version: "${version}"`));
  if (defaults) await writeFile(join(source, 'values.yaml'), JSON.stringify(defaults));
  packageFolder(source, directory);
}

/** A folder with an index and these versions of the `echo` fixture. */
export async function packageEcho(...versions: string[]) {
  const directory = scratchDirectory();
  for (const version of versions) await addEcho(directory, version);
  writeIndex(directory);
  return directory;
}

/** A folder with only the index of `directory`, which says that the archives are at `url`. */
export async function indexPointingTo(directory: string, url: string) {
  const index = await readFile(join(directory, 'index.yaml'), 'utf8');
  const other = scratchDirectory();
  await writeFile(join(other, 'index.yaml'), index.replaceAll('- echo-', `- ${url}/echo-`));
  return other;
}

export function sendFile(directory: string, request: IncomingMessage, response: ServerResponse) {
  readFile(join(directory, basename(request.url))).then(
    (content) => response.end(content),
    () => response.writeHead(404).end(),
  );
}

/** Serves a folder, only to requests with this Authorization header if one is given. */
export async function serveCharts(directory: string, options: { authorization?: string; tls?: ServerOptions } = {}) {
  const { authorization, tls } = options;
  const requests: IncomingMessage[] = [];
  const answer: RequestListener = (request, response) => {
    requests.push(request);
    if (authorization && request.headers.authorization !== authorization) return void response.writeHead(401).end();
    sendFile(directory, request, response);
  };
  const host = await listen(tls ? createTlsServer(tls, answer) : createServer(answer));
  return { host, url: `${tls ? 'https' : 'http'}://${host}`, requests };
}

export function withLogin(url: string, { username, password }: Login) {
  return url.replace('://', () => `://${encodeURIComponent(username)}:${encodeURIComponent(password)}@`);
}
