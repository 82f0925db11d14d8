/** Carries out a decision's steps. */
import type { Logger } from 'pino';
import type { HelmChart } from '../api/chart.js';
import { ANNOTATION, API_VERSION, LABEL } from '../api/names.js';
import type { Notice } from '../api/notifications.js';
import type { OwnedSummary } from '../job/read/summaries.js';
import type { Cluster } from '../kube/cluster.js';
import type { Resource } from '../kube/resource.js';
import { ApiError, hasCode } from '../kube/transport.js';
import type { V1ObjectMeta } from '../kube/types.js';
import { Blocked, blockedAt } from './blocked-error.js';
import type { Event, Step } from './decide/step.js';
import { summarizeChart, type Cache } from './observe/cache.js';

/** Stands for an object that could not be read. */
const UNKNOWN: { metadata?: V1ObjectMeta } = {};

interface Context {
  cluster: Cluster;
  cache: Cache;
  log: Logger;
  /** Returns at once, and never throws. */
  notify: (chart: HelmChart, notice: Notice) => void;
}

/** Throws Blocked at the first step that fails. */
export async function act(seen: HelmChart, steps: Step[], context: Context): Promise<void> {
  const { cluster, cache } = context;
  let chart = seen;
  const wrote = (answer: HelmChart): void => {
    const written = summarizeChart(answer);
    cache.charts.wrote(chart, written);
    chart = written;
  };
  const set = (pointer: string, value: unknown): Promise<void> =>
    cluster.charts.set(chart.metadata, pointer, value).then(wrote);
  const removeApprover = (): Promise<void> => {
    const { resourceVersion } = chart.metadata;
    const metadata = { resourceVersion, annotations: { [ANNOTATION.approvedBy]: null } };
    return cluster.charts.merge(chart.metadata, { metadata }).then(wrote);
  };
  const notDeleted = (kind: string, { metadata }: OwnedSummary): ((error: unknown) => never) =>
    blockedAt('Cleanup', `${kind} ${metadata.name} cannot be deleted`);
  const perform = (step: Step): Promise<void> => {
    switch (step.kind) {
      case 'SetFinalizers':
        return set('/metadata/finalizers', step.finalizers).catch(
          blockedAt('Finalizer', 'The finalizer cannot be changed'),
        );
      case 'RemoveApprover':
        return removeApprover().catch((error: unknown) => {
          const stage = step.isUrgent || hasCode(error, 404, 409) ? 'Status' : 'Cleanup';
          return blockedAt(stage, `The annotation ${ANNOTATION.approvedBy} cannot be removed`)(error);
        });
      case 'SetStatus':
        return set('/status', step.status).catch(blockedAt('Status', 'The status cannot be written'));
      case 'CreateConfigMap':
        return create(cluster.configMaps, step.configMap, chart);
      case 'CreateSecret':
        return create(cluster.secrets, step.secret, chart);
      case 'CreateJob':
        return create(cluster.jobs, step.job, chart);
      case 'CancelJob':
        // A Job that is deleted in the foreground stays visible for as long as its pod does.
        return cluster.jobs
          .delete(step.job.metadata, 'Foreground')
          .catch(blockedAt('Cancel', `Job ${step.job.metadata.name} cannot start, and cannot be deleted`));
      case 'EndWait':
        return endWait(step.pod, context);
      case 'DeleteJob':
        return cluster.jobs.delete(step.job.metadata).catch(notDeleted('Job', step.job));
      case 'DeleteConfigMap':
        return cluster.configMaps.delete(step.configMap.metadata).catch(notDeleted('ConfigMap', step.configMap));
      case 'DeleteSecret':
        return cluster.secrets.delete(step.secret.metadata).catch(notDeleted('Secret', step.secret));
      case 'Notify':
        return Promise.resolve(context.notify(chart, step.notice));
      case 'CreateEvent':
        return createEvent(chart, step.event, context);
    }
  };

  for (const step of steps) await perform(step);
}

/** Whatever the answer was, the object counts as created if it is there and is this HelmChart's. */
async function create<T extends { metadata?: V1ObjectMeta }>(
  resource: Resource<T>,
  object: T,
  { metadata: { namespace, uid } }: HelmChart,
): Promise<void> {
  try {
    await resource.create(namespace, object);
  } catch (cause) {
    const existing = await resource.get({ namespace, name: object.metadata?.name ?? '' }).catch(() => UNKNOWN);
    if (existing?.metadata?.labels?.[LABEL.chartUid] === uid) return;
    // The API server may still be at work on a request that has timed out.
    const hasTimedOut = !(cause instanceof ApiError) || cause.code === 504;
    const mayHaveLanded = hasTimedOut || existing === UNKNOWN;
    throw new Blocked('Job', (cause as Error).message, { cause, mayHaveLanded });
  }
}

/** If this fails, the wait only takes its course, and the next pass tries again. */
async function endWait({ metadata }: OwnedSummary, { cluster, log }: Context): Promise<void> {
  await cluster.pods
    .merge(metadata, { metadata: { uid: metadata.uid, annotations: { [ANNOTATION.superseded]: 'true' } } })
    .catch((error: unknown) => log.warn({ error: String(error) }, 'the Job cannot be told of a newer change'));
}

/** Every event is also a log line, which outlives it and needs no namespace. */
async function createEvent(
  { metadata, status }: HelmChart,
  { job = status?.jobName, ...event }: Event,
  { cluster, log }: Context,
): Promise<void> {
  log[event.type === 'Warning' ? 'warn' : 'info']({ job, reason: event.reason }, event.message);
  const { name, namespace, uid } = metadata;
  const now = new Date();
  await cluster.events
    .create(namespace, {
      ...event,
      metadata: { generateName: `${name.slice(0, 50).replace(/\W+$/, '')}-` },
      involvedObject: { apiVersion: API_VERSION, kind: 'HelmChart', name, namespace, uid },
      source: { component: 'helm-controller' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    })
    .catch((error: unknown) => log.debug({ error: String(error) }, 'the event was not recorded'));
}
