/** The plans that wait for a person. */
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { ChartRow } from '../../cli/ui/views.js';
import { PlanReview } from '../chart/plan.js';
import { pathOf, useAddress } from '../data/charts.js';
import { isLoading, useFeed } from '../data/feed.js';
import { Age, Badge } from '../parts/badges.js';
import { Heading } from '../parts/heading.js';
import { Empty, Loading } from '../parts/notices.js';

export function Approvals(): ReactNode {
  const feed = useFeed();
  const address = useAddress();
  const { name } = useParams();
  if (isLoading(feed)) return <Loading />;
  if (name) return <PlanReview key={pathOf(address)} address={address} />;

  const weight = ({ plan }: ChartRow): number => Number(!!plan?.risks) + Number(!!plan?.deletesData);
  const waiting = feed.rows
    .filter(({ plan }) => plan)
    .sort((a, b) => weight(b) - weight(a) || a.since.localeCompare(b.since));
  return (
    <>
      <Heading title="Approvals" above={waiting.length > 0 && `${waiting.length} waiting, the riskiest first`} />
      {waiting.length === 0 && (
        <Empty title="No plan is waiting">A change that needs your approval will show here.</Empty>
      )}
      <ul className="cards">
        {waiting.map((row) => (
          <Card key={pathOf(row)} row={row} namesContext={feed.contexts.length > 1} />
        ))}
      </ul>
    </>
  );
}

function Card({ row, namesContext }: { row: ChartRow; namesContext: boolean }): ReactNode {
  const { key, context, chartVersion, since, plan } = row;
  if (!plan) return null;
  return (
    <li className={`panel card ${plan.deletesData ? 'bad' : plan.risks ? 'warn' : 'info'}`}>
      <p className="controls">
        {plan.deletesData && <Badge tone="bad">Deletes data</Badge>}
        <Badge tone={plan.risks ? 'warn' : undefined}>
          {plan.risks === 1 ? '1 risk' : `${plan.risks || 'No'} risks`}
        </Badge>
        {namesContext && <Badge>{context}</Badge>}
      </p>
      <h2>
        <Link to={pathOf(row, '', 'approvals')}>{key}</Link>
      </h2>
      <p>
        <code>{[...new Set([chartVersion ?? 'install', plan.chartVersion])].join(' → ')}</code>
      </p>
      <p className="quiet">
        {plan.counts} · <Age time={since} />
      </p>
    </li>
  );
}
