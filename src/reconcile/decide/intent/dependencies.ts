/** A HelmChart's place in the graph that `dependsOn` draws. */
import { dependenciesOf, isReady, type HelmChart } from '../../../api/chart.js';
import { keyOf } from '../../../api/key.js';
import { FINALIZER } from '../../../api/names.js';
import type { Reason } from '../../../api/status/state-reasons.js';

export interface Charts {
  get(key: string): HelmChart | undefined;
  dependentsOf(key: string): HelmChart[];
}

/** Why the chart may not install or upgrade yet, if it may not. */
export function unmetDependency(chart: HelmChart, charts: Charts): { reason: Reason; message: string } | undefined {
  const own = keyOf(chart.metadata);
  const cycle = pathTo(own, chart, charts);
  if (cycle)
    return { reason: 'DependencyCycle', message: `spec.dependsOn has a cycle: ${[own, ...cycle].join(' -> ')}` };

  const keys = dependenciesOf(chart);
  const missing = keys.filter((key) => !charts.get(key));
  if (missing.length > 0)
    return { reason: 'DependencyMissing', message: `spec.dependsOn: there is no HelmChart ${missing.join(', ')}` };

  const isUsable = (other?: HelmChart): boolean => !!other && isReady(other) && !other.metadata.deletionTimestamp;
  const waitingFor = keys.filter((key) => !isUsable(charts.get(key)));
  return waitingFor.length > 0
    ? { reason: 'DependencyNotReady', message: `Waiting for HelmChart ${waitingFor.join(', ')}` }
    : undefined;
}

/** The charts that have to go before this one's release may. In a cycle that is being deleted, none could go first. */
export function blockingDependents(chart: HelmChart, charts: Charts): string[] {
  // A cycle with a live member has an order still: that member needs all the others.
  const deleted = (key: string): HelmChart | undefined =>
    charts.get(key)?.metadata.deletionTimestamp ? charts.get(key) : undefined;
  const isInDyingCycle = ({ metadata }: HelmChart): boolean =>
    !!metadata.deletionTimestamp && !!pathTo(keyOf(metadata), chart, { get: deleted });
  const hasLetGo = ({ metadata }: HelmChart): boolean =>
    !!metadata.deletionTimestamp && !metadata.finalizers?.includes(FINALIZER);
  return charts
    .dependentsOf(keyOf(chart.metadata))
    .filter((other) => !hasLetGo(other) && !isInDyingCycle(other))
    .map(({ metadata }) => keyOf(metadata))
    .sort();
}

/** The shortest chain of dependencies from the chart to the target, without the chart itself. */
function pathTo(target: string, from: HelmChart, charts: Pick<Charts, 'get'>): string[] | undefined {
  // A Map visits the entries that are added while it is iterated, which makes this a breadth-first search.
  const paths = new Map(dependenciesOf(from).map((key) => [key, [key]]));
  for (const [key, path] of paths) {
    if (key === target) return path;
    const chart = charts.get(key);
    for (const next of chart ? dependenciesOf(chart) : []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return undefined;
}
