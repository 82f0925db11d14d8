/** The Job's pod, as a HelmChart and the admin may shape it. None of it shapes a release, so none of it reruns one. */
import * as z from 'zod';
import { dnsName, freeForm } from '../schema.js';
import { refersTo } from './referents.js';

const strings = z.record(z.string(), z.string());
const quantities = z.record(
  z.string(),
  z.union([z.number(), z.string()]).meta({ 'x-kubernetes-preserve-unknown-fields': true }),
);

const variableSource = refersTo(
  freeForm,
  { kind: 'ConfigMap', below: ['configMapKeyRef', 'name'] },
  { kind: 'Secret', below: ['secretKeyRef', 'name'] },
);

const variable = z.object({
  name: z.string().min(1).describe('Its name.'),
  value: z.string().optional().describe('Its value. `$(VAR)` is not expanded.'),
  valueFrom: variableSource.optional().describe("Where its value comes from, as in a container's `env`."),
});

export const jobSchema = z
  .object({
    labels: strings.describe('Labels of the pod.'),
    annotations: strings.describe('Annotations of the pod.'),
    resources: z
      .object({
        requests: quantities.optional().describe('As in a container.'),
        limits: quantities.optional().describe('As in a container.'),
      })
      .describe("Naming a resource replaces the controller's default request and limit for it."),
    nodeSelector: strings.describe('As in a pod.'),
    tolerations: z.array(freeForm).describe("As in a pod, and added to the controller's defaults."),
    affinity: freeForm.describe('As in a pod.'),
    priorityClassName: dnsName.describe('As in a pod.'),
    imagePullSecrets: z
      .array(z.object({ name: refersTo(dnsName, { kind: 'Secret' }).describe('A Secret.') }))
      .describe("As in a pod, and added to the controller's defaults."),
    imagePullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']).describe('As in a container.'),
    env: z.array(variable).max(100).describe("Environment variables, above the controller's defaults."),
  })
  .partial();

export const podFields = {
  serviceAccountName: refersTo(dnsName, { kind: 'ServiceAccount' })
    .optional()
    .describe("The account, in the HelmChart's namespace, whose rights the Job has. Default: `JOB_SERVICE_ACCOUNT`."),
  job: jobSchema.optional().describe("Settings of the Job's pod, above the controller's `JOB_DEFAULTS`."),
  podSecurityContext: freeForm
    .optional()
    .describe(
      "Fields of the pod's security context. Those that PodSecurity `restricted` forbids need the admin's permission.",
    ),
  securityContext: freeForm.optional().describe("The same, for the container's."),
  bootstrap: z
    .boolean()
    .optional()
    .describe(
      "Run on the host's network, even of a node that is not ready, as a CNI chart must. Needs the admin's permission.",
    ),
  driver: z
    .enum(['secret', 'configmap'])
    .optional()
    .describe(
      'Where Helm stores the release, secret values included. It cannot be changed. For `configmap`, your own `helm` ' +
        'needs `HELM_DRIVER=configmap`. Default: `secret`.',
    ),
  helmVersion: z
    .enum(['', 'v3', 'v4'])
    .optional()
    .describe('The Helm that the chart expects. The image decides; a mismatch gives a Warning event.'),
};

/** What the admin sets for every Job. */
export const jobDefaultsSchema = z
  .strictObject({
    ...jobSchema.shape,
    podSecurityContext: freeForm,
    securityContext: freeForm,
    volumes: z.array(z.looseObject({ name: z.string() })),
    volumeMounts: z.array(z.looseObject({ name: z.string(), mountPath: z.string() })),
  })
  .partial();

export type JobSettings = z.infer<typeof jobSchema>;
export type JobDefaults = z.infer<typeof jobDefaultsSchema>;
