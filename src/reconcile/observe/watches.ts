/** The informers that fill the cache, and how each is doing. */
import type { Logger } from 'pino';
import { keyOf } from '../../api/key.js';
import { LABEL } from '../../api/names.js';
import { WORKLOAD_KINDS, type WorkloadKind } from '../../api/runner/request.js';
import { summarizeJob, summarizeOwned, summarizePod } from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import type { V1ConfigMap, V1Pod } from '../../kube/types.js';
import { inform, type InformerOptions, type Page } from '../../runtime/informer.js';
import type { Versioned } from '../../runtime/store.js';
import type { Metrics } from '../../telemetry/metrics.js';
import type { RawWorkload } from '../../workloads/kstatus.js';
import { summarizeRecord, summarizeWorkload } from '../../workloads/summary.js';
import { variablesIn, summarizeChart, summarizeConfig, type Cache } from './cache.js';
import type { Driver } from './releases.js';

export interface Scope {
  /** None means all. */
  watchNamespace: string[];
  watchWorkloads: boolean;
  /** Besides those above. `*` is all. */
  workloadNamespaces: string[];
  /** A label selector for HelmCharts, or "". */
  chartSelector: string;
  /** A ConfigMap, as `namespace/name`, or "". */
  clusterVariables: string;
}

interface Context {
  cluster: Cluster;
  log: Logger;
  metrics: Metrics;
  signal: AbortSignal;
}

type Followed<Raw, T extends Versioned> = Pick<InformerOptions<Raw, T>, 'namespace' | 'source' | 'summarize' | 'store'>;

export class Watches {
  /** By source: whether its last list or watch worked. */
  readonly health = new Map<string, boolean>();
  readonly #cache: Cache;
  readonly #context: Context;
  readonly #synced = new Set<string>();

  constructor(cache: Cache, context: Context) {
    this.#cache = cache;
    this.#context = context;
  }

  /** Whether the cache is complete for this namespace. */
  covers(namespace: string): boolean {
    return this.#synced.has('') || this.#synced.has(namespace);
  }

  /**
   * Resolves once each namespace is listed or has been refused: a namespace that was deleted, and its Role with it,
   * must not hold up the others. `onSynced` is called for each namespace when it is listed, however late.
   */
  async start(scope: Scope, onSynced: (namespace: string) => void): Promise<void> {
    const own = scope.watchNamespace.length > 0 ? scope.watchNamespace : [''];
    const namespaces = own.map(
      (namespace) =>
        new Promise<void>((settled) => {
          const onForbidden = scope.watchNamespace.length > 1 ? settled : undefined;
          void this.#follow(namespace, scope, onForbidden).then(() => {
            this.#synced.add(namespace);
            onSynced(namespace);
            settled();
          });
        }),
    );
    const workloads = scope.watchWorkloads && this.#followWorkloads([...own, ...scope.workloadNamespaces]);
    await Promise.all([...namespaces, this.#followVariables(scope.clusterVariables)]);
    // After the HelmCharts, whose status says which revisions are no news.
    await Promise.all([workloads, scope.watchWorkloads && this.#followRecords(own)]);
  }

  #followWorkloads(namespaces: string[]): Promise<unknown> {
    const { cluster } = this.#context;
    const { workloads } = this.#cache.releases;
    const all = namespaces.includes('') || namespaces.includes('*') ? [''] : [...new Set(namespaces)];
    const ofKind = (kind: WorkloadKind, namespace: string): Promise<void> =>
      this.#informIfAllowed(kind, {
        namespace,
        source: cluster
          .resource<RawWorkload>('apps/v1', `${kind.toLowerCase()}s`)
          .source(namespace, { labelSelector: 'app.kubernetes.io/managed-by=Helm' }),
        summarize: (raw) => summarizeWorkload(kind, raw, workloads[kind].get(keyOf(raw.metadata as Ref)), Date.now()),
        store: workloads[kind],
      });
    return Promise.all(all.flatMap((namespace) => WORKLOAD_KINDS.map((kind) => ofKind(kind, namespace))));
  }

  #followRecords(namespaces: string[]): Promise<unknown> {
    const { cluster } = this.#context;
    const { records } = this.#cache.releases;
    const ofDriver = (driver: Driver, namespace: string): Promise<void> => {
      const holders = driver === 'secret' ? cluster.secrets : cluster.configMaps;
      const source = holders.metadataSource(namespace, { labelSelector: 'owner=helm,status in (deployed,failed)' });
      const named = { ...source, name: `${source.name}?owner=helm` };
      return this.#informIfAllowed(driver, {
        namespace,
        source: named,
        summarize: summarizeRecord,
        store: records[driver],
      });
    };
    return Promise.all(namespaces.flatMap((each) => [ofDriver('secret', each), ofDriver('configmap', each)]));
  }

  /** For what the controller can do without. Resolves after the first try, however that ends. */
  #informIfAllowed<Raw, T extends Versioned>(what: WorkloadKind | Driver, options: Followed<Raw, T>): Promise<void> {
    const { log, metrics, signal } = this.#context;
    const { releases } = this.#cache;
    const source = options.source.name;
    const isExpected = (error: unknown): boolean => hasCode(error, 403);
    releases.setWatchState(what, options.namespace, 'Pending');
    return new Promise((tried) => {
      const report = (error?: unknown): void => {
        if (!error || isExpected(error))
          releases.setWatchState(what, options.namespace, error ? 'Forbidden' : 'Synced');
        if (isExpected(error)) this.health.delete(source);
        else this.health.set(source, !error);
        metrics.watchErrors.inc({ source }, error && !isExpected(error) ? 1 : 0);
        tried();
      };
      void inform({ ...options, log, signal, report, isExpected });
    });
  }

  #follow(namespace: string, scope: Scope, onForbidden?: () => void): Promise<unknown> {
    const { charts, configs, jobs, pods, configMaps, secrets } = this.#context.cluster;
    const cache = this.#cache;
    const ours = { labelSelector: LABEL.chartUid };
    const notReleases = { fieldSelector: 'type!=helm.sh/release.v1' };
    const common = { namespace, onForbidden };
    return Promise.all([
      this.#inform({
        ...common,
        source: charts.source(namespace, { labelSelector: scope.chartSelector }),
        summarize: summarizeChart,
        store: cache.charts,
      }),
      this.#inform({ ...common, source: configs.source(namespace), summarize: summarizeConfig, store: cache.configs }),
      this.#inform({ ...common, source: jobs.source(namespace, ours), summarize: summarizeJob, store: cache.jobs }),
      this.#inform({
        ...common,
        source: { ...pods.source(namespace, ours), list: () => this.#listPods(namespace) },
        summarize: summarizePod,
        store: cache.pods,
      }),
      this.#inform({
        ...common,
        source: configMaps.metadataSource(namespace),
        summarize: summarizeOwned,
        store: cache.configMaps,
      }),
      this.#inform({
        ...common,
        source: secrets.metadataSource(namespace, notReleases),
        summarize: summarizeOwned,
        store: cache.secrets,
      }),
    ]);
  }

  /** Most have long succeeded, and would be a third of a restart. `mayBeStale` knows when one of those is missed. */
  async *#listPods(namespace: string): AsyncIterable<Page<V1Pod>> {
    const selector = { labelSelector: LABEL.chartUid, fieldSelector: 'status.phase!=Succeeded' };
    yield* this.#context.cluster.pods.source(namespace, selector).list();
    this.#cache.podsListedAt = Date.now();
  }

  async #followVariables(key: string): Promise<void> {
    const [namespace, name] = key.split('/');
    if (!namespace) return;
    this.#cache.noVariables = variablesIn(key, undefined);
    await this.#inform({
      namespace,
      source: {
        ...this.#context.cluster.configMaps.source(namespace, { fieldSelector: `metadata.name=${name}` }),
        name: 'variables',
      },
      summarize: (configMap: V1ConfigMap) => ({ ...summarizeOwned(configMap), variables: variablesIn(key, configMap) }),
      store: this.#cache.variableDocuments,
    });
  }

  #inform<Raw, T extends Versioned>(options: Followed<Raw, T> & { onForbidden?: () => void }): Promise<void> {
    const { log, metrics, signal } = this.#context;
    const source = options.source.name;
    this.health.set(source, false);
    const report = (error?: unknown): void => {
      this.health.set(source, !error);
      metrics.watchErrors.inc({ source }, error ? 1 : 0);
      if (hasCode(error, 403)) options.onForbidden?.();
    };
    return inform({ ...options, log, signal, report });
  }
}
