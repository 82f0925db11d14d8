/** Builds a HelmChart from a release that Helm has stored. */
import { gunzipSync } from 'node:zlib';
import { isInteger, isSafeNumber, parse } from 'lossless-json';
import { API_VERSION, LABEL } from '../../api/names.js';
import type { Place } from '../../api/status/status.js';
import type { Path } from '../../job/validation/field.js';
import { spell } from '../../job/values/set.js';
import type { Cluster } from '../../kube/cluster.js';
import type { V1ConfigMap, V1Secret } from '../../kube/types.js';
import { toYaml } from '../output/yaml.js';

/** A template prints a number this large as 1e+06 if it comes from a values file. */
const LARGE = 1e6;

export interface StoredRelease extends Place {
  version: number;
  chart: { metadata: { name: string; version: string } };
  /** The values that the user gave. A whole number that a float cannot hold is a bigint. */
  config?: object | null;
  manifest?: string;
  labels: Record<string, string>;
  driver: 'secret' | 'configmap';
}

export async function readRelease(
  cluster: Cluster,
  { namespace, name }: Place,
): Promise<{ release: StoredRelease; newest: number }> {
  const selector = { labelSelector: `owner=helm,name=${name}` };
  const secrets = await cluster.secrets.list(namespace, selector);
  const driver = secrets.length > 0 ? 'secret' : 'configmap';
  const revisions = driver === 'secret' ? secrets : await cluster.configMaps.list(namespace, selector);
  const numberOf = ({ metadata }: V1Secret | V1ConfigMap): number => Number(metadata?.labels?.version);
  const [newest] = revisions.sort((a, b) => numberOf(b) - numberOf(a));
  if (!newest) throw new Error(`there is no Helm release "${name}" in namespace "${namespace}"`);
  const deployed = revisions.find(({ metadata }) => metadata?.labels?.status === 'deployed');
  if (!deployed)
    throw new Error(`release ${name} has no deployed revision: its last is ${newest.metadata?.labels?.status}`);

  // Helm encodes the record in base64, and a Secret does so again.
  const encoded = Buffer.from(deployed.data?.release ?? '', driver === 'secret' ? 'base64' : 'utf8').toString();
  const exactly = (text: string): unknown => (isInteger(text) && !isSafeNumber(text) ? BigInt(text) : Number(text));
  const record = parse(gunzipSync(Buffer.from(encoded, 'base64')).toString(), null, exactly) as StoredRelease;
  return { release: { ...record, driver, labels: deployed.metadata?.labels ?? {} }, newest: numberOf(newest) };
}

export function helmChartFor(release: StoredRelease, repo: string): object {
  const { name, namespace, chart, config, driver } = release;
  const { name: chartName, version } = chart.metadata;
  const source = repo.startsWith('oci://')
    ? { chart: `${repo.replace(/\/$/, '')}/${chartName}` }
    : { chart: chartName, repo };
  const integers = integersIn(release);
  const byPath = (type: string, write: (value: number | bigint) => unknown): object | undefined => {
    const entries = integers.filter(({ value }) => typeof value === type);
    return entries.length > 0
      ? Object.fromEntries(entries.map(({ path, value }) => [spell(path), write(value)]))
      : undefined;
  };
  const rest = without(config, new Set(integers.map(({ path }) => spell(path))));
  const values = {
    // The values are text because `kubectl apply` would drop a null, which removes one of the chart's defaults.
    valuesContent: hasValues(rest) ? toYaml(rest) : undefined,
    set: byPath('number', Number),
    setString: byPath('bigint', String),
  };
  const spec = { ...source, version, driver: driver === 'secret' ? undefined : driver, ...values };
  return {
    apiVersion: API_VERSION,
    kind: 'HelmChart',
    metadata: { name, namespace },
    spec: Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined)),
  };
}

export function warningsFor(release: StoredRelease, newest: number): string[] {
  const { config, labels, version } = release;
  const owner = labels[LABEL.chart] && `${labels[LABEL.chartNamespace]}/${labels[LABEL.chart]}`;
  const huge = integersIn(release).filter(({ value }) => typeof value === 'bigint');
  return [
    hasValues(config) &&
      'the values may hold secrets: move those to a Secret (valuesFrom) before you apply or commit this',
    huge.length > 0 &&
      `only a string keeps every digit of ${huge.map(({ path }) => spell(path)).join(', ')}, so toYaml would quote it`,
    newest > version && `this is revision ${version}, the deployed one; revision ${newest} is newer`,
    owner && `this release was deployed by HelmChart ${owner}`,
  ].filter((warning): warning is string => !!warning);
}

function hasValues(config: unknown): config is object {
  return Object.keys(config ?? {}).length > 0;
}

/**
 * Finds the large integers that probably came from `--set`, which Helm does not record. An integer that the manifest
 * shows as a float came from a values file, and is left out.
 */
function integersIn({ config, manifest = '' }: StoredRelease): { path: Path; value: number | bigint }[] {
  const asFloat = (value: number | bigint): string =>
    Number(value)
      .toExponential()
      .replace(/e\+(\d)$/, 'e+0$1');
  const below = (value: unknown, path: Path): ReturnType<typeof integersIn> => {
    if (typeof value === 'object' && value !== null)
      return Object.entries(value).flatMap(([key, inner]) =>
        key ? below(inner, [...path, Array.isArray(value) ? Number(key) : key]) : [],
      );
    const isLarge = typeof value === 'bigint' || (Number.isSafeInteger(value) && Math.abs(value as number) >= LARGE);
    return isLarge && !manifest.includes(asFloat(value as number)) ? [{ path, value: value as number | bigint }] : [];
  };
  return below(config, []);
}

/** Removes the map keys at `paths`. List items stay, so that the indexes do not shift. */
function without(value: unknown, paths: Set<string>, path: Path = []): unknown {
  if (Array.isArray(value)) return value.map((item, index) => without(item, paths, [...path, index]));
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([key]) => !paths.has(spell([...path, key])));
  return Object.fromEntries(kept.map(([key, inner]) => [key, without(inner, paths, [...path, key])]));
}
