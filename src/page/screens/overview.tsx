/** Every chart, with what needs a person first. */
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import {
  useDeferredValue,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type CSSProperties,
  type ReactNode,
} from 'react';
import { Link } from 'react-router';
import type { ChartRow } from '../../cli/ui/views.js';
import { nameIn, namespaceIn, pathOf } from '../data/charts.js';
import { isLoading, useFeed } from '../data/feed.js';
import { useParameter } from '../data/search.js';
import { causeOf, standingOf, STANDINGS, urgencyOf } from '../data/standing.js';
import { Age, Health, StateBadge, ToneIcon } from '../parts/badges.js';
import { Heading, SearchBox } from '../parts/heading.js';
import { Empty, Loading } from '../parts/notices.js';

const ROW_HEIGHT = 61;

/** One chart, as each context has it. The `worst` of those stands for all. */
interface Line {
  key: string;
  rows: ChartRow[];
  worst: ChartRow;
  urgency: number;
}

export function Overview(): ReactNode {
  const feed = useFeed();
  const [[search, setSearch], [state, setState], [namespace, setNamespace]] = [
    useParameter('search'),
    useParameter('state'),
    useParameter('namespace'),
  ];
  const all = useMemo(() => linesOf(feed.rows), [feed.rows]);
  const typed = useDeferredValue(search);
  const found = all.filter((line) => (!namespace || namespaceIn(line.key) === namespace) && matches(line, typed));
  const inState = (id: string): Line[] => {
    const { holds } = STANDINGS.find((each) => each.id === id) ?? {};
    return holds ? found.filter(({ rows }) => rows.some(holds)) : found;
  };
  const namespaces = [...new Set([...all.map(({ key }) => namespaceIn(key)), namespace].filter(Boolean))].sort();
  const needing = all.filter(({ worst }) => standingOf(worst).needsPerson).length;
  const shown = inState(state);

  return (
    <>
      <Heading
        title="Overview"
        above={
          all.length > 0 &&
          `${all.length.toLocaleString()} in all, and ${needing === 1 ? '1 needs' : `${needing || 'none'} need${needing ? '' : 's'}`} a person`
        }
      >
        <SearchBox label="Search charts" value={search} onChange={setSearch} />
        <select aria-label="Namespace" value={namespace} onChange={({ target }) => setNamespace(target.value)}>
          <option value="">
            {feed.contexts.every((each) => each.namespace) ? 'Any namespace shown' : 'All namespaces'}
          </option>
          {namespaces.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </Heading>
      <div className="tiles" role="group" aria-label="Filter by state">
        {STANDINGS.map(({ id, label, tone }) => {
          const { length } = inState(id);
          return (
            <button
              key={id}
              className={`tile ${length > 0 ? tone : ''}`}
              aria-pressed={state === id}
              onClick={() => setState(state === id ? '' : id)}
            >
              <b>{length.toLocaleString()}</b> {label}
            </button>
          );
        })}
      </div>
      {shown.length > 0 ? (
        <Table lines={shown} contexts={feed.contexts.map(({ context }) => context)} />
      ) : (
        <NoCharts isFiltered={all.length > 0} />
      )}
    </>
  );
}

function NoCharts({ isFiltered }: { isFiltered: boolean }): ReactNode {
  const feed = useFeed();
  if (isFiltered) return <Empty title="No chart matches">Clear the search or a filter to see more.</Empty>;
  if (isLoading(feed)) return <Loading text="Listing the charts" />;
  const synced = feed.contexts.filter(({ isSynced }) => isSynced);
  const places = synced.map(({ context, namespace }) =>
    namespace ? `the namespace ${namespace} of ${context}` : context,
  );
  return (
    synced.length > 0 && (
      <Empty title="There are no HelmCharts yet">Apply one in {places.join(' or ')}, and it will show here.</Empty>
    )
  );
}

function Table({ lines, contexts }: { lines: Line[]; contexts: string[] }): ReactNode {
  const body = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  // A notice above the table can come and go with any rendering.
  useLayoutEffect(() => setTop((body.current?.getBoundingClientRect().top ?? 0) + scrollY), [lines]);
  const list = useWindowVirtualizer({
    count: lines.length,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    scrollMargin: top,
  });
  const items = list.getVirtualItems();
  const isSingle = contexts.length === 1;

  return (
    <div
      className={`panel charts ${isSingle ? 'single' : 'several'}`}
      role="table"
      aria-label="Charts"
      aria-rowcount={lines.length + 1}
      style={{ '--contexts': contexts.length } as CSSProperties}
    >
      <div role="row" className="head" aria-rowindex={1}>
        {['Chart', ...(isSingle ? ['State', 'Version', 'Health', 'Since'] : contexts)].map((title) => (
          <span key={title} role="columnheader" className="clip">
            {title}
          </span>
        ))}
      </div>
      <div
        role="rowgroup"
        ref={body}
        style={{ height: list.getTotalSize(), paddingTop: Math.max((items[0]?.start ?? 0) - top, 0) }}
      >
        {items.map(({ index }) => {
          const { key, rows, worst } = lines[index] as Line;
          return (
            <div key={key} role="row" aria-rowindex={index + 2} data-index={index} ref={list.measureElement}>
              <NameCell row={worst} />
              {isSingle ? (
                <Cells row={worst} />
              ) : (
                contexts.map((name) => <ContextCell key={name} name={name} rows={rows} />)
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function NameCell({ row }: { row: ChartRow }): ReactNode {
  const cause = causeOf(row);
  return (
    <div role="rowheader" className="who">
      <ToneIcon tone={standingOf(row).tone} size={20} />
      <div>
        <Link className="clip" to={pathOf(row, '', row.plan && 'approvals')}>
          <span className="quiet">{namespaceIn(row.key)}/</span>
          <b>{nameIn(row.key)}</b>
        </Link>
        <p className="clip quiet" title={cause}>
          {cause ?? (row.source && `Chart ${row.source}`)}
        </p>
      </div>
    </div>
  );
}

function Cells({ row }: { row: ChartRow }): ReactNode {
  return (
    <>
      <div role="cell">
        <StateBadge row={row} />
      </div>
      <div role="cell" className="clip">
        <code>{row.chartVersion ?? '–'}</code>
        {row.appVersion && <span className="quiet"> app {row.appVersion}</span>}
      </div>
      <div role="cell">
        <Health row={row} />
      </div>
      <div role="cell" className="quiet">
        <Age time={row.since} />
      </div>
    </>
  );
}

function ContextCell({ name, rows }: { name: string; rows: ChartRow[] }): ReactNode {
  const row = rows.find(({ context }) => context === name);
  const differs = rows.some(({ chartVersion }) => chartVersion !== row?.chartVersion);
  return (
    <div role="cell" className="context">
      <span className="label quiet clip">{name}</span>
      {row ? (
        <>
          <Link to={pathOf(row)} aria-label={`${row.key} in ${name}, version ${row.chartVersion ?? 'unknown'}`}>
            <code className={differs ? 'differs' : ''}>{row.chartVersion ?? '–'}</code>
          </Link>
          <StateBadge row={row} />
          {row.healthy?.status === 'True' && <Health row={row} />}
        </>
      ) : (
        <span className="quiet">Absent</span>
      )}
    </div>
  );
}

function linesOf(rows: ChartRow[]): Line[] {
  const lines = new Map<string, Line>();
  for (const row of rows) {
    const [other, urgency] = [lines.get(row.key), urgencyOf(row)];
    const worst = other && other.urgency <= urgency ? other : { worst: row, urgency };
    lines.set(row.key, { ...worst, key: row.key, rows: [...(other?.rows ?? []), row] });
  }
  return [...lines.values()].sort((a, b) => a.urgency - b.urgency || (a.key < b.key ? -1 : 1));
}

/** Every word has to be in the chart's name, source, versions, reason or labels, which are written as `team=web`. */
function matches({ rows }: Line, search: string): boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = ({ key, source, chartVersion, appVersion, reason, labels = {} }: ChartRow): string =>
    [key, source, chartVersion, appVersion, reason, ...Object.entries(labels).map((label) => label.join('='))]
      .join(' ')
      .toLowerCase();
  return words.length === 0 || rows.map(textOf).some((text) => words.every((word) => text.includes(word)));
}
