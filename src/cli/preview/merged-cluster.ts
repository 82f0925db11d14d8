/** A view of the cluster as it would be once the input is applied: each object in the input replaces the live one. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Config } from '../../config.js';
import { distinctReferences, usesVariables, type Reference, type Related, type Variables } from '../../job/related.js';
import { LAST_APPLIED, nullsIn } from '../../job/values/dropped-nulls.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasCode } from '../../kube/transport.js';
import { variablesIn } from '../../reconcile/observe/cache.js';
import { readReference } from '../../reconcile/observe/secrets.js';
import type { Given } from '../../reconcile/decide/rehearsal.js';
import { findInstallations, watches, type Installation } from '../installation/controllers.js';
import { chartOf, NO_VARIABLES, type Manifest, type Manifests } from '../manifests/manifests.js';
import { settingsFrom } from '../installation/settings.js';
import type { Surroundings } from '../outdated/sources.js';
import { untrustedLogins } from './trust.js';

/** The kinds that a HelmChart takes its inputs from. */
const INPUT_KINDS = ['HelmChartConfig', 'ConfigMap', 'Secret'];

/** A HelmChart that is in the input, or a live one that refers to an object in the input. */
export interface AffectedChart {
  key: string;
  manifest?: Manifest;
  live?: HelmChart;
}

interface MergeOptions {
  base?: Manifests;
  variablesKey?: string;
}

export class MergedCluster {
  readonly manifests: Manifests;
  readonly #cluster: Cluster;
  /** Undefined if the user may not list Deployments. */
  readonly #installations: Installation[] | undefined;
  readonly #variablesKey: string | undefined;
  /** The objects that the base has and the input lacks, by kind and key. */
  readonly #removed: Map<string, Manifest>;
  /** The answers of the cluster, by what was asked. Many charts share a namespace, a login or the variables. */
  readonly #answers = new Map<string, Promise<unknown>>();

  private constructor(manifests: Manifests, cluster: Cluster, options: MergeOptions, installations?: Installation[]) {
    this.manifests = manifests;
    this.#cluster = cluster;
    this.#installations = installations;
    this.#variablesKey = options.variablesKey;
    // What the input seems to lack may be in a file of it that cannot be read.
    const base = manifests.unreadable.length === 0 ? options.base : undefined;
    const before = ['HelmChart', ...INPUT_KINDS].flatMap((kind) => base?.all(kind) ?? []);
    const removed = before.filter(({ kind, key }) => !manifests.get(kind, key));
    this.#removed = new Map(removed.map((each) => [`${each.kind} ${each.key}`, each]));
  }

  static async of(manifests: Manifests, cluster: Cluster, options: MergeOptions): Promise<MergedCluster> {
    return new MergedCluster(manifests, cluster, options, await findInstallations(cluster).catch(unlessForbidden));
  }

  /** For reading the sources of the live HelmCharts. */
  get surroundings(): Surroundings {
    return {
      defaults: { ...settingsFrom(this.#installations?.[0]?.env), privilegedNamespaces: ['*'] },
      variables: (chart) => this.#variablesOf(chart),
      read: (namespace, reference) => this.#read(namespace, reference),
    };
  }

  get knowsSettings(): boolean {
    return !!this.#installations?.length;
  }

  async affectedCharts(): Promise<AffectedChart[]> {
    const { manifests } = this;
    const given = manifests.all('HelmChart');
    const others = [...INPUT_KINDS.flatMap((kind) => manifests.all(kind)), ...this.#removed.values()];
    const list = (namespace: string): Promise<HelmChart[]> => this.#list(namespace);
    const wider = manifests.variables(this.#variablesKey) ? [''] : namespacesOf(others);
    const lists = [...namespacesOf(given).map(list), ...wider.map((each) => list(each).catch(unlessForbidden))];
    const live = new Map(
      (await Promise.all(lists)).flatMap((each) => each ?? []).map((chart) => [keyOf(chart.metadata), chart]),
    );

    const affected: AffectedChart[] = given.map((manifest) => ({
      key: manifest.key,
      manifest,
      live: live.get(manifest.key),
    }));
    for (const [key, chart] of live)
      if (!this.#isChanged('HelmChart', key) && (await this.#isAffected(chart))) affected.push({ key, live: chart });
    return affected;
  }

  /** The live HelmCharts that the change deletes. */
  async removedCharts(): Promise<HelmChart[]> {
    const removed = [...this.#removed.values()].filter(({ kind }) => kind === 'HelmChart');
    const live = await Promise.all(namespacesOf(removed).map((namespace) => this.#list(namespace)));
    return live.flat().filter(({ metadata }) => this.#removed.has(`HelmChart ${keyOf(metadata)}`));
  }

  /** The keys of the live HelmCharts in the namespaces of the input's. */
  async neighbours(): Promise<string[]> {
    const lists = namespacesOf(this.manifests.all('HelmChart')).map((namespace) => this.#list(namespace));
    return (await Promise.all(lists)).flat().map(({ metadata }) => keyOf(metadata));
  }

  /** An uninstall reads no values, but the overlay tells whether some were secret. */
  async inputsOfRemoved(chart: HelmChart): Promise<Given> {
    const config = (await this.#cluster.configs.get(chart.metadata))?.spec;
    const related = { config, variables: { values: {} }, objects: [] };
    return { chart, related, defaults: this.#settingsFor(chart.metadata.namespace), now: Date.now() };
  }

  /** Gathers what a chart's Job needs. `withheld` names the login fields that were removed as untrusted. */
  async inputsOf(
    { key, manifest, live }: AffectedChart,
    predecessor?: HelmChart,
  ): Promise<Given & { withheld: string[] }> {
    const chart = applied(manifest && chartOf(manifest), live);
    const { namespace } = chart.metadata;
    const defaults = this.#settingsFor(namespace);
    const withheld = untrustedLogins(chart.spec, (live ?? predecessor)?.spec, defaults.stableRepoUrl).filter(
      (field) => !this.manifests.object(namespace, { kind: 'Secret', name: chart.spec[field]?.name ?? '' }),
    );
    const spec = { ...chart.spec, ...Object.fromEntries(withheld.map((field) => [field, undefined])) };

    const overlay = this.#isChanged('HelmChartConfig', key)
      ? undefined
      : await this.#cluster.configs.get(chart.metadata);
    const [config, configNulls] = [this.manifests.config(key) ?? overlay?.spec, overlay && nullsIn(overlay.metadata)];
    const objects = await Promise.all(distinctReferences(spec, config).map((each) => this.#read(namespace, each)));
    const variables = await this.#variablesOf(chart);
    const related: Related = { config, configNulls, variables, objects: objects.filter((each) => each !== undefined) };
    return { chart: { ...chart, spec }, related, defaults, now: Date.now(), withheld };
  }

  async #isAffected({ metadata, spec }: HelmChart): Promise<boolean> {
    const { manifests } = this;
    const { namespace } = metadata;
    if (this.#isChanged('HelmChartConfig', keyOf(metadata))) return true;
    if (usesVariables(spec) && manifests.variables(this.#keyOfVariables(this.#settingsFor(namespace)))) return true;
    const hasSecrets = manifests.all('Secret').length + this.#removed.size > 0;
    const config = hasSecrets ? (await this.#cluster.configs.get(metadata))?.spec : undefined;
    return distinctReferences(spec, config).some(
      (each) => manifests.object(namespace, each) ?? this.#isRemoved(namespace, each),
    );
  }

  /** Whether the change applies or deletes the object, so that the live one does not count. */
  #isChanged(kind: string, key: string): boolean {
    return !!this.manifests.get(kind, key) || this.#removed.has(`${kind} ${key}`);
  }

  #isRemoved(namespace: string, { kind, name }: Reference): boolean {
    return this.#removed.has(`${kind} ${keyOf({ namespace, name })}`);
  }

  async #read(namespace: string, reference: Reference): Promise<Related['objects'][number] | undefined> {
    if (this.#isRemoved(namespace, reference)) return undefined;
    const read = (): ReturnType<typeof readReference> => readReference(reference, namespace, this.#cluster);
    return (
      this.manifests.object(namespace, reference) ??
      this.#once(`${reference.kind} ${namespace}/${reference.name}`, read)
    );
  }

  #list(namespace: string): Promise<HelmChart[]> {
    return this.#once(`HelmCharts in ${namespace}`, () => this.#cluster.charts.list(namespace, {}));
  }

  #once<T>(question: string, ask: () => Promise<T>): Promise<T> {
    if (!this.#answers.has(question)) this.#answers.set(question, ask());
    return this.#answers.get(question) as Promise<T>;
  }

  #settingsFor(namespace: string): Config {
    const installation = this.#installations?.find((each) => watches(each, namespace));
    return installation ? settingsFrom(installation.env) : { ...settingsFrom(), privilegedNamespaces: ['*'] };
  }

  #keyOfVariables({ clusterVariables }: Config): string | undefined {
    return this.#variablesKey ?? (clusterVariables || undefined);
  }

  async #variablesOf({ metadata, spec }: HelmChart): Promise<Variables> {
    if (!usesVariables(spec)) return { values: {} };
    const key = this.#keyOfVariables(this.#settingsFor(metadata.namespace));
    const [namespace = '', name = ''] = key?.split('/') ?? [];
    const inInput = this.manifests.variables(key);
    if (inInput || !key) return inInput ?? { problem: `${NO_VARIABLES}, and no --variables names the cluster's` };
    return variablesIn(
      key,
      await this.#once(`variables ${key}`, () => this.#cluster.configMaps.get({ namespace, name })),
    );
  }
}

function namespacesOf(objects: Manifest[]): string[] {
  return [...new Set(objects.map(({ namespace }) => namespace))];
}

function applied(given: HelmChart | undefined, live: HelmChart | undefined): HelmChart {
  if (!given || !live) return (given ?? live) as HelmChart;
  const { generation, annotations } = live.metadata;
  const changed = {
    generation: generation + 1,
    annotations: { ...annotations, ...given.metadata.annotations, [LAST_APPLIED]: '' },
  };
  return { metadata: { ...live.metadata, ...changed }, spec: given.spec, status: live.status };
}

function unlessForbidden(error: unknown): undefined {
  if (hasCode(error, 403)) return undefined;
  throw error;
}
