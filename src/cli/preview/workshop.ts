/** Runs the Jobs of several HelmCharts on this machine, and leaves nothing behind. */
import { execFile } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { ApiError } from '../../../job-image/src/io/api-error.js';
import { answerIn, type Endpoint } from '../../../job-image/src/io/endpoint.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Machine } from './local-job.js';

const CONCURRENCY = 4;
/** A run that ends sooner needs no progress shown. */
const QUIET_MS = 2000;

export const NO_CLUSTER: Endpoint = () => Promise.resolve({ code: 404, headers: {}, body: '' });

export function readOnly(cluster: Cluster): Endpoint {
  return async ({ body, ...call }) => {
    if (call.method !== 'GET' && !/[?&]dryRun=All\b/.test(call.path))
      throw new ApiError(405, "The release's record is locked, or names an API that is gone. Only a Job may mend it");
    return answerIn(await cluster.raw({ ...call, body: Buffer.from(body ?? '') }));
  };
}

export interface Task<T> {
  name: string;
  work: (machine: Machine) => Promise<T>;
}

/** `env` tells Helm which cluster to use. The results are in the order of the tasks. */
export async function runAll<T>(
  tasks: Task<T>[],
  { env, endpoint }: Omit<Machine, 'signal'>,
  note: (text: string) => void,
): Promise<T[]> {
  const HELM_VERSION = await helmVersion();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  enterScratchFolder(stopping);

  const machine = { env: { ...process.env, ...env, HELM_VERSION }, endpoint, signal: stopping.signal };
  const startedAt = Date.now();
  let done = 0;
  const run = async ({ name, work }: Task<T>): Promise<T> => {
    const result = await work(machine);
    if (++done < tasks.length && Date.now() > startedAt + QUIET_MS) note(`[${done}/${tasks.length}] ${name}`);
    return result;
  };
  return new PQueue({ concurrency: CONCURRENCY }).addAll(tasks.map((task) => () => run(task)));
}

async function helmVersion(): Promise<string> {
  const { stdout } = await promisify(execFile)('helm', ['version', '--template={{.Version}}']).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT' ? new Error('there is no helm on PATH: install Helm 4, or 3.17 or later') : error;
    },
  );
  return stdout.trim();
}

/** Helm prefers a local folder to a chart of the same name, and the files that come here hold secrets. */
function enterScratchFolder(stopping: AbortController): void {
  const folder = mkdtempSync(join(tmpdir(), 'helmchart-'));
  process.env.TMPDIR = folder;
  process.chdir(folder);
  process.on('exit', () => {
    stopping.abort();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }))
    process.on(signal, () => process.exit(code));
}
