/** What all histories of a run share: a namespace, a controller, a web server and the watches. */
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { V1ObjectMeta } from '@kubernetes/client-node';
import { pino } from 'pino';
import { loadKubeConfig } from '../../../src/kube/kubeconfig.js';
import { Resource } from '../../../src/kube/resource.js';
import { Transport } from '../../../src/kube/transport.js';
import { inform, type Source } from '../../../src/runtime/informer.js';
import { Store, type Versioned } from '../../../src/runtime/store.js';
import { Namespace, unique } from '../../support/namespace.js';
import { attemptOf } from '../../support/record.js';
import { createRunnerAccount } from '../../support/runner-account.js';
import { listen } from '../../support/server.js';
import { startController, type RunningController, type Subject } from './controller.js';
import { DATA_LABEL, IDLE_CLASS } from './parts.js';
import type { Repository } from './repository.js';

/** The controller sees only the HelmCharts with this label, so a restore can write status before it looks. */
export const WATCHED_LABEL = 'example.test/watched';

const PATIENCE_MS = 180_000;
const MERGE = { 'Content-Type': 'application/merge-patch+json' };
const COLLECTIONS = {
  helmcharts: 'helm.kubedex.com/v1',
  configmaps: 'v1',
  secrets: 'v1',
  persistentvolumeclaims: 'v1',
  namespaces: 'v1',
  pods: 'v1',
  deployments: 'apps/v1',
  statefulsets: 'apps/v1',
  customresourcedefinitions: 'apiextensions.k8s.io/v1',
};

export type Collection = keyof typeof COLLECTIONS;
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- The objects are plain JSON of several kinds.
export type Json = Versioned & { metadata: V1ObjectMeta } & Record<string, any>;

/** The Job that the labels of a revision name. */
export const jobIn = (labels: Record<string, string>) => labels['helm.kubedex.com/job']?.split('.')[0];

const ignore = () => undefined;

export class Stage {
  readonly namespace = new Namespace(unique('histories'));
  /** By the name of the release that each serves. */
  readonly repositories = new Map<string, Repository>();
  /** Every claim that ever existed, by UID, so that one which comes and goes within a step is noticed too. */
  readonly claimsSeen = new Map<string, V1ObjectMeta>();
  /** By release and Job: when the controller decided on it. The local cluster's resource versions serve as a clock. */
  readonly jobs = new Map<string, Map<string, number>>();
  /** By the UID of a revision's Secret: when it became deployed. */
  readonly deployedAt = new Map<string, number>();
  host: string;
  private charts: Store<Json>;
  controller?: RunningController;
  /** The Jobs whose Helm has written a record. */
  private readonly writers = new Set<string>();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private readonly transport = new Transport(loadKubeConfig(), ignore);
  private readonly closing = new AbortController();

  constructor(
    readonly subject: Subject,
    private readonly interruption: AbortSignal,
  ) {}

  /** The controller's last words, if it has ended by itself. */
  get crash() {
    return this.controller?.crash();
  }

  async open() {
    const { namespace, subject } = this;
    await namespace.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name } });
    await createRunnerAccount(namespace);
    const idle = { provisioner: 'example.test/none', volumeBindingMode: 'WaitForFirstConsumer' };
    await namespace.apply({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: IDLE_CLASS },
      ...idle,
    });
    this.host = await listen(
      createServer((request, response) => {
        const [, name, ...path] = request.url.split('/');
        if (!this.repositories.get(name)?.answer(path.join('/'), request, response)) response.writeHead(404).end();
      }),
    );
    await this.watch();
    this.controller = await startController(subject, namespace.name, WATCHED_LABEL);
  }

  async close() {
    await this.controller?.stop();
    this.closing.abort();
    await this.delete('namespaces', this.namespace.name);
  }

  /** The HelmChart as the watch last showed it. */
  chart(name: string) {
    return this.charts.get(`${this.namespace.name}/${name}`);
  }

  hasBegun(jobName: string) {
    return this.writers.has(jobName);
  }

  /** Looks again after each event of a watch. */
  async until<T>(look: () => T, describe: () => string) {
    const deadline = Date.now() + PATIENCE_MS;
    // The ticks are for the deadline and an interruption, which no watch reports.
    const ticks = setInterval(() => this.changes.emit('change'), 1000);
    try {
      for (;;) {
        this.interruption.throwIfAborted();
        const found = look();
        if (found) return found;
        if (Date.now() > deadline) throw new Error(`Waited ${PATIENCE_MS / 1000} s for ${describe()}`);
        await once(this.changes, 'change');
      }
    } finally {
      clearInterval(ticks);
    }
  }

  create(collection: Collection, body: object) {
    return this.post(this.path(collection), body);
  }

  post(path: string, body: object) {
    return this.transport.json<Json>({ method: 'POST', path, body });
  }

  find(path: string) {
    return this.transport
      .json<Json>({ path })
      .catch((error) => (error.code === 404 ? undefined : Promise.reject(error)));
  }

  /** As `kubectl scale` does it. */
  scale(name: string, replicas: number) {
    const path = `${this.path('statefulsets')}/${name}/scale`;
    const query = { fieldManager: 'kubectl' };
    return this.transport.json({ method: 'PATCH', path, query, headers: MERGE, body: { spec: { replicas } } });
  }

  /** A merge patch. The name may end in `/status`. */
  patch(collection: Collection, name: string, body: object) {
    const path = `${this.path(collection)}/${name}`;
    return this.transport.json<Json>({ method: 'PATCH', path, headers: MERGE, body });
  }

  async list(collection: Collection, labelSelector: string) {
    const request = { path: this.path(collection), query: { labelSelector } };
    return (await this.transport.json<{ items: Json[] }>(request)).items;
  }

  async delete(collection: Collection, name: string) {
    await this.transport.json({ method: 'DELETE', path: `${this.path(collection)}/${name}` });
  }

  /** Creates or replaces an object, with the field managers that it had. */
  async putBack(collection: Collection, { metadata, ...content }: Json) {
    const { name, labels, annotations, managedFields } = metadata;
    await this.create(collection, { ...content, metadata: { name, labels, annotations } }).catch((error) => {
      if (error.code !== 409) throw error;
    });
    await this.patch(collection, name, { data: content.data, metadata: { labels } });
    await this.patch(collection, name, { metadata: { managedFields } });
  }

  async deleteAll(collection: Collection, labelSelector: string) {
    await this.transport.json({ method: 'DELETE', path: this.path(collection), query: { labelSelector } });
  }

  /** Takes a HelmChart away as a lost cluster would: the controller gets no chance to uninstall. */
  async loseChart(name: string) {
    await this.patch('helmcharts', name, { metadata: { finalizers: null, labels: { [WATCHED_LABEL]: null } } });
    await this.delete('helmcharts', name);
  }

  private async watch() {
    this.charts = await this.follow('helmcharts', undefined, ({ metadata, spec, status }) => {
      const release = spec.releaseName ?? metadata.name;
      const jobs = this.jobs.get(release) ?? new Map<string, number>();
      const { jobName } = attemptOf(status) ?? {};
      if (jobName && !jobs.has(jobName)) this.jobs.set(release, jobs.set(jobName, Number(metadata.resourceVersion)));
    });
    await this.follow('secrets', 'owner=helm', ({ metadata: { uid, labels, resourceVersion } }) => {
      this.writers.add(jobIn(labels));
      if (labels.status === 'deployed' && !this.deployedAt.has(uid)) this.deployedAt.set(uid, Number(resourceVersion));
    });
    await this.follow('persistentvolumeclaims', DATA_LABEL, ({ metadata }) =>
      this.claimsSeen.set(metadata.uid, metadata),
    );
  }

  /** With a selector, it follows only metadata. */
  private async follow(collection: Collection, labelSelector: string | undefined, hear: (object: Json) => void) {
    const { signal } = this.closing;
    const resource = new Resource<Json>(this.transport, COLLECTIONS[collection], collection, { signal });
    const namespace = this.namespaceOf(collection);
    const source = labelSelector ? resource.metadataSource(namespace, { labelSelector }) : resource.source(namespace);
    const store = new Store<Json>(
      () => [],
      (object) => {
        hear(object);
        this.changes.emit('change');
      },
    );
    const quiet = { report: ignore, log: pino({ level: 'silent' }) };
    await inform({ source: source as Source<Json>, namespace, summarize: (object) => object, store, signal, ...quiet });
    return store;
  }

  private namespaceOf(collection: Collection) {
    return ['customresourcedefinitions', 'namespaces'].includes(collection) ? '' : this.namespace.name;
  }

  private path(collection: Collection) {
    const [api, namespace] = [COLLECTIONS[collection], this.namespaceOf(collection)];
    return `${api === 'v1' ? '/api' : '/apis'}/${api}${namespace && `/namespaces/${namespace}`}/${collection}`;
  }
}
