import type { ReactNode } from 'react';
import type { ChartDetails, VersionsView } from '../../cli/ui/views.js';
import { pathOf, useLiveQuery } from '../data/charts.js';
import { useParameter } from '../data/search.js';
import { Answer, Empty, Loading, Notice } from '../parts/notices.js';

const DISTANCES = { patch: 'Patch', minor: 'Minor', major: 'Major' };

/** What `outdated` finds, and on request what `--plan` does. */
export function Versions({ chart }: { chart: ChartDetails }): ReactNode {
  const [plans, setPlans] = useParameter('plan');
  const query = useLiveQuery<VersionsView>(`${pathOf(chart, '/versions')}&plan=${!!plans}`, chart.chartVersion);
  if (query.isPending) return <Loading text={plans ? 'Planning each version' : 'Asking the source'} />;
  return (
    <Answer query={query}>
      {(found) => {
        const { current, deprecated, error, remark, costs } = found;
        const newer = Object.entries(DISTANCES).flatMap(([distance, label]) => {
          const version = found[distance as keyof typeof DISTANCES];
          return version ? { label, version, cost: costs?.find((each) => each.version === version)?.cost } : [];
        });
        if (error)
          return (
            <Notice tone="bad" title="The source cannot be read">
              {error}
            </Notice>
          );
        return (
          <>
            {deprecated && <Notice tone="warn" title="This chart is deprecated" />}
            {newer.length === 0 && <Empty title={remark ?? `${current} is the newest version`} />}
            <ul className="cards">
              {newer.map(({ label, version, cost }) => (
                <li key={label} className="panel card info">
                  <p className="quiet">{label}</p>
                  <h2>
                    {current} → {version}
                  </h2>
                  {cost && <p>{cost.replace(/^./, (first) => first.toUpperCase())}</p>}
                </li>
              ))}
            </ul>
            {newer.length > 0 && !costs && <button onClick={() => setPlans('true')}>Plan what each would cost</button>}
          </>
        );
      }}
    </Answer>
  );
}
