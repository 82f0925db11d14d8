/** One chart: why it is in its state, and its tabs. */
import type { ReactNode } from 'react';
import { Link, NavLink, Route, Routes } from 'react-router';
import type { ChartDetails } from '../../cli/ui/views.js';
import { nameIn, namespaceIn, pathOf, useAddress, useDetails } from '../data/charts.js';
import { isLoading, useFeed } from '../data/feed.js';
import { causeOf, standingOf } from '../data/standing.js';
import { Heading } from '../parts/heading.js';
import { Answer, Empty, Loading, Message, Notice } from '../parts/notices.js';
import { Actions } from './actions.js';
import { Drift } from './drift.js';
import { JobLog } from './log.js';
import { Revisions } from './revisions.js';
import { Summary } from './summary.js';
import { Versions } from './versions.js';

const TABS = {
  '': 'Summary',
  '/log': 'Log',
  '/revisions': 'Revisions',
  '/drift': 'Drift',
  '/versions': 'Newer versions',
};

export function ChartScreen(): ReactNode {
  const address = useAddress();
  return isLoading(useFeed()) ? <Loading /> : <Chart key={pathOf(address)} />;
}

function Chart(): ReactNode {
  const address = useAddress();
  const query = useDetails(address);
  const place = [useFeed().contexts.length > 1 && address.context, namespaceIn(address.key)]
    .filter(Boolean)
    .join(' · ');
  return (
    <>
      <Heading
        title={nameIn(address.key)}
        above={
          <>
            <Link to="/">Overview</Link> / {place}
          </>
        }
      >
        {query.data && !query.error && <Actions chart={query.data} />}
      </Heading>
      <Answer query={query}>
        {(chart) => (
          <>
            <State chart={chart} />
            <nav className="tabs" aria-label="Views of the chart">
              {Object.entries(TABS).map(([path, label]) => (
                <NavLink key={path} to={pathOf(chart, path)} end={!path}>
                  {label}
                </NavLink>
              ))}
            </nav>
            <Routes>
              <Route index element={<Summary chart={chart} />} />
              <Route path="log" element={<JobLog chart={chart} />} />
              <Route path="revisions/:revision?" element={<Revisions chart={chart} />} />
              <Route path="drift" element={<Drift chart={chart} />} />
              <Route path="versions" element={<Versions chart={chart} />} />
              <Route path="*" element={<Empty title="There is nothing at this address" />} />
            </Routes>
          </>
        )}
      </Answer>
    </>
  );
}

/** The controller's message says what is wrong, and what to do about it. */
function State({ chart }: { chart: ChartDetails }): ReactNode {
  const { tone, label } = standingOf(chart);
  const isFine = chart.phase === 'Ready';
  const message = causeOf(chart) ?? chart.message;
  const remedy = chart.remedy && message.includes(chart.remedy) ? chart.remedy : undefined;
  return (
    <Notice tone={tone} title={isFine ? label : chart.reason}>
      <Message text={remedy ? message.replace(remedy, '') : message} />
      {remedy && (
        <p>
          <b>What to do:</b> <Message text={remedy} />
        </p>
      )}
      {chart.plan && (
        <p>
          <Link className="button primary" to={pathOf(chart, '', 'approvals')}>
            Review the plan
          </Link>
        </p>
      )}
    </Notice>
  );
}
