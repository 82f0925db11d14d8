/** Arranges HelmCharts in trees by `dependsOn`. */
import { dependenciesOf, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { ChartsByKey } from '../charts/lookup.js';

interface Branch {
  key: string;
  /** The tree lines to the left of the name. */
  prefix: string;
  /** Why its dependencies are not drawn, if they are not. */
  cut?: 'cycle' | 'see above';
}

/** Puts each chart above its dependencies. Those are drawn only once, so that the output's size stays linear. */
export function branchesOf(charts: HelmChart[], known: ChartsByKey): Branch[] {
  const branches: Branch[] = [];
  const drawn = new Set<string>();
  const draw = (key: string, path: string[], prefix: string, stem: string): void => {
    const chart = known.get(key);
    const below = typeof chart === 'object' ? dependenciesOf(chart) : [];
    if (drawn.has(key) && below.length > 0) {
      branches.push({ key, prefix, cut: path.includes(key) ? 'cycle' : 'see above' });
      return;
    }
    drawn.add(key);
    branches.push({ key, prefix });
    below.forEach((next, index) => {
      const [fork, line] = index === below.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      draw(next, [...path, key], stem + fork, stem + line);
    });
  };

  const needed = new Set(charts.flatMap(dependenciesOf));
  const keys = charts.map(({ metadata }) => keyOf(metadata));
  // The second pass finds the cycles, which have no root.
  for (const key of [...keys.filter((each) => !needed.has(each)), ...keys]) if (!drawn.has(key)) draw(key, [], '', '');
  return branches;
}
