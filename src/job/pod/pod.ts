/** The Job's pod, in layers: what is built in, the admin's defaults, the HelmChart's wishes, and what the command needs. */
import { HELM_CONTAINER } from '../../api/names.js';
import { PROTOCOL, REQUEST_VARIABLE, type Envelope } from '../../api/runner/request.js';
import type { JobDefaults, JobSettings } from '../../api/spec/job.js';
import type { Spec } from '../../api/spec/spec.js';
import type { V1Container, V1EnvVar, V1ObjectMeta, V1PodSpec, V1Volume } from '../../kube/types.js';
import type { Command } from '../command.js';
import { literal } from '../container-inputs.js';
import type { Defaults } from '../defaults.js';
import { mergeLayers } from './layers.js';

export interface Mount {
  name: string;
  mountPath: string;
  source: Omit<V1Volume, 'name'>;
}

/** Helm needs a moment after SIGTERM to record that it was interrupted. */
export const GRACE_SECONDS = 10;
const NOBODY = 65_532;

const BUILT_IN = {
  // A mesh's sidecar would start after Helm needs the network, and outlive it.
  labels: { 'sidecar.istio.io/inject': 'false', 'kuma.io/sidecar-injection': 'disabled' },
  annotations: { 'linkerd.io/inject': 'disabled', 'consul.hashicorp.com/connect-inject': 'false' },
  // A namespace with a quota admits no pod without these.
  resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: { cpu: '1', memory: '1Gi' } },
  podSecurityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
} satisfies JobDefaults;

const BOOTSTRAP_TAINTS = [
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/network-unavailable',
  'node.cloudprovider.kubernetes.io/uninitialized',
  'node-role.kubernetes.io/control-plane',
  'node-role.kubernetes.io/etcd',
  'CriticalAddonsOnly',
];

export function podFor(
  spec: Spec,
  command: Command,
  mounts: Mount[],
  defaults: Defaults,
): { metadata: V1ObjectMeta; spec: V1PodSpec } {
  const { podSecurityContext, securityContext } = spec;
  const layers = [
    defaults.jobUser === 'Fixed' ? { podSecurityContext: { runAsUser: NOBODY, runAsGroup: NOBODY } } : {},
    defaults.jobDefaults,
    spec.bootstrap ? bootstrap(defaults) : {},
    { ...spec.job, podSecurityContext, securityContext },
  ];
  const settings = layers.reduce<JobDefaults>(mergeLayers, BUILT_IN);
  const { labels, annotations, nodeSelector, tolerations, affinity, imagePullSecrets, volumes = [] } = settings;
  return {
    metadata: { labels, annotations },
    spec: {
      restartPolicy: 'Never',
      serviceAccountName: spec.serviceAccountName || defaults.jobServiceAccount,
      automountServiceAccountToken: true,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: GRACE_SECONDS,
      ...(spec.bootstrap && { hostNetwork: true, dnsPolicy: 'Default' }),
      priorityClassName: settings.priorityClassName || undefined,
      nodeSelector,
      tolerations,
      affinity,
      imagePullSecrets,
      securityContext: settings.podSecurityContext,
      containers: [container(command, mounts, settings)],
      volumes: [...mounts.map(({ name, source }) => ({ name, ...source })), ...volumes],
    },
  };
}

function bootstrap({ bootstrapApiServer }: Defaults): JobSettings {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(bootstrapApiServer) ?? [];
  return {
    tolerations: BOOTSTRAP_TAINTS.map((key) => ({ key, operator: 'Exists' })),
    env: host
      ? [
          { name: 'KUBERNETES_SERVICE_HOST', value: host },
          { name: 'KUBERNETES_SERVICE_PORT', value: port },
        ]
      : [],
  };
}

function container(command: Command, mounts: Mount[], settings: JobDefaults): V1Container {
  return {
    name: HELM_CONTAINER,
    image: command.image,
    imagePullPolicy: settings.imagePullPolicy,
    args: command.args,
    env: environment(command, mounts, settings),
    // Helm prefers a local folder to a chart of the same name, so it starts in an empty one.
    workingDir: '/tmp',
    // A plain Helm image writes no report, so the end of its log has to explain a failure.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    resources: settings.resources as V1Container['resources'],
    securityContext: settings.securityContext,
    volumeMounts: [...mounts.map(({ name, mountPath }) => ({ name, mountPath })), ...(settings.volumeMounts ?? [])],
  };
}

function environment({ env, secretEnv, request }: Command, mounts: Mount[], settings: JobDefaults): V1EnvVar[] {
  const given = (settings.env ?? []).map(({ value, ...variable }) => ({ ...variable, value: value && literal(value) }));
  const secret = mounts.find(({ source }) => source.secret)?.source.secret?.secretName ?? '';
  const secretVariables = given.filter(({ valueFrom }) => valueFrom?.secretKeyRef).map(({ name }) => name);
  const envelope: Envelope = { protocol: PROTOCOL, request: { ...request, secretVariables } };
  const own: V1EnvVar[] = [
    ...Object.entries({ HOME: '/tmp', ...env }).map(([name, value]) => ({ name, value })),
    ...secretEnv.map((name) => ({ name, valueFrom: { secretKeyRef: { name: secret, key: name } } })),
    { name: REQUEST_VARIABLE, value: literal(JSON.stringify(envelope)) },
  ];
  // The last of each name wins. Ours come last, since they may refer to the others.
  return [...given, ...own].filter(
    ({ name }, index, all) => all.findLastIndex((other) => other.name === name) === index,
  );
}
