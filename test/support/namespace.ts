import { randomBytes } from 'node:crypto';
import type { CoreV1Event, KubernetesObject, V1Job } from '@kubernetes/client-node';
import { api, patch, unlessMissing } from './api.js';
import { applyDirectly } from './apply.js';
import { Chart } from './chart.js';
import { kubectl, run } from './command.js';
import { FIXTURE_REPO } from './environment.js';
import type { HelmChart, Spec } from './helm-chart.js';
import { kindNamed, pathOf } from './kinds.js';
import { Watch } from './watch.js';

/** A name that no earlier run on this cluster has used, so that nobody waits for leftovers to go. */
export const unique = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;

/** An object as kubectl prints it. */
function withoutManagers(object) {
  delete object.metadata.managedFields;
  return object;
}

/** The common kinds are read and written directly, and the rest through kubectl. */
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
    const stored = typeof manifest !== 'string' && (await applyDirectly(this.name, input));
    if (stored) return withoutManagers(stored);
    return JSON.parse(await kubectl([`--namespace=${this.name}`, 'apply', '--filename=-', '--output=json'], { input }));
  }

  /** Shows the API server an object, and stores nothing. */
  tryToCreate(object: object) {
    const args = [`--namespace=${this.name}`, 'create', '--filename=-', '--dry-run=server'];
    return kubectl(args, { input: JSON.stringify(object) });
  }

  /** A merge patch, or a JSON Patch if it is a list. */
  async patch(object: string, change: object, ...flags: string[]) {
    const [kindName, name] = object.split('/');
    const kind = kindNamed(kindName);
    if (kind && flags.every((flag) => flag === '--subresource=status')) {
      const path = pathOf(kind, this.name, name) + (flags.length > 0 ? '/status' : '');
      await patch(`${path}?fieldManager=kubectl-patch`, change);
    } else {
      const type = Array.isArray(change) ? 'json' : 'merge';
      await this.kubectl('patch', object, `--type=${type}`, `--patch=${JSON.stringify(change)}`, ...flags);
    }
  }

  async get(kindName: string, name: string) {
    const kind = kindNamed(kindName);
    if (kind) return withoutManagers(await api(pathOf(kind, this.name, name)));
    return JSON.parse(await this.kubectl('get', kindName, name, '--output=json'));
  }

  /** `kindNames` may list several, with commas. */
  async list(kindNames: string, ...flags: string[]) {
    const kinds = kindNames.split(',').map(kindNamed);
    const labelSelector = flags.length === 0 ? '' : /^--selector=(.*)/.exec(flags[0])?.[1];
    if (kinds.includes(undefined) || flags.length > 1 || labelSelector === undefined)
      return JSON.parse(await this.kubectl('get', kindNames, ...flags, '--output=json')).items;
    const lists = kinds.map(async (each) => {
      const { items } = await api(`${pathOf(each, this.name)}?${new URLSearchParams({ labelSelector })}`);
      return items.map((item) => withoutManagers({ apiVersion: each.apiVersion, kind: each.kind, ...item }));
    });
    return (await Promise.all(lists)).flat();
  }

  /** What Helm's container printed in one of the controller's Jobs. */
  jobLog(jobName: string) {
    return this.kubectl('logs', `job/${jobName}`, '--container=helm');
  }

  /** The logs of all the pods that match a label selector. */
  podLogs(selector: string) {
    return this.kubectl('logs', `--selector=${selector}`, '--tail=-1');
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

  /** Deletes the namespace. The releases go with it, which is far cheaper than a Job for each. */
  async discard() {
    this.stopWatching();
    // Deleted first, since no controller can put a finalizer back on an object that is being deleted.
    await api(`/api/v1/namespaces/${this.name}`, { method: 'DELETE' }).catch(unlessMissing);
    await api(pathOf(kindNamed('helmchart'), this.name), { method: 'DELETE' });
    for (const { metadata } of await this.list('helmcharts')) {
      // A controller that is still running may have let go first.
      await this.patch(`helmchart/${metadata.name}`, { metadata: { finalizers: null } }).catch(unlessMissing);
    }
  }

  private watch<T extends KubernetesObject>(api: string, resource: string) {
    if (!this.watches.has(resource))
      this.watches.set(resource, new Watch(`${api}/namespaces/${this.name}/${resource}`));
    return this.watches.get(resource) as Watch<T>;
  }
}
