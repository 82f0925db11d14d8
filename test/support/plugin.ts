import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp } from './cleanup.js';
import { inCheckout } from './environment.js';
import type { Namespace } from './namespace.js';
import { scratchDirectory } from './scratch.js';
import { eventually, patiently } from './wait.js';

/** The built plugin, as kubectl finds it on PATH. A later -n overrides the namespace. */
export function usePlugin(namespace: Namespace) {
  const bin = scratchDirectory();
  symlinkSync(inCheckout('dist/kubectl-helmchart.js'), join(bin, 'kubectl-helmchart'));
  const env = { ...process.env, PATH: `${bin}:${process.env.PATH}` };

  function start(...args: string[]) {
    const child = spawn('kubectl', ['helmchart', '-n', namespace.name, ...args], { env });
    cleanUp(() => child.kill());
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const closed = new Promise<number>((resolve) => child.on('close', resolve));
    const describe = () => `kubectl helmchart ${args.join(' ')}, which printed:\n${output.stdout}${output.stderr}`;

    return {
      ended: async () => ({ code: await patiently(closed, describe), ...output }),
      prints: (text: string) =>
        eventually(async () => {
          if (!(output.stdout + output.stderr).includes(text)) throw new Error(`No "${text}" from ${describe()}`);
        }),
    };
  }

  return { start, plugin: (...args: string[]) => start(...args).ended() };
}
