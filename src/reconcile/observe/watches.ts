/** The informers that fill the cache, and how each is doing. */
import type { Logger } from 'pino';
import { LABEL } from '../../api/names.js';
import { summarizeJob, summarizeOwned, summarizePod } from '../../job/read/summaries.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasCode } from '../../kube/transport.js';
import type { V1ConfigMap } from '../../kube/types.js';
import { inform, type InformerOptions } from '../../runtime/informer.js';
import type { Versioned } from '../../runtime/store.js';
import type { Metrics } from '../../telemetry/metrics.js';
import { variablesIn, summarizeChart, summarizeConfig, type Cache } from './cache.js';

export interface Scope {
  /** None means all. */
  watchNamespace: string[];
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
    const namespaces = (scope.watchNamespace.length > 0 ? scope.watchNamespace : ['']).map(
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
    await Promise.all([...namespaces, this.#followVariables(scope.clusterVariables)]);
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
      this.#inform({ ...common, source: pods.source(namespace, ours), summarize: summarizePod, store: cache.pods }),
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

  #inform<Raw, T extends Versioned>(
    options: Pick<InformerOptions<Raw, T>, 'namespace' | 'source' | 'summarize' | 'store'> & {
      onForbidden?: () => void;
    },
  ): Promise<void> {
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
