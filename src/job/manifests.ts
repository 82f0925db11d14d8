/** The Job of an attempt, and the ConfigMap and Secret that hold its files. */
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION, API_VERSION, LABEL, SECRETS_VOLUME } from '../api/names.js';
import { FOLDER, makesRevision, SUPERSEDED_FILE, type RunnerRequest } from '../api/runner/request.js';
import type { Attempt } from '../api/status/memory.js';
import type { V1ConfigMap, V1Job, V1ObjectMeta, V1Secret } from '../kube/types.js';
import type { Command } from './command.js';
import type { Files } from './container-inputs.js';
import type { Defaults } from './defaults.js';
import { chartLabel, filesName, secretName } from './names.js';
import { podFor, type Mount } from './pod/pod.js';

const MORE_HOOKS = 100;

/** The kubelet keeps this file current, so the runner needs no right to read its own pod. */
const OWN_POD: Mount = {
  name: 'pod',
  mountPath: FOLDER.pod,
  source: {
    downwardAPI: {
      items: [{ path: SUPERSEDED_FILE, fieldRef: { fieldPath: `metadata.annotations['${ANNOTATION.superseded}']` } }],
    },
  },
};

export interface Manifests {
  job: V1Job;
  configMap?: V1ConfigMap;
  secret?: V1Secret;
}

export function manifestsFor(chart: HelmChart, attempt: Attempt, command: Command, defaults: Defaults): Manifests {
  const [files, secrets] = [configMapContent(command.files), secretContent(command.secrets)];
  const holdsProxyLogin = command.secretEnv.some((name) => name in defaults.proxy);
  const configMap = files && holderOf(chart, filesName(chart, files), files);
  const secret = secrets && holderOf(chart, secretName(chart, attempt, holdsProxyLogin), secrets);
  const volumes: Mount[] = [{ name: 'tmp', mountPath: '/tmp', source: { emptyDir: {} } }];
  if (configMap)
    volumes.push({ name: 'values', mountPath: FOLDER.files, source: { configMap: { name: configMap.metadata.name } } });
  if (secret)
    volumes.push({
      name: SECRETS_VOLUME,
      mountPath: FOLDER.secrets,
      source: { secret: { secretName: secret.metadata.name } },
    });
  if ('ageKeysFile' in command.request && command.request.ageKeysFile) {
    volumes.push({ name: 'decrypted', mountPath: FOLDER.decrypted, source: { emptyDir: { medium: 'Memory' } } });
  }
  if (makesRevision(command.request)) volumes.push(OWN_POD);

  const marks = marksOf(chart, { [ANNOTATION.attempt]: JSON.stringify(attempt) });
  const pod = podFor(chart.spec, command, volumes, defaults);
  const metadata = {
    labels: { ...pod.metadata.labels, ...marks.labels },
    annotations: { ...pod.metadata.annotations, ...marks.annotations, [ANNOTATION.superseded]: '' },
  };
  // Only the runner reports a revision.
  const hasRunner = command.image === defaults.jobImage || !!chart.status?.release?.revision;
  const job: V1Job = {
    metadata: { ...ownedBy(chart, attempt.jobName), ...marks },
    spec: {
      // The controller does the retrying, with a new Job each time.
      backoffLimit: 0,
      activeDeadlineSeconds: deadlineSeconds(command.request, hasRunner),
      template: { metadata, spec: pod.spec },
    },
  };
  return { job, configMap, secret };
}

/** The Job gets a copy of what its HelmChart refers to, so that it applies exactly what its digest covers. */
function holderOf<T extends object>(
  chart: HelmChart,
  name: string,
  content: T,
): T & { metadata: V1ObjectMeta; immutable: true } {
  return { ...content, metadata: { ...ownedBy(chart, name), ...marksOf(chart) }, immutable: true };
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

/**
 * Helm's timeout bounds each step (a hook before, the wait, a hook after), and the pod may start late.
 * The runner stops a Helm that makes no progress, so with it the deadline can leave room for many hooks.
 */
function deadlineSeconds({ timeoutSeconds, soakSeconds = 0, options }: RunnerRequest, hasRunner: boolean): number {
  const helmRuns =
    { retry: 1, abort: 1, rollback: 2, rollbackAndRetry: 2, reinstall: 3 }[options.failurePolicy ?? 'retry'] +
    Number(!!options.test);
  return (3 * helmRuns + 1 + (hasRunner ? MORE_HOOKS : 0)) * timeoutSeconds + 2 * soakSeconds + 180;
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
