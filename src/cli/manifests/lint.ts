/** Checks a set of manifests without a cluster. */
import { dependenciesOf, placeOf, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { unmetDependency } from '../../reconcile/decide/intent/dependencies.js';
import { findingAt, findingOf, refusalFindings, type Finding } from './findings.js';
import { lintKustomize } from './kustomize/lint-kustomize.js';
import { lintChart, type LintContext } from './lint-chart.js';
import { chartOf, type Manifest, type Manifests } from './manifests.js';

type Charts = Map<string, { manifest: Manifest; chart: HelmChart }>;

export function lint(context: LintContext): Finding[] {
  const { manifests } = context;
  const admitted = manifests.all('HelmChart').filter(({ refusals }) => refusals.length === 0);
  const charts: Charts = new Map(admitted.map((manifest) => [manifest.key, { manifest, chart: chartOf(manifest) }]));
  const findings = [
    ...manifests.unreadable,
    ...manifests.ours.flatMap((manifest) => [
      ...(manifest.kind === 'HelmChart' ? lintChart(manifest, context) : lintOverlay(manifest, manifests)),
      ...repeats(manifest, manifests),
    ]),
    ...lintKustomize(manifests),
    ...sharedReleases(charts),
    ...cycles(charts),
    ...unknownDependencies(charts, manifests),
  ];
  return findings.sort((a, b) => (a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : a.file < b.file ? -1 : 1));
}

/** Checks a HelmChartConfig's schema. `lintChart` checks its values along with its HelmChart. */
function lintOverlay(manifest: Manifest, manifests: Manifests): Finding[] {
  const alone = manifests.get('HelmChart', manifest.key) ? [] : ['its HelmChart is not in the input'];
  return [...refusalFindings(manifest), ...alone.map((message) => findingAt(manifest, 'unchecked', ['spec'], message))];
}

function repeats(manifest: Manifest, manifests: Manifests): Finding[] {
  const last = manifests.get(manifest.kind, manifest.key);
  if (!last || last === manifest) return [];
  const message = `it is defined again at ${last.file}:${last.lineOf(['metadata', 'name'])}, which would replace this`;
  return [findingAt(manifest, 'warning', ['metadata', 'name'], message)];
}

/** Finds HelmCharts that name the same release. That is only a warning if either may be ignored. */
function sharedReleases(charts: Charts): Finding[] {
  const first = new Map<string, HelmChart>();
  const mayBeIgnored = ({ spec }: HelmChart): boolean => !!spec.ignore || !!spec.ignoreWhen;
  return [...charts.values()].flatMap(({ manifest, chart }) => {
    const release = keyOf(placeOf(chart));
    const other = first.get(release);
    if (!other || mayBeIgnored(other)) first.set(release, chart);
    if (!other) return [];
    const message = `HelmChart ${keyOf(other.metadata)} names the release ${release} too, and only one can have it`;
    const field = (['releaseName', 'targetNamespace'] as const).find((name) => chart.spec[name]);
    const level = [chart, other].some(mayBeIgnored) ? 'warning' : 'error';
    return findingAt(manifest, level, field ? ['spec', field] : ['metadata', 'name'], message);
  });
}

function cycles(charts: Charts): Finding[] {
  // Searching from every chart would take quadratic time, so charts that cannot reach a cycle are removed first.
  const waiting = new Map(
    [...charts].map(([key, { chart }]) => [key, new Set(dependenciesOf(chart).filter((each) => charts.has(each)))]),
  );
  const dependents = new Map([...charts.keys()].map((key) => [key, [] as string[]]));
  for (const [key, needs] of waiting) for (const need of needs) dependents.get(need)?.push(key);
  const free = new Set([...waiting].flatMap(([key, needs]) => (needs.size === 0 ? key : [])));
  for (const key of free) {
    for (const dependent of dependents.get(key) ?? [])
      if (waiting.get(dependent)?.delete(key) && waiting.get(dependent)?.size === 0) free.add(dependent);
  }

  const others = { get: (key: string) => charts.get(key)?.chart, dependentsOf: () => [] };
  return [...charts].flatMap(([key, { manifest, chart }]) => {
    const unmet = free.has(key) ? undefined : unmetDependency(chart, others);
    return unmet?.reason === 'DependencyCycle'
      ? findingOf(manifest, 'error', { path: ['spec', 'dependsOn'], message: unmet.message })
      : [];
  });
}

function unknownDependencies(charts: Charts, manifests: Manifests): Finding[] {
  return [...charts.values()].flatMap(({ manifest, chart }) =>
    dependenciesOf(chart).flatMap((key, index) =>
      manifests.get('HelmChart', key)
        ? []
        : findingAt(manifest, 'unchecked', ['spec', 'dependsOn', index], `HelmChart ${key} is not in the input`),
    ),
  );
}
