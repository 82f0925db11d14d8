/** Sets up the files and variables of a Job's pod on this machine, so that the runner's code can run here. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Scratch, type World } from '../../../job-image/src/index.js';
import { API_SERVER } from '../../api/runner/helm-arguments.js';
import { FOLDER, type ChartLocation } from '../../api/runner/request.js';
import type { Command } from '../../job/command.js';

/** `env` is Helm's environment. `signal` is aborted when the plugin is interrupted. */
export type LocalHost = Pick<World, 'env' | 'endpoint' | 'signal'>;

/** The spec's `job.env` is not passed on, because a variable can make Helm run any program. */
export async function runAsLocalJob<T>(
  command: Command,
  host: LocalHost,
  work: (world: World & { root: string }) => Promise<T>,
): Promise<T> {
  if ('location' in command.request) checkReachable(command.request.location);
  const inFolder = (name: 'files' | 'secrets'): [string, string | Buffer][] =>
    Object.entries(command[name]).map(([file, content]) => [`${FOLDER[name]}/${file}`, content]);
  const scratch = new Scratch();
  const root = scratch.folder([...inFolder('files'), ...inFolder('secrets')]);
  mkdirSync(join(root, FOLDER.decrypted));
  const env = { ...host.env, ...variablesOf(command), HELM_REPOSITORY_CONFIG: join(root, 'repositories.yaml') };
  try {
    return await work({ ...host, env, root, output: { log: () => undefined, error: () => undefined } });
  } catch (error) {
    throw new Error((error as Error).message.replaceAll(root, ''), { cause: error });
  } finally {
    scratch.remove();
  }
}

function checkReachable({ kind, chart, repo = '' }: ChartLocation): void {
  if ((chart + repo).includes(API_SERVER)) throw new Error(`spec.chart: only a pod can reach ${API_SERVER}`);
  if (kind === 'Path' ? !chart.startsWith(`${FOLDER.files}/`) : kind === 'Alias')
    throw new Error("spec.chart: only the Job's image knows where this chart is");
}

function variablesOf({ env, secrets, secretEnv }: Command): Record<string, string> {
  const secret = secretEnv.map((name): [string, string] => [name, String(secrets[name])]);
  const given = Object.entries(env).map(([name, text]): [string, string] => [name, text.replaceAll('$$', () => '$')]);
  return Object.fromEntries([...given, ...secret]);
}
