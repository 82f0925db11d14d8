/** Changes and incidents, newest first, by day. */
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ActivityEntry } from '../../cli/ui/views.js';
import { pathOf } from '../data/charts.js';
import type { Tone } from '../data/standing.js';
import { Badge, ToneIcon } from './badges.js';
import { Message } from './notices.js';

const DAY = new Intl.DateTimeFormat(undefined, { weekday: 'long', day: 'numeric', month: 'long' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DONE: Record<string, string> = {
  Apply: 'Deployed',
  Plan: 'Planned',
  Rollback: 'Rolled back',
  Repair: 'Repaired',
  Uninstall: 'Uninstalled',
};

interface Props {
  entries: ActivityEntry[];
  /** What each entry is named by, if they are not all of one chart. */
  names?: 'Chart' | 'ChartAndContext';
}

export function Timeline({ entries, names }: Props): ReactNode {
  const days = new Map<string, ActivityEntry[]>();
  for (const entry of entries) {
    const day = DAY.format(new Date(entry.at));
    days.set(day, [...(days.get(day) ?? []), entry]);
  }
  return [...days].map(([day, ofDay]) => (
    <div key={day} className="timeline">
      <p className="day">{day}</p>
      <ol className="panel">
        {ofDay.map((entry, index) => (
          <li key={index}>
            <time dateTime={entry.at}>{TIME.format(new Date(entry.at))}</time>
            <ToneIcon tone={toneOf(entry)} />
            <div>
              <p>
                {names && (
                  <Link className="name" to={pathOf(entry)}>
                    {entry.key}
                  </Link>
                )}
                {names === 'ChartAndContext' && <Badge>{entry.context}</Badge>}
                {entry.kind === 'Change' ? <ChangeTitle entry={entry} /> : <span>{entry.title}</span>}
              </p>
              <p className="quiet">
                {entry.kind === 'Change' ? <ChangeFacts entry={entry} /> : <Message text={entry.message} />}
              </p>
            </div>
          </li>
        ))}
      </ol>
    </div>
  ));
}

type Change = ActivityEntry & { kind: 'Change' };

function ChangeTitle({ entry: { change, words } }: { entry: Change }): ReactNode {
  const { result } = change;
  const failure = result === 'Cancelled' ? `${words.action} ended early` : `${words.action} failed: ${result}`;
  return (
    <>
      <span>{result === 'Succeeded' ? DONE[words.action] : failure}</span>
      {words.versions && <code>{words.versions}</code>}
      {words.approval && <Badge tone="info">Approved: {words.approval}</Badge>}
    </>
  );
}

function ChangeFacts({ entry }: { entry: Change }): ReactNode {
  const { revision, add, change, remove } = entry.change;
  const { trigger, counts } = entry.words;
  return (
    <>
      {trigger && <span>Caused by {trigger}</span>}
      {counts && (
        <span>
          {add} added, {change} changed, {remove} removed
        </span>
      )}
      {revision && <Link to={pathOf(entry, `/revisions/${revision}`)}>Revision {revision}</Link>}
    </>
  );
}

function toneOf(entry: ActivityEntry): Tone {
  if (entry.kind === 'Incident') return entry.title === 'Drifted' ? 'warn' : 'bad';
  const { result, action } = entry.change;
  if (result === 'Cancelled' || (result === 'Succeeded' && action === 'Plan')) return 'info';
  return result === 'Succeeded' ? 'good' : 'bad';
}
