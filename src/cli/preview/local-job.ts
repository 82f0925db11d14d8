/** Stands in for the kubelet, so that the runner's own code does on this machine what it would do in a Job's pod. */
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Helm } from '../../../job-image/src/helm/process.js';
import { Api } from '../../../job-image/src/io/api.js';
import type { Endpoint } from '../../../job-image/src/io/endpoint.js';
import { Log } from '../../../job-image/src/io/log.js';
import { Programs } from '../../../job-image/src/io/programs.js';
import { scratchFolder } from '../../../job-image/src/io/scratch.js';
import { open } from '../../../job-image/src/open.js';
import { History } from '../../../job-image/src/release/history.js';
import type { Run } from '../../../job-image/src/run.js';
import { FOLDER } from '../../api/runner.js';
import type { Command } from '../../job/command.js';

/** Where the controller's arguments name a file. Any other text that looks like such a path is a value. */
const FILE_ARGUMENT = new RegExp(
  `^(|--(?:values|ca-file|cert-file|key-file|keyring|registry-config)=|--set-file=.*=)((?:${Object.values(FOLDER).join('|')})/[^/]+)$`,
  's',
);

export interface Machine {
  /** Helm's. */
  env: NodeJS.ProcessEnv;
  endpoint: Endpoint;
  /** Is aborted when the plugin is interrupted. */
  signal: AbortSignal;
}

/** Whatever `work` throws is redacted. `job.env` is left out, since a variable can make Helm run any program. */
export async function asJob<T>(command: Command, machine: Machine, work: (run: Run) => Promise<T>): Promise<T> {
  const inFolder = (name: 'files' | 'secrets'): [string, string | Buffer][] =>
    Object.entries(command[name]).map(([file, content]) => [`${FOLDER[name]}/${file}`, content]);
  const root = scratchFolder([...inFolder('files'), ...inFolder('secrets')]);
  mkdirSync(join(root, FOLDER.decrypted));
  const log = new Log({ log: () => undefined, error: () => undefined });
  try {
    const variables = variablesOf(command);
    const argv = command.args.map((arg) =>
      expanded(arg, variables).replace(FILE_ARGUMENT, (_, flag: string, path: string) => flag + root + path),
    );
    const request = { ...command.request, root };
    const env = { ...machine.env, ...variables, HELM_REPOSITORY_CONFIG: join(root, 'repositories.yaml') };
    const api = new Api(machine.endpoint);
    const run = await open(argv, {
      request,
      api,
      log,
      helm: new Helm(env, log, machine.signal),
      // A manifest can tell SOPS where to send the logins that it finds at home.
      programs: new Programs({ ...env, HOME: root }, request.timeoutSeconds, machine.signal),
      history: new History(api, request.release, variables.HELM_DRIVER),
      report: { runner: 1 },
    });
    if (run.args.chart.kind === 'Path' ? !run.args.chart.name.startsWith(root) : run.args.chart.kind === 'Alias')
      throw new Error("spec.chart: only the Job's image knows where this chart is");
    return await work(run);
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- The cause is not redacted.
    throw new Error(log.redact((error as Error).message).replaceAll(root, ''));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

function variablesOf({ env, secrets, secretEnv }: Command): Record<string, string> {
  const secret = secretEnv.map((name): [string, string] => [name, String(secrets[name])]);
  const given = Object.entries(env).map(([name, text]): [string, string] => [name, expanded(text, {})]);
  return Object.fromEntries([...given, ...secret]);
}

function expanded(text: string, variables: Record<string, string>): string {
  return text.replace(/\$\$|\$\((\w+)\)/g, (_, name?: string) => {
    const value = name ? variables[name] : '$';
    if (value === undefined) throw new Error('spec.chart: only a pod can reach %{KUBERNETES_API}%');
    return value;
  });
}
