/** The only reader of flags and environment variables. */
import { parseArgs } from 'node:util';
import manifest from '../package.json' with { type: 'json' };
import { settings, type Settings } from './settings.js';

const PROXY_VARIABLE = /^(https?|all|no)_proxy$|^(HTTPS?|ALL|NO)_PROXY$/;

export type Config = Settings & { proxy: Record<string, string>; podName?: string };
type Invocation = { kind: 'Run'; config: Config } | { kind: 'Print'; text: string };

const flagOf = (setting: string): string => setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const variableOf = (setting: string): string => flagOf(setting).replaceAll('-', '_').toUpperCase();

/** A flag wins over its variable, and an empty value means the default. Throws an error that names each bad setting. */
export function readConfig(args: string[], env: NodeJS.ProcessEnv): Invocation {
  const names = Object.keys(settings.shape);
  const options = Object.fromEntries(names.map((name) => [flagOf(name), { type: 'string' } as const]));
  const flags: Record<string, string | boolean | undefined> = parseArgs({
    args,
    options: { ...options, help: { type: 'boolean', short: 'h' }, version: { type: 'boolean' } },
  }).values;
  if (flags.help) return { kind: 'Print', text: usage() };
  if (flags.version) return { kind: 'Print', text: manifest.version };

  const given = Object.fromEntries(
    names.map((name) => [name, String(flags[flagOf(name)] ?? env[variableOf(name)] ?? '').trim() || undefined]),
  );
  const parsed = settings.safeParse(given);
  const proxy = Object.entries(env).filter(
    (entry): entry is [string, string] => PROXY_VARIABLE.test(entry[0]) && !!entry[1],
  );
  if (parsed.success)
    return { kind: 'Run', config: { ...parsed.data, proxy: Object.fromEntries(proxy), podName: env.POD_NAME } };
  const faults = parsed.error.issues.map(({ path, message }) => {
    const name = String(path[0]);
    const setting = `${variableOf(name)} (--${flagOf(name)})`;
    // These are long, and may hold secrets.
    if (name === 'jobDefaults' || name === 'notifications')
      return [setting, path.slice(1).join('.'), message].filter(Boolean).join(': ');
    return `${setting} ${message}, not "${given[name]}"`;
  });
  throw new Error(faults.join('\n'));
}

function usage(): string {
  const lines = Object.entries(settings.shape).map(([name, { def, description }]) => {
    const fallback = def.defaultValue ? ` Default: ${def.defaultValue}` : '';
    return `  --${flagOf(name)}, ${variableOf(name)}\n      ${description}${fallback}`;
  });
  return [
    'Usage: helm-controller [flags]',
    '',
    'Runs the controller against the current kubeconfig, or the cluster that its pod is in.',
    'Each setting is a flag or an environment variable.',
    '',
    ...lines,
    '  --help, --version',
  ].join('\n');
}
