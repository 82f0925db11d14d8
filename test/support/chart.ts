import { stringify } from 'yaml';
import { api, patch, unlessMissing } from './api.js';
import { CHART_LABEL, condition, helmChart, type HelmChart, type Spec, type Status } from './helm-chart.js';
import type { Namespace } from './namespace.js';
import { recordIn } from './revision.js';
import { eventually, KUBECTL_TIMEOUT } from './wait.js';

/** One HelmChart, as its user handles it. Every wait is about the spec that was applied last. */
export class Chart {
  private applied?: HelmChart;

  constructor(
    readonly namespace: Namespace,
    readonly name: string,
    public spec: Spec,
  ) {}

  /** Applies the manifest with these fields replaced. `undefined` removes a field. */
  async apply(changes: Spec = {}) {
    const spec = { ...this.spec, ...changes };
    this.applied = await this.namespace.apply(helmChart(this.name, spec));
    this.spec = spec;
  }

  async annotate(key: string, value: string) {
    await patch(`${this.path}?fieldManager=kubectl-annotate`, { metadata: { annotations: { [key]: value } } });
  }

  /** Returns once the finalizer has let go. */
  async delete() {
    const { uid } = (await api(this.path)).metadata;
    await api(this.path, { method: 'DELETE' });
    await this.explained(
      eventually(async () => {
        const live = await api(this.path).catch(unlessMissing);
        if (live?.metadata.uid === uid) throw new Error(`${this.name} is still there. `);
      }),
    );
  }

  /** Waits the way a pipeline does. `ready` is the cheaper way. */
  async kubectlWait(type: string) {
    const args = [`--for=condition=${type}`, `helmchart/${this.name}`, KUBECTL_TIMEOUT];
    await this.explained(this.namespace.kubectl('wait', ...args));
  }

  async until(description: string, holds: (status: Status) => boolean) {
    const { uid, generation } = this.applied.metadata;
    const { status } = await this.namespace.charts.find(
      ({ metadata, status }) =>
        metadata.uid === uid &&
        !!status &&
        condition(status, 'Ready')?.observedGeneration >= generation &&
        holds(status),
      () => `${this.name} to ${description} at generation ${generation}. ${this.describe()}`,
    );
    return status;
  }

  /** Waits for the Ready condition to give this reason, and adds that condition's message to the status. */
  async reaches(reason: string) {
    const status = await this.until(`reach ${reason}`, (status) => condition(status, 'Ready').reason === reason);
    return { ...status, message: condition(status, 'Ready').message };
  }

  ready() {
    return this.reaches('Deployed');
  }

  /**
   * Proves that the controller has seen all that came before, so that a test can assert that nothing ran. Metadata has
   * no observedGeneration, so this edits the timeout, which shapes no release.
   */
  async settled() {
    await this.apply({ timeout: 300 + this.applied.metadata.generation });
    return this.ready();
  }

  /** Every Job that this chart has had, deleted ones included, oldest first. */
  async jobs() {
    const { jobs } = this.namespace;
    // The two watches are not in step.
    const jobName = this.latest()?.status?.jobName;
    if (jobName) {
      await jobs.find(
        (job) => job.metadata.name === jobName,
        () => `the Job ${jobName}. ${this.describe()}`,
      );
    }
    return jobs.seen.filter((job) => job.metadata.labels?.[CHART_LABEL] === this.name);
  }

  /** The objects of this kind that carry the chart's label now. */
  labelled(kind: string) {
    return this.namespace.list(kind, `--selector=${CHART_LABEL}=${this.name}`);
  }

  /** Helm's own record of the release: the status of each revision, oldest first. */
  async revisions() {
    const secrets = await this.namespace.list('secrets', `--selector=owner=helm,name=${this.releaseName}`);
    if (secrets.length === 0) throw new Error('release: not found');
    const records = secrets.map(recordIn).sort((a, b) => a.version - b.version);
    return records.map(({ info }) => info.status);
  }

  /** The values that the `echo` or `gated` fixture was rendered with. */
  async values() {
    const { data } = await this.namespace.get('configmap', this.releaseName);
    return JSON.parse(data.values);
  }

  event(reason: string) {
    return this.namespace.events.find(
      (event) => event.involvedObject.uid === this.applied.metadata.uid && event.reason === reason,
      () => `a ${reason} event on ${this.name}. ${this.describe()}`,
    );
  }

  private get path() {
    return `/apis/helm.kubedex.com/v1/namespaces/${this.namespace.name}/helmcharts/${this.name}`;
  }

  private get releaseName() {
    return String(this.spec.releaseName ?? this.name);
  }

  private latest() {
    return this.namespace.charts.seen.find(({ metadata }) => metadata.uid === this.applied.metadata.uid);
  }

  private describe() {
    return `Its status is:\n${stringify(this.latest()?.status ?? null)}`;
  }

  private explained<T>(command: Promise<T>) {
    return command.catch((error) => Promise.reject(new Error(`${error.message}${this.describe()}`)));
  }
}
