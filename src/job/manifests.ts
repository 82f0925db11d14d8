/** The Job of an attempt, and the ConfigMap and Secret that hold its files. */
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION, API_VERSION, HELM_CONTAINER, LABEL } from '../api/names.js';
import { FOLDER, REQUEST_VARIABLE, type RunnerRequest } from '../api/runner.js';
import type { Attempt } from '../api/status.js';
import type { V1ConfigMap, V1Container, V1Job, V1ObjectMeta, V1PodSpec, V1Secret, V1Volume } from '../kube/types.js';
import type { Command, Defaults } from './command.js';
import { chartLabel, filesName } from './names.js';
import { literal, type Files } from './supplies.js';

/** Helm needs a moment after SIGTERM to record that it was interrupted. */
export const GRACE_SECONDS = 10;
const NOBODY = 65_532;

export interface Manifests {
  job: V1Job;
  configMap?: V1ConfigMap;
  secret?: V1Secret;
}

interface Volume {
  name: string;
  mountPath: string;
  source: Omit<V1Volume, 'name'>;
}

export function manifestsFor(chart: HelmChart, attempt: Attempt, command: Command, defaults: Defaults): Manifests {
  const configMap = holderOf(chart, configMapContent(command.files));
  const secret = holderOf(chart, secretContent(command.secrets));
  const volumes: Volume[] = [{ name: 'tmp', mountPath: '/tmp', source: { emptyDir: {} } }];
  if (configMap)
    volumes.push({ name: 'values', mountPath: FOLDER.files, source: { configMap: { name: configMap.metadata.name } } });
  if (secret)
    volumes.push({
      name: 'secrets',
      mountPath: FOLDER.secrets,
      source: { secret: { secretName: secret.metadata.name } },
    });
  if (command.request.decrypt.length > 0) {
    volumes.push({ name: 'decrypted', mountPath: FOLDER.decrypted, source: { emptyDir: { medium: 'Memory' } } });
  }

  const marks = marksOf(chart, { [ANNOTATION.attempt]: JSON.stringify(attempt) });
  const job: V1Job = {
    metadata: { ...ownedBy(chart, attempt.jobName), ...marks },
    spec: {
      // The controller does the retrying, with a new Job each time.
      backoffLimit: 0,
      activeDeadlineSeconds: deadlineSeconds(command.request),
      template: { metadata: marks, spec: podSpec(container(command, secret?.metadata.name), volumes, defaults) },
    },
  };
  return { job, configMap, secret };
}

/** The Job gets a copy of what its HelmChart refers to, so that it applies exactly what its digest covers. */
function holderOf<T extends object>(
  chart: HelmChart,
  content: T | undefined,
): (T & { metadata: V1ObjectMeta; immutable: true }) | undefined {
  return (
    content && {
      ...content,
      metadata: { ...ownedBy(chart, filesName(chart, content)), ...marksOf(chart) },
      immutable: true,
    }
  );
}

function configMapContent(files: Files): Pick<V1ConfigMap, 'data' | 'binaryData'> | undefined {
  const entries = Object.entries(files);
  const texts = entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  const binaries = entries.filter(([, content]) => typeof content !== 'string');
  if (entries.length === 0) return undefined;
  return { data: Object.fromEntries(texts), ...(binaries.length > 0 && { binaryData: inBase64(binaries) }) };
}

function secretContent(files: Files): Pick<V1Secret, 'data'> | undefined {
  return Object.keys(files).length > 0 ? { data: inBase64(Object.entries(files)) } : undefined;
}

function inBase64(entries: [string, string | Buffer][]): Record<string, string> {
  return Object.fromEntries(entries.map(([name, content]) => [name, Buffer.from(content).toString('base64')]));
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

function podSpec(helm: V1Container, volumes: Volume[], defaults: Defaults): V1PodSpec {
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

function container({ image, args, request, env, secretEnv }: Command, secret = ''): V1Container {
  const plain = { HOME: '/tmp', ...env, [REQUEST_VARIABLE]: literal(JSON.stringify(request)) };
  return {
    name: HELM_CONTAINER,
    image,
    args,
    env: [
      ...Object.entries(plain).map(([name, value]) => ({ name, value })),
      ...secretEnv.map((name) => ({ name, valueFrom: { secretKeyRef: { name: secret, key: name } } })),
    ],
    // Helm prefers a local folder to a chart of the same name, so it starts in an empty one.
    workingDir: '/tmp',
    // A plain Helm image writes no report, so the end of its log has to explain a failure.
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
}
