/** Gathers the facts about one HelmChart: from the cache, and from the API server where a stale fact could do harm. */
import { dependenciesOf, isReady, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { LABEL } from '../../api/names.js';
import { chartLabel } from '../../job/names.js';
import {
  blockingEventIn,
  summarizeJob,
  summarizePod,
  type JobSummary,
  type PodSummary,
} from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import { blockedAt } from '../blocked-error.js';
import { currentInputs, isBehind } from '../decide/goal.js';
import type { Observed } from '../decide/observed.js';
import { carries, latestAttempt } from '../decide/progress.js';
import { awaitedJob, mayBeStale, isSlowToStart, withJob, type Runs } from '../decide/stale-cache.js';
import type { Cache } from './cache.js';
import { readRelated, withRedactedExits } from './secrets.js';

type Facts = Omit<Observed, 'now' | 'defaults' | 'turnFor'>;

/** Throws Blocked if a read fails. */
export async function observe(chart: HelmChart, cache: Cache, cluster: Cluster, now: number): Promise<Facts> {
  const unread = blockedAt('Observe', "The HelmChart's Jobs cannot be read");
  const cached = await withAwaitedJob(cache.factsAbout(chart), cluster, now).catch(unread);
  const facts = { ...cached, ...(mayBeStale(cached, now) && (await readLive(chart, cluster, now).catch(unread))) };
  const related = await readRelated(chart, cache, cluster);
  return {
    ...facts,
    pods: await withRedactedExits(facts, cluster),
    related,
    dependencies: await dependenciesBehind({ chart, related }, cache, cluster, now),
    goneWith: await goneWith(chart, cluster).catch(blockedAt('Observe', 'It is unknown what else is being deleted')),
  };
}

/** Their inputs are read after the chart's own, so a Secret that both use is at least as new here as it was there. */
async function dependenciesBehind(
  { chart, related }: Pick<Facts, 'chart' | 'related'>,
  cache: Cache,
  cluster: Cluster,
  now: number,
): Promise<Facts['dependencies']> {
  const keys = dependenciesOf(chart);
  if (keys.length === 0 || chart.metadata.deletionTimestamp) return undefined;
  const changedAt = cache.firstSeen(chart, currentInputs(chart, related) ?? '', now);
  const { attempt, release } = chart.status ?? {};
  // A chart at rest starts no upgrade, and so need not read its dependencies' Secrets.
  if (attempt?.outcome && !release?.outdated && !isBehind(chart, related)) return undefined;

  const behind = [];
  for (const other of keys.flatMap((key) => cache.charts.get(key) ?? [])) {
    if (!isReady(other) || isBehind(other, await readRelated(other, cache, cluster)))
      behind.push(keyOf(other.metadata));
  }
  return { behind, changedAt };
}

async function goneWith({ metadata }: HelmChart, cluster: Cluster): Promise<Facts['goneWith']> {
  if (!metadata.deletionTimestamp) return undefined;
  if (await cluster.crdIsBeingDeleted()) return 'CRD';
  return (await cluster.namespaceIsBeingDeleted(metadata.namespace)) ? 'Namespace' : undefined;
}

async function withAwaitedJob<T extends Runs>(cached: T, cluster: Cluster, now: number): Promise<T> {
  const name = awaitedJob(cached, now);
  const job = name ? await cluster.jobs.get({ namespace: cached.chart.metadata.namespace, name }) : undefined;
  return withJob(cached, job && summarizeJob(job));
}

async function readLive(chart: HelmChart, cluster: Cluster, now: number): Promise<Partial<Facts>> {
  const { namespace, name, uid } = chart.metadata;
  // Jobs first: if one is gone by now, any pod that it made is in the second list.
  const jobs = (await cluster.jobs.list(namespace, { labelSelector: `${LABEL.chartUid}=${uid}` })).map(summarizeJob);
  const labelSelector = `${LABEL.chartUid},${LABEL.chart}=${chartLabel(name)}`;
  const pods = (await cluster.pods.list(namespace, { labelSelector })).map(summarizePod);

  const stuck = notStarted({ chart, jobs, pods }, now);
  if (!stuck) return { jobs, pods };
  const events = await cluster.events.list(namespace, { fieldSelector: `involvedObject.uid=${stuck.metadata.uid}` });
  return { jobs, pods, startWarning: blockingEventIn(events) };
}

/** A Job with no pod, or a pod that is slow to start and does not say why. Only their events tell. */
function notStarted(facts: Runs, now: number): JobSummary | PodSummary | undefined {
  const attempt = latestAttempt(facts);
  if (!attempt || attempt.outcome) return undefined;
  const pod = facts.pods.find(carries(attempt));
  if (!pod) return facts.jobs.find(carries(attempt));
  return pod.helm.kind === 'NotStarted' && !pod.helm.blockedBy && isSlowToStart(attempt, now) ? pod : undefined;
}
