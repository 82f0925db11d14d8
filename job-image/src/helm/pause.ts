/**
 * Holds an install or upgrade once it has downloaded its chart, and before it writes anything. Helm reads its values
 * files just then, so it is given one more, an empty one, at an address of ours that answers when we are ready.
 * That lets the runner look at the chart without a Helm process of its own to download it.
 */
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Failure } from '../failure.js';
import { failureOf, type Helm } from './process.js';

export interface Paused {
  /** Settles as Helm ends. */
  resume(): Promise<void>;
  /** Makes Helm give up, unless it has been resumed. */
  cancel(): Promise<void>;
}

/** Throws Helm's error if it fails before that point. */
export async function startPaused(helm: Helm, args: string[], env: NodeJS.ProcessEnv): Promise<Paused> {
  const server = createServer().unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  let isCancelled = false;
  const ended = helm.run([...args, `--values=http://127.0.0.1:${port}/`], { env, isMuted: () => isCancelled });

  // The race also keeps a later failure from going unhandled before `resume` or `cancel` hears of it.
  const asked = await Promise.race([once(server, 'request'), ended]).finally(() => server.close());
  if (!asked) throw new Failure('Helm ended without reading its values', 'Unsupported');
  const response = (asked[1] as ServerResponse).setHeader('Connection', 'close');
  return {
    resume: () => {
      response.end('{}\n');
      return ended;
    },
    cancel: async () => {
      if (response.writableEnded) return;
      isCancelled = true;
      response.writeHead(409).end();
      await failureOf(ended);
    },
  };
}
