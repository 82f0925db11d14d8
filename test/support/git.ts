/** Servers for a Git repository of a test's own. */
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { run } from './command.js';
import { freePort, startDaemon } from './daemon.js';
import { NODE_ADDRESS } from './environment.js';
import { GitRepository } from './git-repository.js';
import { scratchDirectory } from './scratch.js';
import { listen } from './server.js';

/** Serves a repository only to requests with this Authorization header, if one is given. Returns its URL. */
export async function overHttp(
  repository: GitRepository,
  { authorization, tls }: { authorization?: string; tls?: ServerOptions } = {},
) {
  const serve = (request: IncomingMessage, response: ServerResponse) => {
    if (authorization && request.headers.authorization !== authorization)
      return void response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    void repository.answer(request.url.replace('/charts.git', ''), request, response);
  };
  return `${tls ? 'https' : 'http'}://${await listen(tls ? createTlsServer(tls, serve) : createServer(serve))}/charts.git`;
}

/** Serves each as NAME.git, only to requests with this Authorization header. Returns the host's URL. */
export async function overOneHost(repositories: Record<string, GitRepository>, authorization: string) {
  const server = createServer((request, response) => {
    const [, name, path] = /^\/(\w+)\.git(.*)/.exec(request.url) ?? [];
    if (request.headers.authorization !== authorization)
      return void response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    void (repositories[name]?.answer(path, request, response) ?? response.writeHead(404).end());
  });
  return `http://${await listen(server)}`;
}

/** Like most that are set up by hand, this server speaks only Git's old protocol. */
export async function overSsh({ directory }: GitRepository) {
  const [home, port] = [scratchDirectory(), await freePort()];
  const [host, user] = [await sshKey(), await sshKey()];
  const files = {
    host: host.private,
    authorized: user.public,
    passwd: `git:x:1000:1000::${home}:/bin/sh\n`,
    config: `ListenAddress ${NODE_ADDRESS}:${port}\nHostKey ${home}/host\nAuthorizedKeysFile ${home}/authorized
        StrictModes no\nPidFile none\nPerSourcePenalties no\nSetEnv PATH=${process.env.PATH}\n`,
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(home, name), text, { mode: 0o600 });
  const [sshd, wrapper] = (
    await run('sh', ['-c', 'for name in sshd libnss_wrapper.so; do realpath "${PATH%%:*}/$name"; done'])
  ).split('\n');
  // As a user that exists only for it, so that it needs no account and no folder on the machine.
  const asUser = [`LD_PRELOAD=${wrapper}`, `NSS_WRAPPER_PASSWD=${home}/passwd`, 'NSS_WRAPPER_GROUP=/dev/null'];
  const command = ['--map-user=1000', '--map-group=1000', 'env', ...asUser, sshd, '-D', '-e', '-f', 'config'];
  await startDaemon('unshare', command, home, () => once(connect(port, NODE_ADDRESS).end().resume(), 'connect'));
  const knownHost = (key: string) => `[${NODE_ADDRESS}]:${port} ${key}`;
  return {
    url: `ssh://git@${NODE_ADDRESS}:${port}${directory}`,
    login: { identity: user.private, known_hosts: knownHost(host.public) },
    /** What known_hosts would hold if the server were another. */
    otherHost: knownHost(user.public),
  };
}

export const gitRepository = () => new GitRepository(scratchDirectory()).init();

async function sshKey() {
  const file = join(scratchDirectory(), 'key');
  await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return { private: await readFile(file, 'utf8'), public: await readFile(`${file}.pub`, 'utf8') };
}
