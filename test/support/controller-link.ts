import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { kubectl } from './command.js';

export type Link = Awaited<ReturnType<typeof startLink>>;

/**
 * A TCP proxy between one controller and the API server, and a kubeconfig at `path` that goes through it.
 * While frozen, it closes nothing and passes nothing on. What it held back is delivered late.
 */
export async function startLink(path: string, token?: string) {
  const config = JSON.parse(await kubectl(['config', 'view', '--minify', '--flatten', '--output=json']));
  const url = new URL(config.clusters[0].cluster.server);
  const target = { host: url.hostname, port: Number(url.port) };

  let held: (() => void)[] | undefined;
  const pass = (step: () => void) => (held ? held.push(step) : step());
  const forward = (from: Socket, to: Socket) =>
    from
      .unref()
      .setNoDelay()
      .on('data', (chunk) => pass(() => to.write(chunk)))
      .on('close', () => pass(() => to.end()))
      // 'close' follows.
      .on('error', () => undefined);

  const server = createServer((client) => {
    const upstream = connect(target);
    forward(client, upstream);
    forward(upstream, client);
  });
  // On the API server's own address, for which its certificate is valid.
  await once(server.listen(0, target.host).unref(), 'listening');
  url.port = String((server.address() as AddressInfo).port);
  config.clusters[0].cluster.server = url.origin;
  if (token) config.users[0].user = { token };
  await writeFile(path, JSON.stringify(config), { mode: 0o600 });

  return {
    env: { KUBECONFIG: path },
    freeze() {
      held ??= [];
    },
    thaw() {
      const steps = held ?? [];
      held = undefined;
      for (const step of steps) step();
    },
  };
}
