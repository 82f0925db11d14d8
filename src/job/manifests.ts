/** The Job of an attempt, and the ConfigMap that holds its values. */
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION, API_VERSION, HELM_CONTAINER, LABEL } from '../api/names.js';
import { REQUEST_VARIABLE, type RunnerRequest } from '../api/runner.js';
import type { Attempt } from '../api/status.js';
import type { V1ConfigMap, V1Container, V1Job, V1ObjectMeta, V1PodSpec } from '../kube/types.js';
import { FILES_PATH, type Command, type Defaults } from './command.js';
import { chartLabel, filesName } from './names.js';

/** Helm needs a moment after SIGTERM to record that it was interrupted. */
export const GRACE_SECONDS = 10;
const NOBODY = 65_532;

export interface Manifests {
  job: V1Job;
  configMap?: V1ConfigMap;
}

export function manifestsFor(chart: HelmChart, attempt: Attempt, command: Command, defaults: Defaults): Manifests {
  const { files } = command;
  const configMapName = Object.keys(files).length > 0 ? filesName(chart, files) : undefined;
  const marks = marksOf(chart, { [ANNOTATION.attempt]: JSON.stringify(attempt) });
  const job: V1Job = {
    metadata: { ...ownedBy(chart, attempt.jobName), ...marks },
    spec: {
      // The controller does the retrying, with a new Job each time.
      backoffLimit: 0,
      activeDeadlineSeconds: deadlineSeconds(command.request),
      template: { metadata: marks, spec: podSpec(container(attempt, command), configMapName, defaults) },
    },
  };
  if (!configMapName) return { job };
  return {
    job,
    configMap: { metadata: { ...ownedBy(chart, configMapName), ...marksOf(chart) }, immutable: true, data: files },
  };
}

/** Helm's timeout bounds each step (hooks before, the wait, hooks after), and the pod may start late. */
function deadlineSeconds({ timeoutSeconds, options }: RunnerRequest): number {
  const helmRuns = { retry: 1, abort: 1, rollback: 2, reinstall: 3 }[options.failurePolicy ?? 'retry'];
  return (3 * helmRuns + 1) * timeoutSeconds + 180;
}

function ownedBy({ metadata }: HelmChart, name: string): V1ObjectMeta {
  const owner = {
    apiVersion: API_VERSION,
    kind: 'HelmChart',
    name: metadata.name,
    uid: metadata.uid,
    controller: true,
  };
  return { name, namespace: metadata.namespace, ownerReferences: [owner] };
}

function marksOf({ metadata }: HelmChart, annotations: Record<string, string> = {}): V1ObjectMeta {
  return {
    labels: { [LABEL.chart]: chartLabel(metadata.name), [LABEL.chartUid]: metadata.uid },
    annotations: { [ANNOTATION.chart]: metadata.name, ...annotations },
  };
}

function podSpec(helm: V1Container, configMap: string | undefined, defaults: Defaults): V1PodSpec {
  const volumes = [
    { name: 'tmp', mountPath: '/tmp', source: { emptyDir: {} } },
    ...(configMap ? [{ name: 'values', mountPath: FILES_PATH, source: { configMap: { name: configMap } } }] : []),
  ];
  return {
    restartPolicy: 'Never',
    serviceAccountName: defaults.jobServiceAccount,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: GRACE_SECONDS,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: NOBODY,
      runAsGroup: NOBODY,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [{ ...helm, volumeMounts: volumes.map(({ name, mountPath }) => ({ name, mountPath })) }],
    volumes: volumes.map(({ name, source }) => ({ name, ...source })),
  };
}

function container(attempt: Attempt, { image, args, request, source }: Command): V1Container {
  const env = {
    HOME: '/tmp',
    NAME: attempt.release.name,
    VERSION: source?.version ?? '',
    REPO: source?.repo ?? '',
    VALUES_HASH: attempt.digest ?? '',
    [REQUEST_VARIABLE]: JSON.stringify(request),
  };
  return {
    name: HELM_CONTAINER,
    image,
    args: args.map(literal),
    env: Object.entries(env).map(([name, value]) => ({ name, value: literal(value) })),
    // Helm prefers a local folder to a chart of the same name, so it starts in an empty one.
    workingDir: '/tmp',
    // A plain Helm image writes no report, so the end of its log has to explain a failure.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
}

/** The kubelet expands $(VAR) and $$ in args and env. */
function literal(text: string): string {
  return text.replaceAll('$', () => '$$');
}
