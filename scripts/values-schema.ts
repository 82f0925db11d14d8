/** The chart's values.schema.json. values.yaml says what each value means. */
import * as z from 'zod';
import { receiverSchema } from '../src/api/notifications.js';
import { dnsLabel, dnsName, duration, freeForm } from '../src/api/schema.js';
import { jobDefaultsSchema } from '../src/api/spec/job.js';
import { deletionPolicy } from '../src/api/spec/spec.js';
import { approval } from '../src/api/spec/workflow.js';

/** Helm drops a key that is set to null, so none is required. */
const group = (shape: z.ZodRawShape): z.ZodType => z.object(shape).partial();

const flag = z.boolean();
const strings = z.record(z.string(), z.string());
const objects = z.array(freeForm);
const namespaces = z.array(dnsLabel.min(1));
const patterns = z.array(z.string().regex(/^([^*,\s]+\*?|\*)$/));
const port = z.int().min(1).max(65_535);
const image = { repository: z.string().min(1), tag: z.string(), digest: z.string().regex(/^(sha256:[0-9a-f]{64})?$/) };
const { env, imagePullPolicy, imagePullSecrets, resources } = jobDefaultsSchema.shape;

const values = group({
  image: group({ ...image, pullPolicy: imagePullPolicy }),
  jobImage: group(image),
  replicas: z.int().min(0),
  imagePullSecrets,
  watchNamespaces: namespaces,
  watchAllNamespaces: flag,
  workloads: group({ watch: flag, namespaces: z.array(dnsLabel.min(1).or(z.literal('*'))) }),
  notifications: group({ receivers: z.array(receiverSchema), delay: duration }),
  rbac: group({ namespaced: flag, userRoles: flag }),
  runner: group({
    create: flag,
    annotations: strings,
    serviceAccountName: dnsName.min(1),
    namespaces,
    clusterRole: z.string().nullable(),
  }),
  crds: group({ install: flag }),
  verifyApprover: flag,
  deletionProtection: group({ policy: flag }),
  defaultDeletionPolicy: deletionPolicy,
  defaultApproval: approval,
  clusterVariables: freeForm,
  chartSelector: z.string(),
  limits: group({ serviceAccounts: patterns, jobImages: patterns, jobKeys: patterns, privilegedNamespaces: patterns }),
  job: jobDefaultsSchema,
  jobUser: z.enum(['', 'Fixed', 'Assigned']),
  warnIfUnwatched: flag,
  bootstrap: group({ enabled: flag, apiServer: z.string().regex(/^(\S+:\d+)?$/) }),
  port,
  helmTimeout: duration,
  minInterval: duration,
  maxConcurrentJobs: z.int().min(1).max(10_000),
  stableRepoURL: z.string().regex(/^https?:\/\/\S+$/),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
  env,
  resources,
  podLabels: strings,
  podAnnotations: strings,
  nodeSelector: strings,
  tolerations: objects,
  affinity: freeForm,
  priorityClassName: dnsName,
  metrics: group({
    service: group({ enabled: flag, annotations: strings }),
    serviceMonitor: group({ enabled: flag, labels: strings, interval: z.string().regex(/^(\d+(ms|[smhdwy]))+$/) }),
    prometheusRule: group({ enabled: flag, labels: strings }),
    dashboard: group({ enabled: flag, labels: strings }),
  }),
  podDisruptionBudget: group({
    enabled: flag,
    maxUnavailable: z.union([z.int().min(0), z.string().regex(/^\d+%$/)]),
  }),
  networkPolicy: group({
    enabled: flag,
    metricsFrom: objects,
    egress: objects,
    apiServer: group({ to: objects, ports: z.array(port) }),
  }),
  // For a parent chart: Helm passes `global` down, and `enabled` is the usual condition of a dependency.
  global: freeForm,
  enabled: flag,
});

export function valuesSchema(): string {
  // The output's schema is the one that refuses unknown keys.
  return `${JSON.stringify(z.toJSONSchema(values, { target: 'draft-7', io: 'output' }), null, 2)}\n`;
}
