import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { cleanUp } from './cleanup.js';
import { eventually } from './wait.js';

/** Runs a server's program while this file's tests run, and returns once `probe` stops throwing. */
export async function startDaemon(command: string, args: string[], cwd: string, probe: () => Promise<unknown>) {
  const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  cleanUp(() => child.kill('SIGKILL') && closed);
  await eventually(probe).catch((error) => {
    throw new Error(`${command} did not start: ${error.message}. It printed:\n${output}`);
  });
}

const taken = new Set<number>();

/** For a program that cannot choose its own. It is below the kernel's range, so no connection takes it meanwhile. */
export async function freePort(): Promise<number> {
  const port = randomInt(12_000, 30_000);
  if (taken.has(port)) return freePort();
  taken.add(port);
  const server = createServer().listen(port);
  try {
    await once(server, 'listening');
  } catch {
    return freePort();
  }
  await once(server.close(), 'close');
  return port;
}
