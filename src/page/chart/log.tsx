/** A Job's log, as it is written. */
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { ChartDetails } from '../../cli/ui/views.js';
import { readLines } from '../data/api.js';
import { pathOf } from '../data/charts.js';
import { useFeed } from '../data/feed.js';
import { useParameter } from '../data/search.js';
import { Badge, ToneIcon } from '../parts/badges.js';
import { Empty, Loading, Notice } from '../parts/notices.js';

const LINE_HEIGHT = 20;
/** Within this many pixels of the end, the view follows new lines. */
const NEAR_END = 40;
const STYLES: [RegExp, string][] = [
  [/^\[\w{8}\] (Working|Waiting|Soaking):/, 'progress'],
  [/^(Error|The Job failed)\b/, 'error'],
];

export function JobLog({ chart, isBrief }: { chart: ChartDetails; isBrief?: boolean }): ReactNode {
  const [chosen, choose] = useParameter('job');
  const { link } = useFeed();
  const earlier = chart.history.flatMap((each) => (each.kind === 'Change' ? each.change.jobName : []));
  const jobs = [...new Set([chart.job?.name ?? [], earlier].flat())];
  const job = chosen || jobs[0];
  if (!job) return <Empty title="This chart has had no Job" />;
  return (
    <div className="panel">
      <div className="toolbar">
        {isBrief ? (
          <span className="clip">Log of {job}</span>
        ) : (
          <select
            aria-label="Job"
            value={job}
            onChange={({ target }) => choose(target.value === jobs[0] ? '' : target.value)}
          >
            {[...new Set([...jobs, job])].map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        )}
        {chart.job?.name === job && chart.job.isRunning && (
          <Badge tone="busy">
            <ToneIcon tone="busy" size={14} /> Running
          </Badge>
        )}
      </div>
      <Lines key={`${job} ${link}`} path={pathOf(chart, `/logs/${encodeURIComponent(job)}`)} isBrief={isBrief} />
    </div>
  );
}

function Lines({ path, isBrief }: { path: string; isBrief?: boolean }): ReactNode {
  const { lines, error, isOver } = useLog(path);
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 20,
  });
  const [items, height] = [list.getVirtualItems(), list.getTotalSize()];
  useEffect(() => {
    if (follows.current) scroller.current?.scrollTo(0, height);
  }, [height]);

  if (error) return <Notice tone="warn">{error}</Notice>;
  if (lines.length === 0)
    return isOver ? <Empty title="The log is empty" /> : <Loading text="Waiting for the Job's pod" />;
  return (
    <div
      className={`log scroller${isBrief ? ' brief' : ''}`}
      ref={scroller}
      tabIndex={0}
      role="region"
      aria-label="The log"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
        (follows.current = scrollHeight - scrollTop - clientHeight < NEAR_END)
      }
    >
      <div style={{ height }}>
        <div style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
          {items.map(({ index }) => (
            <div
              key={index}
              data-index={index}
              ref={list.measureElement}
              className={`line ${STYLES.find(([pattern]) => pattern.test(lines[index] ?? ''))?.[1] ?? ''}`}
            >
              <span className="number" aria-hidden>
                {index + 1}
              </span>
              <span className="text">{lines[index]}</span>
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function useLog(path: string): { lines: string[]; error?: string; isOver?: boolean } {
  const [log, setLog] = useState<ReturnType<typeof useLog>>({ lines: [] });
  useEffect(() => {
    const reading = new AbortController();
    const read = async (): Promise<void> => {
      for await (const batch of readLines(path, reading.signal))
        setLog(({ lines }) => ({ lines: lines.concat(batch) }));
      setLog(({ lines }) => ({ lines, isOver: true }));
    };
    read().catch(({ message }: Error) => reading.signal.aborted || setLog({ lines: [], error: message }));
    return () => reading.abort();
  }, [path]);
  return log;
}
