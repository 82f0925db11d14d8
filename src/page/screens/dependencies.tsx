/** The graph of `dependsOn`, and what blocks what. */
import { useMemo, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { ChartRow } from '../../cli/ui/views.js';
import { nameIn, namespaceIn, pathOf } from '../data/charts.js';
import { isLoading, useFeed } from '../data/feed.js';
import { draw, groupsOf, NODE, type Edge } from '../data/graph.js';
import { useParameter } from '../data/search.js';
import { standingOf } from '../data/standing.js';
import { ToneIcon } from '../parts/badges.js';
import { Heading, SearchBox } from '../parts/heading.js';
import { Empty, Loading, Notice } from '../parts/notices.js';

/** The layout of more would take seconds, and nobody could read it. */
const MAX_EDGES = 250;

type Charts = Map<string, ChartRow>;

export function Dependencies(): ReactNode {
  const feed = useFeed();
  const [[search, setSearch], [chosen, setContext]] = [useParameter('search'), useParameter('context')];
  const context = chosen || feed.contexts[0]?.context;
  const charts: Charts = new Map(feed.rows.filter((row) => row.context === context).map((row) => [row.key, row]));
  const all = [...charts.values()].flatMap(({ key, dependsOn }) => dependsOn.map((needed): Edge => [needed, key]));
  const isSearched = (edge: Edge): boolean => edge.some((key) => key.includes(search.trim()));
  const weight = (edge: Edge): number => Number(blocks(edge, charts));
  const edges = all.filter(isSearched).sort((a, b) => weight(b) - weight(a) || String(a).localeCompare(String(b)));
  const groups = groupsOf(edges.slice(0, MAX_EDGES));

  return (
    <>
      <Heading title="Dependencies" above="An arrow leads from a chart to one that needs it">
        <SearchBox label="Search charts" value={search} onChange={setSearch} />
        {feed.contexts.length > 1 && (
          <select aria-label="Cluster" value={context} onChange={({ target }) => setContext(target.value)}>
            {feed.contexts.map((each) => (
              <option key={each.context}>{each.context}</option>
            ))}
          </select>
        )}
      </Heading>
      {edges.length > MAX_EDGES && (
        <Notice tone="info">
          This shows {MAX_EDGES} of {edges.length} dependencies, those that block first. Search to see others.
        </Notice>
      )}
      {edges.length === 0 &&
        (isLoading(feed) ? (
          <Loading />
        ) : (
          <Empty title={all.length > 0 ? 'No chart matches' : 'No chart depends on another'} />
        ))}
      {groups.map((group) => (
        <Group key={String(group[0])} edges={group} charts={charts} />
      ))}
    </>
  );
}

function Group({ edges, charts }: { edges: Edge[]; charts: Charts }): ReactNode {
  // By their text, so that a change of state alone moves nothing.
  const shape = JSON.stringify(edges.toSorted());
  const { width, height, nodes, edges: arrows } = useMemo(() => draw(JSON.parse(shape) as Edge[]), [shape]);
  const blocking = edges.filter((edge) => blocks(edge, charts));
  const blockers = [...new Set(blocking.map(([from]) => from))];

  return (
    <div className="panel">
      {blockers.length > 0 && (
        <ul className="blockers">
          {blockers.map((key) => (
            <li key={key}>
              <b>{key}</b> ({charts.get(key)?.reason ?? 'not found'}) blocks{' '}
              {blocking.flatMap(([from, to]) => (from === key ? to : [])).join(', ')}
            </li>
          ))}
        </ul>
      )}
      <div className="graph">
        <div style={{ width, height }}>
          <svg width={width} height={height} aria-hidden>
            <marker
              id="arrow"
              viewBox="0 0 10 10"
              refX="10"
              refY="5"
              markerWidth="9"
              markerHeight="9"
              markerUnits="userSpaceOnUse"
              orient="auto"
            >
              <path d="M0,0L10,5L0,10z" />
            </marker>
            {arrows.map(({ from, to, path }) => (
              <path
                key={`${from} ${to}`}
                d={path}
                className={blocks([from, to], charts) ? 'edge blocks' : 'edge'}
                markerEnd="url(#arrow)"
              />
            ))}
          </svg>
          {nodes.map(({ key, left, top }) => (
            <div key={key} className="place" style={{ left, top, ...NODE }}>
              <Node id={key} row={charts.get(key)} />
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function Node({ id, row }: { id: string; row: ChartRow | undefined }): ReactNode {
  const { tone = 'bad', label = 'Not found' } = row ? standingOf(row) : {};
  const content = (
    <>
      <ToneIcon tone={tone} />
      <span>
        <b className="clip">{nameIn(id)}</b>
        <span className="clip quiet">
          {namespaceIn(id)} · {row && row.phase !== 'Ready' ? row.reason : label}
        </span>
      </span>
    </>
  );
  if (!row) return <span className="node absent">{content}</span>;
  return (
    <Link
      className={`node ${tone}`}
      to={pathOf(row)}
      title={row.dependsOn.length > 0 ? `Needs ${row.dependsOn.join(', ')}` : undefined}
    >
      {content}
    </Link>
  );
}

function blocks([from, to]: Edge, charts: Charts): boolean {
  return charts.get(from)?.phase !== 'Ready' && !!charts.get(to)?.reason.startsWith('Dependency');
}
