/** The HelmChart that would have made a release. */
import { API_VERSION, LABEL } from '../../api/names.js';
import type { Place } from '../../api/status.js';
import { toYaml } from './yaml.js';

export interface StoredRelease extends Place {
  version: number;
  chart: { metadata: { name: string; version: string } };
  /** The values that it was given. */
  config?: object | null;
  labels: Record<string, string>;
  driver: 'secret' | 'configmap';
}

export function helmChartFor({ name, namespace, chart, config, driver }: StoredRelease, repo: string): object {
  const { name: chartName, version } = chart.metadata;
  const source = repo.startsWith('oci://')
    ? { chart: `${repo.replace(/\/$/, '')}/${chartName}` }
    : { chart: chartName, repo };
  return {
    apiVersion: API_VERSION,
    kind: 'HelmChart',
    metadata: { name, namespace },
    spec: {
      ...source,
      version,
      ...(driver !== 'secret' && { driver }),
      // As text, since `kubectl apply` would drop a null, which is how values remove one of the chart's defaults.
      ...(hasValues(config) && { valuesContent: toYaml(config) }),
    },
  };
}

export function warningsFor({ config, labels, version }: StoredRelease, newest: number): string[] {
  const owner = labels[LABEL.chart] && `${labels[LABEL.chartNamespace]}/${labels[LABEL.chart]}`;
  return [
    hasValues(config) &&
      'the values may hold secrets: move those to a Secret (valuesFrom) before you apply or commit this',
    hasLargeInteger(config) &&
      'Helm prints a number such as 2000000 from a values file as 2e+06: if it was given with --set, move it to spec.set',
    newest > version && `this is revision ${version}, the deployed one; revision ${newest} is newer`,
    owner && `this release was deployed by HelmChart ${owner}`,
  ].filter((warning): warning is string => !!warning);
}

function hasValues(config: object | null | undefined): config is object {
  return Object.keys(config ?? {}).length > 0;
}

function hasLargeInteger(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasLargeInteger);
  return typeof value === 'number' && Number.isInteger(value) && Math.abs(value) >= 1e6;
}
