/** Gathers the facts about one HelmChart: from the cache, and from the API server where a stale fact could do harm. */
import { dependenciesOf, isReady, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { LABEL } from '../../api/names.js';
import { makesRevision } from '../../api/runner/request.js';
import { readRecord } from '../../api/status/record.js';
import type { Defaults } from '../../job/defaults.js';
import { chartLabel } from '../../job/names.js';
import {
  blockingEventIn,
  summarizeJob,
  summarizePod,
  type JobSummary,
  type PodSummary,
} from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import { summarizeRecord } from '../../workloads/summary.js';
import { blockedAt } from '../blocked-error.js';
import { departureOf } from '../decide/checks/departure.js';
import { currentInputs, isBehind } from '../decide/meaning.js';
import type { Observed } from '../decide/observed.js';
import { carries, latestAttempt } from '../decide/progress.js';
import { awaitedJob, mayBeStale, isSlowToStart, withJob, type Runs } from '../decide/stale-cache.js';
import type { Cache } from './cache.js';
import { withEntitledDependents } from './dependents.js';
import { isOpenTo } from './releases.js';
import type { Reports } from './reports.js';
import { readRelated, withRedactedExits } from './secrets.js';

type Facts = Omit<Observed, 'now' | 'defaults' | 'turnFor'>;

/** Throws Blocked if a read fails. */
export async function observe(
  chart: HelmChart,
  { cache, cluster, reports, config }: { cache: Cache; cluster: Cluster; reports: Reports; config: Defaults },
  now: number,
): Promise<Facts> {
  const unread = blockedAt('Observe', "The HelmChart's Jobs cannot be read");
  const cached = await withAwaitedJob(cache.factsAbout(chart), cluster, now).catch(unread);
  const facts = { ...cached, ...(mayBeStale(cached, now) && (await readLive(chart, cluster, now).catch(unread))) };
  const related = await readRelated(chart, cache, cluster);
  const rolling = rollingOut(facts);
  return {
    ...facts,
    report: rolling && reports.of(rolling),
    live: await withConfirmedRecords(facts, cluster).catch(blockedAt('Observe', "Helm's records cannot be read")),
    pods: await withRedactedExits(facts, cluster),
    related,
    charts: await withEntitledDependents(chart, facts.charts, { cluster, config }).catch(
      blockedAt('Observe', 'The rights of the HelmCharts that depend on this one cannot be read'),
    ),
    dependencies: await dependenciesBehind({ chart, related, live: facts.live }, cache, cluster, now),
    goneWith: await goneWith(chart, cluster).catch(blockedAt('Observe', 'It is unknown what else is being deleted')),
  };
}

/** The pod in which a revision is being made. */
function rollingOut(facts: Runs): PodSummary | undefined {
  const attempt = latestAttempt(facts);
  if (!attempt || attempt.outcome || !makesRevision(attempt)) return undefined;
  return facts.pods.filter(carries(attempt)).find(({ helm }) => helm.kind === 'Running');
}

/** The watch may be late with our own Job's revision, and Ready must not turn False for that. */
async function withConfirmedRecords(
  { chart, live }: Pick<Facts, 'chart' | 'live'>,
  cluster: Cluster,
): Promise<Facts['live']> {
  const { spec, status = {} } = chart;
  if (!live?.records || !status.release || !departureOf(chart, readRecord(chart), live.records)) return live;
  const holders = spec.driver === 'configmap' ? cluster.configMaps : cluster.secrets;
  const source = holders.metadataSource(status.release.namespace, {
    labelSelector: `owner=helm,name=${status.release.name}`,
  });
  const confirmedRecords = [];
  for await (const { items } of source.list()) confirmedRecords.push(...items.map(summarizeRecord));
  return { ...live, confirmedRecords: isOpenTo(chart, status.release, confirmedRecords) ? confirmedRecords : [] };
}

/** Their inputs are read after the chart's own, so a Secret that both use is at least as new here as it was there. */
async function dependenciesBehind(
  own: Pick<Facts, 'chart' | 'related' | 'live'>,
  cache: Cache,
  cluster: Cluster,
  now: number,
): Promise<Facts['dependencies']> {
  const { chart } = own;
  const keys = dependenciesOf(chart);
  if (keys.length === 0 || chart.metadata.deletionTimestamp) return undefined;
  const changedAt = cache.firstSeen(chart, currentInputs(own) ?? '', now);
  const { attempt, release } = readRecord(chart);
  // A chart at rest starts no upgrade, and so need not read its dependencies' Secrets.
  if (attempt?.outcome && !release?.outdated && !isBehind(own)) return undefined;

  const behind = [];
  // A Set visits the entries that are added while it is iterated, and so goes on to what they depend on.
  const needed = new Set(keys);
  for (const key of needed) {
    const other = cache.charts.get(key);
    if (!other || key === keyOf(chart.metadata)) continue;
    const isUnready = keys.includes(key) && !isReady(other);
    if (
      isUnready ||
      isBehind({ chart: other, related: await readRelated(other, cache, cluster), live: cache.liveOf(other) })
    )
      behind.push(key);
    else for (const next of dependenciesOf(other)) needed.add(next);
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
