/** The diffs of many objects, side by side. Only the rows in sight exist, so their number does not matter. */
import { useVirtualizer } from '@tanstack/react-virtual';
import { diffWordsWithSpace } from 'diff';
import { memo, useMemo, useRef, type ReactNode } from 'react';
import { rowsOf, type DiffRow, type Side } from '../data/diff-rows.js';
import { Badge } from './badges.js';

const TONES = { Add: 'good', Change: 'warn', Remove: 'bad' } as const;
const HEIGHTS = { Object: 40, Gap: 20, Lines: 20 };
/** Comparing the words of longer lines would hold up scrolling. */
const MAX_COMPARED = 1000;

export function Diff({ diffs }: { diffs: { object: string; text: string }[] }): ReactNode {
  const rows = useMemo(() => rowsOf(diffs), [diffs]);
  const objects = useMemo(() => rows.flatMap((row, index) => (row.kind === 'Object' ? { ...row, index } : [])), [rows]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => HEIGHTS[rows[index]?.kind ?? 'Lines'],
    overscan: 12,
  });
  const items = list.getVirtualItems();
  const current = objects.findLast(({ index }) => index <= (list.range?.startIndex ?? 0));

  return (
    <div className="panel">
      <div className="toolbar">
        <span className="quiet">
          {objects.length} {objects.length === 1 ? 'object' : 'objects'}
        </span>
        <select
          aria-label="Go to an object"
          value={current?.index}
          onChange={({ target }) => list.scrollToIndex(Number(target.value), { align: 'start' })}
        >
          {objects.map(({ object, action, index }) => (
            <option key={index} value={index}>
              {action}: {object}
            </option>
          ))}
        </select>
      </div>
      <div className="diff scroller" ref={scroller} tabIndex={0} role="region" aria-label="The diff of each object">
        <div style={{ height: list.getTotalSize() }}>
          <div style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
            {items.map(({ index }) => (
              <div key={index} data-index={index} ref={list.measureElement}>
                <Row row={rows[index] as DiffRow} />
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

const Row = memo(function Row({ row }: { row: DiffRow }): ReactNode {
  if (row.kind === 'Gap') return <div className="gap">⋯</div>;
  if (row.kind === 'Object')
    return (
      <div className="object">
        <Badge tone={TONES[row.action]}>{row.action}</Badge> {row.object}
      </div>
    );
  const { before, after } = row;
  const isPair = before?.isChanged && after && before.text.length + after.text.length < MAX_COMPARED;
  const words = isPair ? diffWordsWithSpace(before.text, after.text) : undefined;
  const marked = (Mark: 'del' | 'ins'): ReactNode =>
    words
      ?.filter(({ added, removed }) => !(Mark === 'del' ? added : removed))
      .map(({ value, added, removed }, index) => (added || removed ? <Mark key={index}>{value}</Mark> : value));
  return (
    <div className="lines">
      <Line side={before} kind="removed" words={marked('del')} />
      <Line side={after} kind="added" words={marked('ins')} />
    </div>
  );
});

function Line({ side, kind, words }: { side?: Side; kind: 'removed' | 'added'; words: ReactNode }): ReactNode {
  if (!side) return <div className="line blank" />;
  return (
    <div className={`line ${side.isChanged ? kind : `same-${kind}`}`}>
      <span className="number" aria-hidden>
        {side.number}
      </span>
      <span className="sign">{side.isChanged && (kind === 'added' ? '+' : '−')}</span>
      <span className="text">{words ?? side.text}</span>
    </div>
  );
}
