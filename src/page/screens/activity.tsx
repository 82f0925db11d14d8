/** What has changed across the charts, and what has gone wrong. */
import { useDeferredValue, useState, type ReactNode } from 'react';
import type { ActivityEntry } from '../../cli/ui/views.js';
import { useLiveQuery } from '../data/charts.js';
import { isLoading, useFeed } from '../data/feed.js';
import { useParameter } from '../data/search.js';
import { Heading, SearchBox } from '../parts/heading.js';
import { Answer, Empty, Loading, Notice } from '../parts/notices.js';
import { Timeline } from '../parts/timeline.js';

const PERIODS = { '': 'All that is recorded', 12: 'The last 12 hours', 24: 'The last day', 168: 'The last week' };

export function Activity(): ReactNode {
  const feed = useFeed();
  const [[search, setSearch], [hours, setHours]] = [useParameter('search'), useParameter('hours')];
  const [openedAt] = useState(Date.now);
  const since = Number(hours) > 0 ? openedAt - 3_600_000 * Number(hours) : 0;
  const parameters = new URLSearchParams({ since: String(since), search: useDeferredValue(search) });
  const query = useLiveQuery<{ entries: ActivityEntry[]; total: number }>(`/activity?${parameters}`, feed.rows);

  return (
    <>
      <Heading title="Activity" above="What changed, why, and who approved it">
        <SearchBox label="Search charts and people" value={search} onChange={setSearch} />
        <select aria-label="Period" value={hours} onChange={({ target }) => setHours(target.value)}>
          {Object.entries(PERIODS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Heading>
      <Answer query={query}>
        {({ entries, total }) => (
          <>
            {entries.length === 0 && (isLoading(feed) ? <Loading /> : <Empty title="Nothing is recorded here" />)}
            <Timeline entries={entries} names={feed.contexts.length > 1 ? 'ChartAndContext' : 'Chart'} />
            {total > entries.length && (
              <Notice tone="info">
                These are the newest {entries.length} of {total}. Search to find older ones.
              </Notice>
            )}
          </>
        )}
      </Answer>
    </>
  );
}
