/** The controller's copy of the cluster, kept current by informers. */
import { isDeepStrictEqual } from 'node:util';
import { dependenciesOf, placeOf, type HelmChart, type HelmChartConfig } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { GROUP } from '../../api/names.js';
import { memorySchema } from '../../api/status/memory.js';
import { migrateStatus } from '../../api/status/migration.js';
import { latestIn, readRecord } from '../../api/status/record.js';
import type { Status } from '../../api/status/status.js';
import type { JobSummary, OwnedSummary, PodSummary } from '../../job/read/summaries.js';
import { referencesOf, usesVariables, type Reference, type Variables } from '../../job/related.js';
import { briefLastApplied } from '../../job/values/dropped-nulls.js';
import { parseVariables, VARIABLES_ENTRY } from '../../job/values/templates.js';
import type { V1ConfigMap } from '../../kube/types.js';
import { Store, type Versioned } from '../../runtime/store.js';
import type { Observed } from '../decide/observed.js';
import type { Runs } from '../decide/stale-cache.js';
import { Releases } from './releases.js';

const USES_VARIABLES = 'variables';

/** Most updates of a Job or a pod change nothing that its summary has. */
function differOnlyInVersion(before: OwnedSummary, after: OwnedSummary): boolean {
  return (
    before.metadata.uid === after.metadata.uid && isDeepStrictEqual({ ...before, metadata: after.metadata }, after)
  );
}

export class Cache {
  /** Grouped by the releases that they name, and by what they refer to. */
  readonly charts: Store<HelmChart>;
  readonly configs: Store<HelmChartConfig>;
  /** These are grouped by the key of the HelmChart that they were made for. */
  readonly jobs: Store<JobSummary>;
  readonly pods: Store<PodSummary>;
  /** Of ConfigMaps and Secrets, only names and versions are kept. */
  readonly configMaps: Store<OwnedSummary>;
  readonly secrets: Store<OwnedSummary>;
  readonly variableDocuments: Store<Versioned & { variables: Variables }>;
  readonly releases: Releases;
  podsListedAt = 0;
  /** What templates are told while there is no document. */
  noVariables: Variables = { problem: 'CLUSTER_VARIABLES is not set' };
  /** The keys of HelmCharts that vanished during an attempt, until a successor has begun one. */
  readonly #cutShort = new Set<string>();
  /** By UID, the inputs of the charts that have dependencies. */
  readonly #inputs = new Map<string, { inputs: string; since: number }>();

  /** `touch` is called with the key of each HelmChart that a change concerns. */
  constructor(touch: (key: string) => void) {
    const touchGroup = (name: string): void => {
      for (const { metadata } of [...this.charts.group(name), ...this.configs.group(name)]) touch(keyOf(metadata));
    };
    const owned = <T extends OwnedSummary>(kind?: Reference['kind']): Store<T> =>
      new Store<T>(
        ({ chart }) => (chart.uid ? [keyOf(chart)] : []),
        ({ chart, metadata }) => {
          if (chart.uid) touch(keyOf(chart));
          if (kind) touchGroup(`${kind} ${keyOf(metadata)}`);
        },
        kind ? undefined : differOnlyInVersion,
      );
    this.charts = new Store(
      (chart) => [...releasesOf(chart), ...needsOf(chart), ...dependenciesOf(chart).map(dependentsOf)],
      (chart) => {
        this.#noteIfCutShort(chart);
        if (this.charts.get(keyOf(chart.metadata))?.metadata.uid !== chart.metadata.uid)
          this.#inputs.delete(chart.metadata.uid);
        touch(keyOf(chart.metadata));
        // Which of the charts that name its release owns it may have changed.
        releasesOf(chart).forEach(touchGroup);
        for (const release of releasesOf(chart)) this.releases.forget(release);
        touchGroup(dependentsOf(keyOf(chart.metadata)));
        // A cycle concerns all its members, and those between may have no change of status to pass the news on.
        if (this.#mayChangeCycle(chart)) this.#allDependentsOf(keyOf(chart.metadata)).forEach((key) => touch(key));
        // One that is being deleted may have been waiting for this one.
        dependenciesOf(chart)
          .filter((key) => this.charts.get(key)?.metadata.deletionTimestamp)
          .forEach((key) => touch(key));
      },
    );
    this.releases = new Releases(
      (release) => (release ? this.charts.group(release) : this.charts.all()),
      (key) => this.configs.get(key)?.spec,
      touch,
    );
    this.configs = new Store(needsOf, ({ metadata }) => touch(keyOf(metadata)));
    this.jobs = owned();
    this.pods = owned();
    this.configMaps = owned('ConfigMap');
    this.secrets = owned('Secret');
    this.variableDocuments = new Store(
      () => [],
      () => touchGroup(USES_VARIABLES),
    );
  }

  get variables(): Variables {
    return this.variableDocuments.all()[0]?.variables ?? this.noVariables;
  }

  factsAbout(chart: HelmChart): Runs & Pick<Observed, 'configMaps' | 'secrets' | 'charts' | 'live'> {
    const key = keyOf(chart.metadata);
    const ours = <T extends OwnedSummary>(store: Store<T>): T[] =>
      store.group(key).filter((summary) => summary.chart.uid === chart.metadata.uid);
    return {
      chart,
      jobs: ours(this.jobs),
      pods: this.pods.group(key),
      podsListedAt: this.podsListedAt,
      mayHaveRunningPredecessor: this.#cutShort.has(key),
      configMaps: ours(this.configMaps),
      secrets: ours(this.secrets),
      live: this.liveOf(chart),
      charts: {
        get: (other) => this.charts.get(other),
        dependentsOf: (other) => this.charts.group(dependentsOf(other)),
      },
    };
  }

  liveOf(chart: HelmChart): Observed['live'] {
    return this.releases.of(chart, chart.status?.release ?? placeOf(chart));
  }

  /** Since when the chart has had these inputs, as far as this leader has seen. */
  firstSeen({ metadata: { uid } }: HelmChart, inputs: string, now: number): number {
    const known = this.#inputs.get(uid);
    if (known?.inputs === inputs) return known.since;
    this.#inputs.set(uid, { inputs, since: now });
    return now;
  }

  /** It takes a finalizer removed by hand or a move to another shard, so the keys that stay for good are few. */
  #noteIfCutShort(chart: HelmChart): void {
    const { metadata } = chart;
    const latest = latestIn(readRecord(chart));
    if (!latest) return;
    const key = keyOf(metadata);
    if (this.charts.get(key)?.metadata.uid === metadata.uid) this.#cutShort.delete(key);
    else if (!latest.outcome) this.#cutShort.add(key);
  }

  /** For a chart that is new, or for the version of one that has just been replaced or removed. */
  #mayChangeCycle({ metadata, status }: HelmChart): boolean {
    return !status?.conditions || this.charts.get(keyOf(metadata))?.metadata.generation !== metadata.generation;
  }

  #allDependentsOf(key: string): Set<string> {
    const found = new Set([key]);
    for (const each of found) {
      for (const { metadata } of this.charts.group(dependentsOf(each))) found.add(keyOf(metadata));
    }
    return found;
  }
}

function dependentsOf(key: string): string {
  return `HelmChart ${key}`;
}

function releasesOf(chart: HelmChart): string[] {
  return [placeOf(chart), chart.status?.release].flatMap((release) => (release ? keyOf(release) : []));
}

function needsOf({ metadata: { namespace }, spec = {} }: HelmChart | HelmChartConfig): string[] {
  const references = referencesOf(spec).map(({ kind, name }) => `${kind} ${keyOf({ namespace, name })}`);
  return usesVariables(spec) ? [...references, USES_VARIABLES] : references;
}

/** `key` names the ConfigMap, which may not exist. */
export function variablesIn(key: string, configMap: V1ConfigMap | undefined): Variables {
  return parseVariables(`${VARIABLES_ENTRY} in ConfigMap ${key}`, configMap?.data?.[VARIABLES_ENTRY]);
}

export function summarizeConfig({ metadata, spec }: HelmChartConfig): HelmChartConfig {
  const { name, namespace, resourceVersion } = metadata;
  return { metadata: { name, namespace, resourceVersion, annotations: briefLastApplied(metadata) }, spec };
}

/** Drops the managed fields and other tools' annotations, one of which is a second copy of the spec. */
export function summarizeChart({ metadata, spec, status }: HelmChart): HelmChart {
  const { name, namespace, uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, finalizers } =
    metadata;
  const annotations = Object.fromEntries(
    Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith(`${GROUP}/`)),
  );
  return {
    metadata: {
      name,
      namespace,
      uid,
      resourceVersion,
      generation,
      creationTimestamp,
      deletionTimestamp,
      finalizers,
      labels: metadata.labels,
      annotations: { ...annotations, ...briefLastApplied(metadata) },
    },
    spec,
    status: !status || isReadable(status) ? status : { history: status.history },
  };
}

/** The API server does not check `status.internal`. A status that someone has damaged there counts as lost, but for its history. */
function isReadable(status: Status): boolean {
  return memorySchema.optional().safeParse(migrateStatus(status).internal).success;
}
