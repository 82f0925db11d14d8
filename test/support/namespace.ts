import { randomBytes } from 'node:crypto';
import type { CoreV1Event, KubernetesObject, V1Job } from '@kubernetes/client-node';
import { Chart } from './chart.js';
import { kubectl, run } from './command.js';
import { FIXTURE_REPO } from './environment.js';
import type { HelmChart, Spec } from './helm-chart.js';
import { Watch } from './watch.js';

/** A name that no earlier run on this cluster has used, so that nobody waits for leftovers to go. */
export const unique = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;

export class Namespace {
  private readonly watches = new Map<string, Watch<KubernetesObject>>();

  constructor(readonly name: string) {}

  get charts() {
    return this.watch<HelmChart>('/apis/helm.kubedex.com/v1', 'helmcharts');
  }

  get jobs() {
    return this.watch<V1Job>('/apis/batch/v1', 'jobs');
  }

  get events() {
    return this.watch<CoreV1Event>('/api/v1', 'events');
  }

  kubectl(...args: string[]) {
    return kubectl([`--namespace=${this.name}`, ...args]);
  }

  helm(...args: string[]) {
    return run('helm', [`--namespace=${this.name}`, ...args]);
  }

  /** Applies an object or a manifest's text, and returns what the API server stored. */
  async apply(manifest: object | string) {
    const input = typeof manifest === 'string' ? manifest : JSON.stringify(manifest);
    return JSON.parse(await kubectl([`--namespace=${this.name}`, 'apply', '--filename=-', '--output=json'], { input }));
  }

  /** Shows the API server an object, and stores nothing. */
  tryToCreate(object: object) {
    const args = [`--namespace=${this.name}`, 'create', '--filename=-', '--dry-run=server'];
    return kubectl(args, { input: JSON.stringify(object) });
  }

  /** A merge patch, or a JSON Patch if it is a list. */
  patch(object: string, change: object, ...flags: string[]) {
    const type = Array.isArray(change) ? 'json' : 'merge';
    return this.kubectl('patch', object, `--type=${type}`, `--patch=${JSON.stringify(change)}`, ...flags);
  }

  async get(kind: string, name: string) {
    return JSON.parse(await this.kubectl('get', kind, name, '--output=json'));
  }

  async list(kind: string, ...flags: string[]) {
    return JSON.parse(await this.kubectl('get', kind, ...flags, '--output=json')).items;
  }

  /** Applies a HelmChart, of the `echo` fixture unless the spec says otherwise. */
  async applyChart(name: string, spec: Spec = {}) {
    // Started first, so that it sees even a Job that is soon deleted.
    void this.jobs;
    const chart = new Chart(this, name, { chart: 'echo', repo: FIXTURE_REPO, ...spec });
    await chart.apply();
    return chart;
  }

  /** Applies a HelmChart and waits until it is Ready. */
  async installChart(name: string, spec: Spec = {}) {
    const chart = await this.applyChart(name, spec);
    await chart.ready();
    return chart;
  }

  /** Applies a cluster-scoped object that Kubernetes will remove together with this namespace. */
  async applyOwned(object: KubernetesObject & Record<string, unknown>) {
    const { apiVersion, kind, metadata } = await this.get('namespace', this.name);
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    return this.apply({ ...object, metadata: { ...object.metadata, ownerReferences } });
  }

  stopWatching() {
    for (const watch of this.watches.values()) watch.stop();
  }

  private watch<T extends KubernetesObject>(api: string, resource: string) {
    if (!this.watches.has(resource))
      this.watches.set(resource, new Watch(`${api}/namespaces/${this.name}/${resource}`));
    return this.watches.get(resource) as Watch<T>;
  }
}
