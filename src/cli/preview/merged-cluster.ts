/** A view of the cluster as it would be once the input is applied: each object in the input replaces the live one. */
import type { HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Config } from '../../config.js';
import { distinctReferences, usesVariables, type Related, type Variables } from '../../job/related.js';
import { LAST_APPLIED, nullsIn } from '../../job/values/dropped-nulls.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasCode } from '../../kube/transport.js';
import { variablesIn } from '../../reconcile/observe/cache.js';
import { readReference } from '../../reconcile/observe/secrets.js';
import type { Given } from '../../reconcile/decide/rehearsal.js';
import { findInstallations, watches, type Installation } from '../installation/controllers.js';
import { chartOf, NO_VARIABLES, type Manifest, type Manifests } from '../manifests/manifests.js';
import { settingsFrom } from '../installation/settings.js';
import { untrustedLogins } from './trust.js';

/** A HelmChart that is in the input, or a live one that refers to an object in the input. */
export interface AffectedChart {
  key: string;
  manifest?: Manifest;
  live?: HelmChart;
}

export class MergedCluster {
  readonly #manifests: Manifests;
  readonly #cluster: Cluster;
  /** Undefined if the user may not list Deployments. */
  readonly #installations: Installation[] | undefined;
  readonly #variablesKey: string | undefined;

  private constructor(manifests: Manifests, cluster: Cluster, installations?: Installation[], variablesKey?: string) {
    this.#manifests = manifests;
    this.#cluster = cluster;
    this.#installations = installations;
    this.#variablesKey = variablesKey;
  }

  static async of(manifests: Manifests, cluster: Cluster, variablesKey?: string): Promise<MergedCluster> {
    return new MergedCluster(manifests, cluster, await findInstallations(cluster).catch(unlessForbidden), variablesKey);
  }

  get knowsSettings(): boolean {
    return !!this.#installations?.length;
  }

  async affectedCharts(): Promise<AffectedChart[]> {
    const manifests = this.#manifests;
    const given = manifests.all('HelmChart');
    const others = ['HelmChartConfig', 'ConfigMap', 'Secret'].flatMap((kind) => manifests.all(kind));
    const list = (namespace: string): Promise<HelmChart[]> => this.#cluster.charts.list(namespace, {});
    const namespacesOf = (objects: Manifest[]): string[] => [...new Set(objects.map(({ namespace }) => namespace))];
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
      if (!manifests.get('HelmChart', key) && (await this.#isAffected(chart))) affected.push({ key, live: chart });
    return affected;
  }

  /** Gathers what a chart's Job needs. `withheld` names the login fields that were removed as untrusted. */
  async inputsOf({ key, manifest, live }: AffectedChart): Promise<Given & { withheld: string[] }> {
    const chart = applied(manifest && chartOf(manifest), live);
    const { namespace } = chart.metadata;
    const defaults = this.#settingsFor(namespace);
    const withheld = untrustedLogins(chart.spec, live?.spec, defaults.stableRepoUrl).filter(
      (field) => !this.#manifests.object(namespace, { kind: 'Secret', name: chart.spec[field]?.name ?? '' }),
    );
    const spec = { ...chart.spec, ...Object.fromEntries(withheld.map((field) => [field, undefined])) };

    const overlay = this.#manifests.config(key) ? undefined : await this.#cluster.configs.get(chart.metadata);
    const [config, configNulls] = [this.#manifests.config(key) ?? overlay?.spec, overlay && nullsIn(overlay.metadata)];
    const objects = await Promise.all(
      distinctReferences(spec, config).map(
        async (each) => this.#manifests.object(namespace, each) ?? readReference(each, namespace, this.#cluster),
      ),
    );
    const variables = usesVariables(spec) ? await this.#variables(defaults) : { values: {} };
    const related: Related = { config, configNulls, variables, objects: objects.filter((each) => each !== undefined) };
    return { chart: { ...chart, spec }, related, defaults, now: Date.now(), withheld };
  }

  async #isAffected({ metadata, spec }: HelmChart): Promise<boolean> {
    const manifests = this.#manifests;
    if (manifests.get('HelmChartConfig', keyOf(metadata))) return true;
    if (usesVariables(spec) && manifests.variables(this.#keyOfVariables(this.#settingsFor(metadata.namespace))))
      return true;
    const config = manifests.all('Secret').length > 0 ? (await this.#cluster.configs.get(metadata))?.spec : undefined;
    return distinctReferences(spec, config).some((each) => manifests.object(metadata.namespace, each));
  }

  #settingsFor(namespace: string): Config {
    const installation = this.#installations?.find((each) => watches(each, namespace));
    return installation ? settingsFrom(installation.env) : { ...settingsFrom(), privilegedNamespaces: ['*'] };
  }

  #keyOfVariables({ clusterVariables }: Config): string | undefined {
    return this.#variablesKey ?? (clusterVariables || undefined);
  }

  async #variables(settings: Config): Promise<Variables> {
    const key = this.#keyOfVariables(settings);
    const [namespace = '', name = ''] = key?.split('/') ?? [];
    const inInput = this.#manifests.variables(key);
    if (inInput || !key) return inInput ?? { problem: `${NO_VARIABLES}, and no --variables names the cluster's` };
    return variablesIn(key, await this.#cluster.configMaps.get({ namespace, name }));
  }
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
