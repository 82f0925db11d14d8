import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cleanUp } from './cleanup.js';
import { FIXTURE_REPO, IMAGES } from './environment.js';
import { patiently } from './wait.js';

/** Runs the controller outside the cluster, against the current kubeconfig and on the Node that runs the tests. */
export function startController(bin: string, args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [bin, ...args], {
    env: { ...process.env, LISTEN_PORT: '0', JOB_IMAGE: IMAGES.job, STABLE_REPO_URL: FIXTURE_REPO, ...env },
  });
  cleanUp(() => child.kill('SIGKILL'));

  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close').then(([code]) => ({ code, output }));
  const exited = () => patiently(closed, () => `the controller to exit. It printed:\n${output}`);

  return {
    exited,
    terminate() {
      child.kill('SIGTERM');
      return exited();
    },
  };
}
