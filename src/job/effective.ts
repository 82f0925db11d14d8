import type { HelmChart } from '../api/chart.js';
import type { Related } from './related.js';
import { InvalidInput, orInvalid } from './validation/invalid.js';
import { renderVersion } from './values/templates.js';

/**
 * The HelmChart with the settings that its HelmChartConfig replaces, and with its `version` rendered. One that cannot
 * be rendered stays a template, so that a rollback or an uninstall can go on.
 */
export function effectiveChart(chart: HelmChart, related: Related): HelmChart {
  const version = orInvalid(() => renderVersion(chart.spec, related));
  const isRendered = !(version instanceof InvalidInput) && version !== chart.spec.version;
  if (!related.config && !isRendered) return chart;
  const { failurePolicy, serverSide, forceConflicts } = { ...chart.spec, ...related.config };
  return {
    ...chart,
    spec: { ...chart.spec, failurePolicy, serverSide, forceConflicts, ...(isRendered && { version }) },
  };
}
