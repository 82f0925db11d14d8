/** Small marks of state. None goes by colour alone. */
import { CircleCheck, CirclePause, CircleX, Heart, HeartCrack, LoaderCircle, TriangleAlert } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import type { ChartRow } from '../../cli/ui/views.js';
import { standingOf, type Tone } from '../data/standing.js';

const ICONS = { good: CircleCheck, bad: CircleX, warn: TriangleAlert, busy: LoaderCircle, info: CirclePause };
const UNITS = Object.entries({ d: 86_400, h: 3600, m: 60 });
const TICK_MS = 10_000;

export function ToneIcon({ tone, size = 18 }: { tone: Tone; size?: number }): ReactNode {
  const Icon = ICONS[tone];
  return <Icon aria-hidden size={size} className={`icon ${tone}${tone === 'busy' ? ' spin' : ''}`} />;
}

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone ?? ''}`}>{children}</span>;
}

/** The reason of a chart that is not Ready, and otherwise the worst that can be said of it. */
export function StateBadge({ row }: { row: ChartRow }): ReactNode {
  const { tone, label } = standingOf(row);
  return (
    <Badge tone={tone}>
      <ToneIcon tone={tone} size={14} />
      <span className="clip">{row.phase === 'Ready' ? label : row.reason}</span>
    </Badge>
  );
}

export function Health({ row: { healthy } }: { row: ChartRow }): ReactNode {
  if (!healthy || healthy.status === 'Unknown') return <span className="quiet">{healthy ? 'Unknown' : '–'}</span>;
  const [Icon, tone, word] = healthy.status === 'True' ? [Heart, 'good', 'Healthy'] : [HeartCrack, 'bad', 'Unhealthy'];
  return (
    <span className="health">
      <Icon aria-hidden size={15} className={`icon ${tone}`} /> {word}
    </span>
  );
}

export function Age({ time }: { time: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const seconds = (now - Date.parse(time)) / 1000;
  const [unit, size] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  const span = size && `${Math.floor(Math.abs(seconds) / size)}${unit}`;
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {!span ? 'now' : seconds < 0 ? `in ${span}` : `${span} ago`}
    </time>
  );
}
