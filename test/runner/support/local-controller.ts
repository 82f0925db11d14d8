/** The real controller in this process, with the Jobs' runners beside it. It needs no jest. */
import type { RequestOptions } from 'node:https';
import type { KubeConfig, V1Job } from '@kubernetes/client-node';
import { pino } from 'pino';
import { connect } from '../../../src/kube/cluster.js';
import { Transport } from '../../../src/kube/transport.js';
import { Controller } from '../../../src/reconcile/controller.js';
import { settings as schema, type Settings as Parsed } from '../../../src/settings.js';
import { Metrics } from '../../../src/telemetry/metrics.js';
import { adminConnection } from '../../support/api.js';
import { FIXTURE_REPO } from '../../support/environment.js';
import { keptFromNode, LocalNode } from './node.js';

/** The controller's settings, each as its flag takes it or as a value to be written as JSON. */
export type Settings = Partial<Record<Exclude<keyof Parsed, 'watchNamespace'>, unknown>>;

const VARIABLES = 'helm-controller-variables';

/** The controller has the rights that `deploy/` gives it, and no more. */
const DEPLOYED_ACCOUNT = 'system:serviceaccount:helm-system:helm-controller';

export class LocalController {
  node: LocalNode;
  private output = '';
  private term?: { controller: Controller; metrics: Metrics; ending: AbortController };

  /** The first namespace is the controller's own, which has the cluster's variables and the receivers' Secrets. */
  constructor(
    private readonly namespaces: string[],
    private settings: Settings = {},
  ) {}

  /** Resolves once the caches are filled. */
  async start() {
    this.node ??= new LocalNode(this.namespaces);
    const ending = new AbortController();
    const { signal } = ending;
    const cluster = connect(new Transport(kubeConfig(), () => undefined), { signal });
    const create = cluster.jobs.create.bind(cluster.jobs);
    cluster.jobs.create = (namespace, job, query) => create(namespace, keptFromNode(job as V1Job), query);
    const readLog = cluster.pods.log.bind(cluster.pods);
    cluster.pods.log = (ref, ...options) => {
      const run = this.node.runs.find(
        ({ pod: { metadata } }) => metadata.namespace === ref.namespace && metadata.name === ref.name,
      );
      return run ? this.node.follow(run) : readLog(ref, ...options);
    };
    const config = this.config();
    const log = pino({ level: config.logLevel, base: undefined }, { write: (line) => void (this.output += line) });
    const metrics = new Metrics();
    this.term = { controller: new Controller({ cluster, config, log, metrics, signal }), metrics, ending };
    await this.term.controller.start();
  }

  /** Stops the controller alone. Its Jobs carry on. */
  async pause() {
    const { controller, ending } = this.term ?? {};
    this.term = undefined;
    await controller?.stop();
    ending?.abort();
  }

  /** Starts a new controller, which remembers nothing, with these settings changed. */
  async restart(changes: Settings = {}) {
    await this.pause();
    this.settings = { ...this.settings, ...changes };
    await this.start();
  }

  /** Stops the controller and its Jobs for good. */
  async stop() {
    await this.pause();
    await this.node?.stop();
    const errors = this.node?.errors ?? [];
    if (errors.length > 0) throw new AggregateError(errors, `Some pods could not be run: ${errors.join('\n')}`);
  }

  async logs() {
    return this.output;
  }

  /** What /metrics would serve. */
  metrics() {
    return this.term.metrics.render(this.term.controller.snapshot());
  }

  private config() {
    const [home] = this.namespaces;
    const all = {
      watchNamespace: this.namespaces.join(),
      leaseNamespace: home,
      clusterVariables: `${home}/${VARIABLES}`,
      stableRepoUrl: FIXTURE_REPO,
      ...this.settings,
    };
    const texts = Object.entries(all).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    return { ...schema.parse(Object.fromEntries(texts)), proxy: {} };
  }
}

/** All that `Transport` asks of a kubeconfig. Loading the client library would take seconds in every test file. */
function kubeConfig() {
  const { server, agent } = adminConnection();
  return {
    getCurrentCluster: () => ({ server }),
    applyToHTTPSOptions: async (options: RequestOptions) =>
      void Object.assign(options, { agent, headers: { ...options.headers, 'Impersonate-User': DEPLOYED_ACCOUNT } }),
  } as unknown as KubeConfig;
}
