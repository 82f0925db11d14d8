/** Runs the Jobs of several HelmCharts on this machine, in a temporary folder that is removed on exit. */
import { execFile } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import type { Endpoint } from '../../../job-image/src/index.js';
import type { Cluster } from '../../kube/cluster.js';
import type { LocalHost } from './local-job.js';

const CONCURRENCY = 4;
/** Progress is shown only once the run has taken this long. */
const QUIET_MS = 2000;

export const NO_CLUSTER: Endpoint = () =>
  Promise.resolve(Object.assign(Readable.from([]), { statusCode: 404, headers: {} }) as IncomingMessage);

export function endpointOf(cluster: Cluster): Endpoint {
  return (call) => cluster.raw({ ...call, body: call.body ?? Buffer.alloc(0) });
}

/** Made at the first need, for the life of the process. */
let sharedHost: Promise<Omit<LocalHost, 'endpoint'>> | undefined;

export interface Task<T> {
  name: string;
  work: (host: LocalHost) => Promise<T>;
}

/** Helm reaches the cluster only through `endpoint`. The results are in the order of the tasks. */
export async function runAll<T>(
  tasks: Task<T>[],
  endpoint: Endpoint,
  note: (text: string) => void,
  concurrency = CONCURRENCY,
): Promise<T[]> {
  if (tasks.length === 0) return [];
  const host = { ...(await (sharedHost ??= prepareHost())), endpoint };
  const startedAt = Date.now();
  let done = 0;
  const run = async ({ name, work }: Task<T>): Promise<T> => {
    const result = await work(host);
    if (++done < tasks.length && Date.now() > startedAt + QUIET_MS) note(`[${done}/${tasks.length}] ${name}`);
    return result;
  };
  return new PQueue({ concurrency }).addAll(tasks.map((task) => () => run(task)));
}

async function prepareHost(): Promise<Omit<LocalHost, 'endpoint'>> {
  const HELM_VERSION = await helmVersion();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  enterScratchFolder(stopping);
  return { env: { ...process.env, KUBECONFIG: devNull, HELM_VERSION }, signal: stopping.signal };
}

async function helmVersion(): Promise<string> {
  const { stdout } = await promisify(execFile)('helm', ['version', '--template={{.Version}}']).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT' ? new Error('there is no helm on PATH: install Helm 4, or 3.17 or later') : error;
    },
  );
  return stdout.trim();
}

/** Works in an empty, private folder: Helm prefers a local folder to a chart of that name, and Jobs write secrets. */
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
