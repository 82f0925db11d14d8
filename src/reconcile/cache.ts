/** The controller's copy of the cluster, kept current by informers. */
import type { Logger } from 'pino';
import { keyOf, placeOf, type HelmChart } from '../api/chart.js';
import { ANNOTATION, LABEL } from '../api/names.js';
import { viewJob, viewOwned, viewPod, type JobView, type OwnedView, type PodView } from '../job/views.js';
import type { Cluster } from '../kube/cluster.js';
import { inform } from '../runtime/informer.js';
import { Store } from '../runtime/store.js';
import type { Observed } from './observed.js';

export class Cache {
  /** Grouped by the releases that they name. */
  readonly charts: Store<HelmChart>;
  /** These are grouped by the key of their HelmChart. */
  readonly jobs: Store<JobView>;
  readonly pods: Store<PodView>;
  readonly configMaps: Store<OwnedView>;

  /** `touch` is called with the key of each HelmChart that a change concerns. */
  constructor(touch: (key: string) => void) {
    const byChart = <T extends OwnedView>(): Store<T> =>
      new Store<T>(
        (view) => [keyOf(view.chart)],
        (view) => touch(keyOf(view.chart)),
      );
    this.charts = new Store(releasesOf, (chart) => {
      touch(keyOf(chart.metadata));
      // Which of them owns the release may have changed.
      for (const rival of releasesOf(chart).flatMap((release) => this.charts.group(release)))
        touch(keyOf(rival.metadata));
    });
    this.jobs = byChart();
    this.pods = byChart();
    this.configMaps = byChart();
  }

  factsAbout(chart: HelmChart): Pick<Observed, 'chart' | 'jobs' | 'pods' | 'configMaps'> {
    const key = keyOf(chart.metadata);
    const isOurs = (view: OwnedView): boolean => view.chart.uid === chart.metadata.uid;
    return {
      chart,
      jobs: this.jobs.group(key).filter(isOurs),
      pods: this.pods.group(key),
      configMaps: this.configMaps.group(key).filter(isOurs),
    };
  }

  /** Resolves once everything has been listed. No namespaces means all. */
  async fill(cluster: Cluster, namespaces: string[], log: Logger, signal: AbortSignal): Promise<void> {
    const ours = { labelSelector: LABEL.chartUid };
    const informers = (namespaces.length > 0 ? namespaces : ['']).flatMap((namespace) => {
      const common = { namespace, log, signal };
      return [
        inform({ ...common, source: cluster.charts.source(namespace), view: viewChart, store: this.charts }),
        inform({ ...common, source: cluster.jobs.source(namespace, ours), view: viewJob, store: this.jobs }),
        inform({ ...common, source: cluster.pods.source(namespace, ours), view: viewPod, store: this.pods }),
        inform({
          ...common,
          source: cluster.configMaps.metadataSource(namespace, ours),
          view: viewOwned,
          store: this.configMaps,
        }),
      ];
    });
    await Promise.all(informers);
  }
}

function releasesOf(chart: HelmChart): string[] {
  return [placeOf(chart), chart.status?.release].flatMap((release) => (release ? keyOf(release) : []));
}

/** Drops the managed fields and other tools' annotations, one of which is a second copy of the spec. */
export function viewChart({ metadata, spec, status }: HelmChart): HelmChart {
  const { name, namespace, uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, finalizers } =
    metadata;
  const run = metadata.annotations?.[ANNOTATION.run];
  const annotations = run ? { [ANNOTATION.run]: run } : undefined;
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
      annotations,
    },
    spec,
    status,
  };
}
