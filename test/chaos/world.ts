/** The run's namespace. It uses the controller's own client, since a kubectl for each request would take a core. */
import type { V1PersistentVolumeClaim, V1Pod } from '@kubernetes/client-node';
import { pino } from 'pino';
import { loadKubeConfig } from '../../src/kube/kubeconfig.js';
import { Resource } from '../../src/kube/resource.js';
import { Transport } from '../../src/kube/transport.js';
import { inform } from '../../src/runtime/informer.js';
import { Store, type Versioned } from '../../src/runtime/store.js';
import { FIXTURE_REPO } from '../support/environment.js';
import { CHART_LABEL, helmChart, type HelmChart } from '../support/helm-chart.js';
import { Namespace, unique } from '../support/namespace.js';
import { createRunnerAccount } from '../support/runner-account.js';

export type Pod = V1Pod & Versioned;

export const HOOK_LABEL = 'example.test/hook-of';
const MERGE = { 'Content-Type': 'application/merge-patch+json' };
const ignore = () => undefined;

export class World {
  readonly namespace = new Namespace(unique('chaos'));
  readonly charts = new Store<HelmChart & Versioned>(() => [], ignore);
  readonly pods = new Store<Pod>(
    ({ metadata }) => [metadata.labels?.[CHART_LABEL] ?? ''],
    // Deferred, because the store is inconsistent half way through a list.
    ({ metadata }) => queueMicrotask(() => this.noteOverlap(metadata.labels?.[CHART_LABEL])),
  );
  /** The first UID that each claim was seen with. */
  readonly firstClaims = new Map<string, string>();
  readonly overlaps = new Set<string>();
  /** Two pods of one Job, of which at most one ran. */
  readonly sparePods = new Set<string>();
  private readonly transport = new Transport(loadKubeConfig(), ignore);
  private readonly closing = new AbortController();

  constructor(readonly names: string[]) {}

  async create() {
    const { namespace } = this;
    await namespace.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name } });
    await createRunnerAccount(namespace);
    const claims = new Store<V1PersistentVolumeClaim & Versioned>(
      () => [],
      ({ metadata: { name, uid } }) => this.firstClaims.set(name, this.firstClaims.get(name) ?? uid),
    );
    await this.follow('v1', 'persistentvolumeclaims', claims);
    await this.follow('v1', 'pods', this.pods);
    await this.follow('helm.kubedex.com/v1', 'helmcharts', this.charts);

    // The claims are never bound, so there is no waiting for them.
    const spec = { chart: 'stateful', repo: FIXTURE_REPO, wait: false, timeout: 30, set: { edit: 0 } };
    await namespace.apply({ apiVersion: 'v1', kind: 'List', items: this.names.map((name) => helmChart(name, spec)) });
  }

  /** With the controllers gone, the releases go with the namespace. */
  async destroy() {
    this.closing.abort();
    await Promise.allSettled(this.names.map((name) => this.patchChart(name, { metadata: { finalizers: null } })));
    await this.namespace.kubectl('delete', 'namespace', this.namespace.name, '--wait=false', '--ignore-not-found');
  }

  patchChart(name: string, body: object) {
    const path = `/apis/helm.kubedex.com/v1/namespaces/${this.namespace.name}/helmcharts/${name}`;
    return this.transport.json({ method: 'PATCH', path, headers: MERGE, body });
  }

  finishHook(hook: Pod) {
    const body = { metadata: { uid: hook.metadata.uid }, status: { phase: 'Succeeded' } };
    return this.transport.json({ method: 'PATCH', path: `${this.pathOf(hook)}/status`, headers: MERGE, body });
  }

  deletePod(pod: Pod, gracePeriodSeconds?: number) {
    return this.transport.json({ method: 'DELETE', path: this.pathOf(pod), body: { gracePeriodSeconds } });
  }

  /** The chart's pods in which Helm is running, or has yet to. */
  helmPods(chart: string) {
    return this.pods
      .group(chart)
      .filter(
        ({ status }) =>
          !['Succeeded', 'Failed'].includes(status.phase) && !status.containerStatuses?.[0]?.state?.terminated,
      );
  }

  private noteOverlap(chart?: string) {
    const pods = chart ? this.helmPods(chart) : [];
    if (pods.length < 2) return;
    // Kubernetes itself may create a Job's pod twice when the API server dies, and deletes the spare one.
    const jobs = new Set(pods.map(({ metadata }) => metadata.labels['job-name']));
    const running = pods.filter(({ status }) => status.containerStatuses?.[0]?.state?.running);
    const names = pods.map(({ metadata }) => metadata.name).sort();
    (jobs.size > 1 || running.length > 1 ? this.overlaps : this.sparePods).add(names.join(' and '));
  }

  private pathOf({ metadata }: Pod) {
    return `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
  }

  private follow<T extends Versioned>(apiVersion: string, plural: string, store: Store<T>) {
    const { signal } = this.closing;
    const namespace = this.namespace.name;
    const source = new Resource<T>(this.transport, apiVersion, plural, { signal }).source(namespace);
    return inform({
      source,
      namespace,
      summarize: (object) => object,
      store,
      signal,
      report: ignore,
      log: pino({ level: 'silent' }),
    });
  }
}
