/** The controller's settings: what each means, what it takes, and its default. */
import { parseDocument } from 'yaml';
import * as z from 'zod';
import manifest from '../package.json' with { type: 'json' };
import { DEFAULT_ACCOUNT } from './api/names.js';
import { receiverSchema } from './api/notifications.js';
import { dnsLabel, dnsName } from './api/schema.js';
import { jobDefaultsSchema } from './api/spec/job.js';
import { deletionPolicy } from './api/spec/spec.js';
import { approval } from './api/spec/workflow.js';
import { DURATION_RULE, parseDuration } from './api/syntax/duration.js';
import { isLabelSelector } from './api/syntax/selector.js';

const isValid = (schema: z.ZodType) => (value: string) => schema.safeParse(value).success;

const seconds = z
  .string()
  .transform((text) => parseDuration(text))
  .pipe(z.number(DURATION_RULE));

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

/** Each setting is a variable, WATCH_NAMESPACE, and a flag, --watch-namespace. */
export const settings = z.object({
  watchNamespace: z
    .string()
    .transform(toList)
    .refine((names) => names.every(isValid(dnsLabel)), 'must be namespace names, separated by commas')
    .prefault('')
    .describe('The namespaces to watch, separated by commas. Empty: all.'),
  watchWorkloads: z
    .stringbool('must be true or false')
    .prefault('true')
    .describe("Whether to watch workloads and Helm's records, for health and for changes by hand."),
  workloadNamespaces: z
    .string()
    .transform(toList)
    .refine((names) => names.every((name) => name === '*' || isValid(dnsLabel)(name)), 'must be namespace names, or *')
    .prefault('')
    .describe('Further namespaces whose workloads are watched, separated by commas, or * for all.'),
  jobImage: z
    .string()
    .regex(/^\S+$/, 'must be an image reference')
    .prefault(`localhost/helm-controller-job:${manifest.version}`)
    .describe('The image that runs Helm, for charts that set no jobImage.'),
  jobServiceAccount: z
    .string()
    .refine(isValid(dnsName), 'must be the name of a ServiceAccount')
    .prefault(DEFAULT_ACCOUNT)
    .describe("The account that Jobs run as, in their HelmChart's namespace."),
  helmTimeout: seconds.prefault('5m').describe('How long Helm waits for each step, for charts that set no timeout.'),
  minInterval: seconds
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
    .describe('Uninstall, Purge or Orphan, for charts that set no deletionPolicy.'),
  defaultApproval: z
    .string()
    .pipe(approval)
    .prefault('Automatic')
    .describe('Automatic, Risky or Manual, for charts that set no approval.'),
  jobDefaults: z
    .string()
    .transform(parseYaml)
    .pipe(jobDefaultsSchema)
    .prefault('{}')
    .describe(
      "Settings for every Job's pod, as YAML or JSON: those of spec.job, security contexts, volumes and volumeMounts.",
    ),
  jobUser: z
    .enum(['Fixed', 'Assigned'], 'must be Fixed or Assigned')
    .prefault('Fixed')
    .describe('Fixed: Jobs run as 65532. Assigned: they name no user, for a platform that assigns one.'),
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
  notifications: z
    .string()
    .transform(parseYaml)
    .pipe(z.array(receiverSchema))
    .prefault('[]')
    .describe('The receivers of notifications, as a list in YAML or JSON.'),
  notificationDelay: seconds
    .prefault('30s')
    .describe('How long a change of health must last before the receivers are told.'),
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

export type Settings = z.output<typeof settings>;
