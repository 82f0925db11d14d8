/** One history's HelmCharts, and what a person who took its steps would know of them. */
import { helmChart } from '../../support/helm-chart.js';
import { attemptOf, recordOf } from '../../support/record.js';
import type { Approval } from './data-rule.js';
import { Dice } from './dice.js';
import { familyOf, rendered, type Family, type Values } from './family.js';
import { Guests } from './guests.js';
import { HISTORY_LABEL } from './parts.js';
import { policiesOf, type Policies } from './policies.js';
import { Repository } from './repository.js';
import { lostBetween, snapshotOf, type Snapshot } from './snapshot.js';
import { WATCHED_LABEL, type Json, type Stage } from './stage.js';
import { Versions } from './versions.js';

/** The part of the spec that steps edit. */
export interface Wish {
  version: string;
  values: Values;
}

/** The reasons of a Ready condition that is False while the controller still has work to do. */
const PASSING = ['JobBlocked', 'ControllerBlocked', 'DependencyNotReady', 'DependencyMissing'];

const DELETED_AT_THE_END = [
  'deployments',
  'statefulsets',
  'persistentvolumeclaims',
  'customresourcedefinitions',
  'configmaps',
  'secrets',
] as const;

/** What a patch makes of the note in the chart's ConfigMap. */
export const PATCHED = 'patched';

export const readyOf = (chart?: Json) => chart?.status?.conditions?.find(({ type }) => type === 'Ready');

export class World {
  /** The release's name, which is the HelmChart's too until that is renamed. */
  readonly name: string;
  chartName: string;
  readonly id: string;
  readonly dependency?: string;
  readonly dice: Dice;
  readonly family: Family;
  readonly policies: Policies;
  readonly repository: Repository;
  readonly versions: Versions;
  readonly guests: Guests;
  /** The last approval, until its plan is applied or the inputs change. */
  approval?: Approval;
  wish: Wish;
  /** The wish before the last edit. */
  formerWish?: Wish;
  dependencyValues: Values = { message: 'first', scratch: false, fault: 'none' };
  token?: string;
  /** The HelmChart and the cluster, as they were when the last step had come to rest. */
  chart?: Json;
  snapshot: Snapshot = { revisions: [], data: [], gone: [], objects: [] };
  /** The HelmChart at each time that it was Ready. */
  readonly backups: Json[] = [];
  /** By the UID of a revision that the controller deployed: the `source` that it was for. */
  readonly sources = new Map<string, string>();
  /** Helm was run by hand, and the controller has had no cause to look since. */
  hasUnseenChange = false;
  /** A check found a newer chart, which waits only because it would delete data. */
  isHeldAfterCheck = false;
  wasJustUpgraded = false;
  private count = 0;

  constructor(
    readonly stage: Stage,
    seed: number,
  ) {
    this.name = `seed${seed}`;
    this.chartName = this.name;
    this.id = `${this.name}-${stage.namespace.name}`;
    this.dice = new Dice(seed, 'steps');
    this.family = familyOf(new Dice(seed, 'family'), stage.subject.knowsPurge);
    this.policies = policiesOf(new Dice(seed, 'policies'), stage.subject.knowsPurge);
    this.guests = new Guests(this, new Dice(seed, 'guests'));
    this.repository = new Repository(this, 'app', this.family);
    this.versions = new Versions(this.repository, () => this.wish.version);
    stage.repositories.set(this.name, this.repository);
    if (this.policies.hasDependency) {
      this.dependency = `${this.name}-db`;
      const repository = new Repository(this, 'db', { '1.0.0': { claims: [], crds: {}, holders: [], fault: 'none' } });
      repository.published.add('1.0.0');
      stage.repositories.set(this.dependency, repository);
    }
  }

  get names() {
    return this.dependency ? [this.name, this.dependency] : [this.name];
  }

  /** All that a plan is made from, apart from the repository. */
  get inputs() {
    return JSON.stringify([this.wish, this.token]);
  }

  get reason(): string | undefined {
    return readyOf(this.chart)?.reason;
  }

  get isReady() {
    return readyOf(this.chart)?.status === 'True';
  }

  /** Ready, with nothing that the controller has yet to notice in the release. */
  get isSteady() {
    return this.isReady && this.versions.isSettled;
  }

  get looksForDrift() {
    return (this.policies.fields.driftPolicy ?? 'Ignore') !== 'Ignore';
  }

  get hasServer() {
    return !!this.family['1.0.0'].hasServer;
  }

  get jobCount() {
    return this.names.reduce((sum, name) => sum + (this.stage.jobs.get(name)?.size ?? 0), 0);
  }

  /** A word that no earlier step has used. */
  fresh(prefix: string) {
    return `${prefix}-${++this.count}`;
  }

  /** The values that Helm should get. */
  withToken(values: Values) {
    return this.token ? { ...values, token: this.token } : values;
  }

  /** Whether Helm would refuse the version, because it renders a part that the cluster got from crds/ or as a hook. */
  collides(version: string) {
    const parts = rendered(this.family[version], this.wish.values);
    return this.snapshot.objects.some(({ part, isAdoptable }) => !isAdoptable && parts.includes(part));
  }

  async writeSecret() {
    const exists = !!this.token;
    this.token = this.fresh('s3cr3t-t0ken');
    const name = `${this.name}-values`;
    const body = {
      metadata: { name, labels: this.labels },
      stringData: { 'values.yaml': `token: ${this.token}\n`, token: this.token },
    };
    await (exists ? this.stage.patch('secrets', name, body) : this.stage.create('secrets', body));
  }

  /** In a Secret, since every ConfigMap with the history's label counts as the release's. */
  writeBaseValues() {
    const metadata = { name: `${this.name}-base`, labels: this.labels };
    return this.stage.create('secrets', { metadata, stringData: { 'values.yaml': 'message: from below' } });
  }

  fieldsFor({ version, values }: Wish) {
    const git = { url: `http://${this.stage.host}/${this.name}`, ref: version };
    return { values, ...(this.policies.isInGit ? { git, repo: undefined } : { version }) };
  }

  createChart({ annotations = {}, isWatched = true } = {}) {
    const { isPatched, hasLayers } = this.policies;
    const patch = {
      target: { kind: 'ConfigMap', name: this.name },
      patch: `[{op: replace, path: /data/note, value: ${PATCHED}}]`,
    };
    const token = this.token
      ? [{ kind: 'Secret', name: `${this.name}-values`, key: 'token', targetPath: 'token' }]
      : [];
    const valuesFrom = [{ kind: 'Secret', name: `${this.name}-base`, base: true }, ...token];
    const spec = {
      ...this.fieldsFor(this.wish),
      ...(this.chartName !== this.name && { releaseName: this.name }),
      ...(isPatched && {
        postRenderers: [{ kustomize: { patches: [patch] } }],
        commonMetadata: { labels: { team: 'web' } },
      }),
      ...(hasLayers && { valuesFiles: ['layer.yaml'], valuesFrom, valuesSecrets: undefined }),
      ...this.policies.fields,
      ...(this.policies.usesHelm3 && { jobImage: this.stage.subject.helm3Image }),
      ...(this.dependency && { dependsOn: [{ name: this.dependency }] }),
    };
    return this.create(this.chartName, this.name, spec, annotations, isWatched);
  }

  createDependency() {
    return this.create(this.dependency, this.dependency, { version: '1.0.0', values: this.dependencyValues }, {}, true);
  }

  patchChart(body: object) {
    return this.stage.patch('helmcharts', this.chartName, body);
  }

  patchStatus(status: object) {
    return this.stage.patch('helmcharts', `${this.chartName}/status`, { status });
  }

  /** Waits until the controller has dealt with this write of a HelmChart, and with the Job that it must cause. */
  rest(written: Json, { afterJob = false, afterNotice = false } = {}) {
    const { name, resourceVersion } = written.metadata;
    const look = () => {
      const chart = this.stage.chart(name);
      // The local cluster's versions are etcd's, which rise.
      if (!chart || Number(chart.metadata.resourceVersion) < Number(resourceVersion) || !isAtRest(chart)) return false;
      if (afterNotice && isCheckOwed(chart)) return false;
      return (!afterJob || attemptOf(chart.status)?.jobName !== attemptOf(written.status)?.jobName) && chart;
    };
    return this.stage.until(look, () => `${name} to come to rest: ${JSON.stringify(this.stage.chart(name)?.status)}`);
  }

  /** For a write that may rightly cause nothing. The controller shows that it has looked by repairing status. */
  async restAfterLook() {
    return this.rest(await this.patchStatus({ observedGeneration: 0 }));
  }

  /** Waits too for the check that follows when the controller's watches notice work by hand. */
  async restAfterNotice() {
    return this.rest(await this.patchStatus({ observedGeneration: 0 }), { afterNotice: true });
  }

  observe() {
    return snapshotOf(this);
  }

  /** Returns the data that the work deleted. */
  async byHand(work: () => Promise<unknown>) {
    const before = await this.observe();
    await work();
    return lostBetween(before, await this.observe());
  }

  /** With no uninstall, which would cost a Job. */
  async destroy() {
    const { stage, names } = this;
    const selector = `${HISTORY_LABEL}=${this.id}`;
    for (const { metadata } of await stage.list('helmcharts', selector)) await stage.loseChart(metadata.name);
    await stage.deleteAll('secrets', `owner=helm,name in (${names})`);
    for (const { metadata } of await stage.list('namespaces', selector))
      await stage.delete('namespaces', metadata.name);
    for (const collection of DELETED_AT_THE_END) await stage.deleteAll(collection, selector);
    for (const name of names) stage.repositories.delete(name);
    await this.repository.destroy();
  }

  private get labels() {
    return { [HISTORY_LABEL]: this.id };
  }

  private create(name: string, release: string, fields: object, annotations: object, isWatched: boolean) {
    const { stage } = this;
    const spec = {
      chart: stage.repositories.get(release).chart,
      repo: `http://${stage.host}/${release}`,
      // Without a server, the claims have no class, and are never bound.
      wait: this.hasServer,
      ...(this.token && { valuesSecrets: [{ name: `${this.name}-values` }] }),
      ...fields,
    };
    const labels = { ...this.labels, ...(isWatched && { [WATCHED_LABEL]: 'true' }) };
    return stage.create('helmcharts', { ...helmChart(name, spec), metadata: { name, labels, annotations } });
  }
}

export const versionIn = (spec: Json['spec']): string => spec.git?.ref ?? spec.version;

/** Equal for two HelmCharts whose range must resolve to the same version. */
export function sourceOf({ spec, metadata }: Json) {
  return `${versionIn(spec)} ${metadata.annotations?.['helm.kubedex.com/run']}`;
}

function isAtRest(chart: Json) {
  const { status = {}, metadata } = chart;
  const ready = readyOf(chart);
  if (status.observedGeneration !== metadata.generation || !ready || status.nextRetryAt) return false;
  const attempt = attemptOf(status);
  if (attempt && !attempt.outcome) return false;
  // In the released formats, a plan follows the failure ApprovalRequired.
  return ready.status !== 'Unknown' && !PASSING.includes(ready.reason) && ready.reason !== 'ApprovalRequired';
}

const isCheckOwed = ({ status }: Json) =>
  recordOf(status).noticed && !status.conditions.some(({ reason }) => reason === 'Contested');
