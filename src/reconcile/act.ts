/** Carries out a decision's steps. */
import type { Logger } from 'pino';
import type { HelmChart } from '../api/chart.js';
import { API_VERSION, LABEL } from '../api/names.js';
import type { Cluster } from '../kube/cluster.js';
import type { Resource } from '../kube/resource.js';
import { ApiError, hasCode } from '../kube/transport.js';
import type { V1ObjectMeta } from '../kube/types.js';
import { viewChart, type Cache } from './cache.js';
import type { Setbacks } from './observed.js';
import type { Notice, Step } from './step.js';

interface Context {
  cluster: Cluster;
  cache: Cache;
  log: Logger;
}

export interface Done {
  chart: HelmChart;
  setback?: Setbacks;
}

/** Returns the chart as the steps left it, and stops early at a setback. */
export async function act(seen: HelmChart, steps: Step[], context: Context): Promise<Done> {
  const { cluster, cache } = context;
  let chart = seen;
  const set = async (pointer: string, value: unknown): Promise<void> => {
    const written = viewChart(await cluster.charts.set(chart.metadata, pointer, value));
    cache.charts.wrote(chart, written);
    chart = written;
  };
  const perform = (step: Step): Promise<Setbacks | void> => {
    switch (step.kind) {
      case 'SetFinalizers':
        return set('/metadata/finalizers', step.finalizers).catch(finalizerSetback);
      case 'SetStatus':
        return set('/status', step.status);
      case 'CreateConfigMap':
        return create(cluster.configMaps, step.configMap, chart);
      case 'CreateSecret':
        return create(cluster.secrets, step.secret, chart);
      case 'CreateJob':
        return create(cluster.jobs, step.job, chart);
      case 'DeleteJob':
        // A Job that is deleted in the foreground stays visible for as long as its pod does.
        return cluster.jobs.delete(step.job.metadata, step.foreground ? 'Foreground' : 'Background');
      case 'DeleteConfigMap':
        return cluster.configMaps.delete(step.configMap.metadata);
      case 'DeleteSecret':
        return cluster.secrets.delete(step.secret.metadata);
      case 'Notify':
        return notify(chart, step.notice, context);
    }
  };

  for (const step of steps) {
    const setback = await perform(step);
    if (setback) return { chart, setback };
  }
  return { chart };
}

function finalizerSetback(error: unknown): Setbacks {
  if (!(error instanceof ApiError) || error.code === 404 || error.code === 409) throw error;
  return { obstacle: `The finalizer cannot be changed: ${error.message}` };
}

async function create<T extends { metadata?: V1ObjectMeta }>(
  resource: Resource<T>,
  object: T,
  { metadata: { namespace, uid } }: HelmChart,
): Promise<Setbacks | undefined> {
  try {
    await resource.create(namespace, object);
    return undefined;
  } catch (error) {
    // After any other error the object may exist all the same, and the next look at the cluster will tell.
    if (!hasCode(error, 400, 403, 404, 409, 413, 422)) throw error;
    if (error.code === 409) {
      const existing = await resource.get({ namespace, name: object.metadata?.name ?? '' });
      if (existing?.metadata?.labels?.[LABEL.chartUid] === uid) return undefined;
    }
    return { refusal: error.message };
  }
}

/** Every event is also a log line, which outlives it and needs no namespace. */
async function notify(
  { metadata, status }: HelmChart,
  { job = status?.jobName, ...notice }: Notice,
  { cluster, log }: Context,
): Promise<void> {
  log[notice.type === 'Warning' ? 'warn' : 'info']({ job, reason: notice.reason }, notice.message);
  const { name, namespace, uid } = metadata;
  const now = new Date();
  await cluster.events
    .create(namespace, {
      ...notice,
      metadata: { generateName: `${name.slice(0, 50).replace(/\W+$/, '')}-` },
      involvedObject: { apiVersion: API_VERSION, kind: 'HelmChart', name, namespace, uid },
      source: { component: 'helm-controller' },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    })
    .catch((error: unknown) => log.debug({ error: String(error) }, 'the event was not recorded'));
}
