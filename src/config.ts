/** The only reader of flags and environment variables. */
import { parseArgs } from 'node:util';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import manifest from '../package.json' with { type: 'json' };
import { parseTimeout, TIMEOUT_RULE } from './api/duration.js';
import { jobDefaultsSchema } from './api/job-spec.js';
import { dnsLabel, dnsName } from './api/schema.js';
import { deletionPolicy } from './api/spec.js';

const isValid = (schema: z.ZodType) => (value: string) => schema.safeParse(value).success;

function wholeNumber(min: number, max: number): z.ZodType<number, string> {
  const isInRange = (text: string): boolean => /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
  return z.string().refine(isInRange, `must be a whole number from ${min} to ${max}`).transform(Number);
}

function toList(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}

function patterns(description: string): z.ZodPrefault<z.ZodType<string[], string>> {
  const list = z
    .string()
    .regex(/^[^*]*(\*([\s,][^*]*)?)*$/, 'may have a * only at the end of a name')
    .transform(toList);
  return list.prefault('').describe(`${description} A list with commas; a name may end in *.`);
}

function parseYaml(text: string, context: z.RefinementCtx): unknown {
  const document = parseDocument(text);
  if (document.errors.length > 0) context.addIssue('must be YAML or JSON');
  return document.errors.length > 0 ? z.NEVER : document.toJS();
}

function isLabelSelector(text: string): boolean {
  const requirement = /^\s*(![\w./-]+|[\w./-]+(\s*(==?|!=)\s*[\w.-]*|\s+(in|notin)\s*\([\w.,\s-]+\))?)\s*$/;
  return !text || text.split(/,(?![^(]*\))/).every((part) => requirement.test(part));
}

/** Each setting is a variable, WATCH_NAMESPACE, and a flag, --watch-namespace. */
const settings = z.object({
  watchNamespace: z
    .string()
    .transform(toList)
    .refine((names) => names.every(isValid(dnsLabel)), 'must be namespace names, separated by commas')
    .prefault('')
    .describe('The namespaces to watch, separated by commas. Empty: all.'),
  jobImage: z
    .string()
    .regex(/^\S+$/, 'must be an image reference')
    .prefault(`localhost/helm-controller-job:${manifest.version}`)
    .describe('The image that runs Helm, for charts that set no jobImage.'),
  jobServiceAccount: z
    .string()
    .refine(isValid(dnsName), 'must be the name of a ServiceAccount')
    .prefault('helm-runner')
    .describe("The account that Jobs run as, in their HelmChart's namespace."),
  helmTimeout: z
    .string()
    .transform(parseTimeout)
    .pipe(z.number(TIMEOUT_RULE))
    .prefault('5m')
    .describe('How long Helm waits for each step, for charts that set no timeout.'),
  minInterval: z
    .string()
    .transform(parseTimeout)
    .pipe(z.number(TIMEOUT_RULE))
    .prefault('1m')
    .describe("The shortest time between two checks. A chart's shorter interval is raised to it."),
  maxConcurrentJobs: wholeNumber(1, 10_000).prefault('10').describe('How many Jobs may run at once.'),
  stableRepoUrl: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .prefault('https://charts.helm.sh/stable')
    .describe('The repository that "stable" stands for.'),
  defaultDeletionPolicy: z
    .string()
    .pipe(deletionPolicy)
    .prefault('Uninstall')
    .describe('Uninstall or Orphan, for charts that set no deletionPolicy.'),
  jobDefaults: z
    .string()
    .transform(parseYaml)
    .pipe(jobDefaultsSchema)
    .prefault('{}')
    .describe(
      "Settings for every Job's pod, as YAML or JSON: those of spec.job, security contexts, volumes and volumeMounts.",
    ),
  bootstrapApiServer: z
    .string()
    .regex(/^(\S+:\d+)?$/, 'must be HOST:PORT')
    .prefault('')
    .describe('Where a bootstrap Job finds the API server, as HOST:PORT. Empty: at the kubernetes Service.'),
  allowedServiceAccounts: patterns('The accounts that HelmCharts may name. Empty: any.'),
  allowedJobImages: patterns('The images that HelmCharts may name. Empty: any.'),
  allowedJobKeys: patterns(
    'If images are limited, the names that HelmCharts may use in job.env, job.labels and job.annotations.',
  ),
  privilegedNamespaces: patterns('The namespaces whose HelmCharts may ask for more than a restricted pod.'),
  chartSelector: z
    .string()
    .refine(isLabelSelector, 'must be a label selector, such as shard=a')
    .prefault('')
    .describe('A label selector: only the HelmCharts that match are reconciled.'),
  clusterVariables: z
    .string()
    .regex(/^([a-z0-9-]+\/[a-z0-9.-]+)?$/, 'must be NAMESPACE/NAME')
    .prefault('')
    .describe("The ConfigMap, as NAMESPACE/NAME, whose variables.yaml holds the cluster's variables."),
  leaseName: z
    .string()
    .refine(isValid(dnsName), 'must be the name of a Lease')
    .prefault('helm-controller')
    .describe(
      'The Lease through which replicas elect a leader. A digest of CHART_SELECTOR, if set, is added to the name.',
    ),
  leaseNamespace: z
    .string()
    .refine(isValid(dnsLabel), 'must be a namespace name')
    .prefault('')
    .describe("The Lease's namespace. Empty: the first one watched or, if all are, the current one."),
  listenPort: wholeNumber(0, 65_535)
    .prefault('8080')
    .describe('The port of /healthz, /readyz and /metrics. 0: any free one.'),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error')
    .prefault('info')
    .describe('debug, info, warn or error.'),
});

const PROXY_VARIABLE = /^(https?|all|no)_proxy$|^(HTTPS?|ALL|NO)_PROXY$/;

export type Config = z.output<typeof settings> & { proxy: Record<string, string>; podName?: string };
export type Invocation = { kind: 'Run'; config: Config } | { kind: 'Print'; text: string };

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
    // It may hold secrets, in env.
    if (name === 'jobDefaults') return [setting, path.slice(1).join('.'), message].filter(Boolean).join(': ');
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
