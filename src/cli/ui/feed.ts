/** The HelmCharts of one kubeconfig context, kept current by a watch. */
import { EventEmitter } from 'node:events';
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { connect, type Cluster } from '../../kube/cluster.js';
import { hasCode, type Transport } from '../../kube/transport.js';
import { summarizeChart } from '../../reconcile/observe/cache.js';
import { inform } from '../../runtime/informer.js';
import { Store } from '../../runtime/store.js';
import { openTransport, type ConnectionOptions } from '../connection.js';
import { errorLine } from '../output/errors.js';
import type { ContextState } from './views.js';

/** It emits `chart` with the key of one that has changed or gone, and `state`. */
export class ChartFeed extends EventEmitter<{ chart: [key: string]; state: [] }> {
  readonly charts = new Store<HelmChart>(
    () => [],
    ({ metadata }) => this.emit('chart', keyOf(metadata)),
  );
  state: ContextState;
  readonly #transport: Transport;
  /** That of `-n`, or else of the context. */
  readonly #namespace: string;

  constructor(options: ConnectionOptions) {
    super();
    this.setMaxListeners(0);
    const { transport, namespace, context } = openTransport(options);
    this.#transport = transport;
    this.#namespace = namespace;
    this.state = { context, namespace: options.namespace ?? '', isSynced: false };
  }

  /** Its requests end when the signal is aborted. */
  cluster(signal: AbortSignal): Cluster {
    return connect(this.#transport, { signal });
  }

  /** It goes on through any error. A user who may not list everywhere is shown the context's namespace. */
  async start(): Promise<void> {
    const { namespace } = this.state;
    const watching = new AbortController();
    const report = (error?: unknown): void => {
      if (watching.signal.aborted) return;
      if (namespace || !hasCode(error, 403))
        return this.#update(error ? { error: errorLine(error) } : { isSynced: true, error: undefined });
      watching.abort();
      this.#update({ namespace: this.#namespace, isNarrowed: true });
      void this.start();
    };
    await inform({
      source: this.cluster(watching.signal).charts.source(namespace),
      namespace: '',
      summarize: summarizeChart,
      store: this.charts,
      log: { warn: () => undefined },
      signal: watching.signal,
      report,
    });
  }

  #update(changes: Partial<ContextState>): void {
    this.state = { ...this.state, ...changes };
    this.emit('state');
  }
}
