/** How a chart stands, in the few kinds by which the page sorts, filters and colours. */
import type { ChartRow } from '../../cli/ui/views.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'info';

interface Standing {
  id: string;
  label: string;
  tone: Tone;
  holds: (row: ChartRow) => boolean;
  needsPerson?: boolean;
}

const READY: Standing = { id: 'ready', label: 'Ready', tone: 'good', holds: ({ phase }) => phase === 'Ready' };

/** Most urgent first. A chart may be in several, and is shown by the first. */
export const STANDINGS: Standing[] = [
  { id: 'failed', label: 'Failed', tone: 'bad', holds: ({ phase }) => phase === 'Failed', needsPerson: true },
  { id: 'approval', label: 'Awaiting approval', tone: 'warn', holds: ({ plan }) => !!plan, needsPerson: true },
  {
    id: 'unhealthy',
    label: 'Unhealthy',
    tone: 'bad',
    holds: ({ healthy }) => healthy?.status === 'False',
    needsPerson: true,
  },
  { id: 'drifted', label: 'Drifted', tone: 'warn', holds: ({ drift }) => drift !== undefined, needsPerson: true },
  { id: 'progressing', label: 'Progressing', tone: 'busy', holds: ({ phase }) => phase === 'Progressing' },
  { id: 'held', label: 'Held', tone: 'info', holds: ({ phase, plan, hold }) => !!hold || (phase === 'Held' && !plan) },
  READY,
];

export function standingOf(row: ChartRow): Standing {
  return STANDINGS.find(({ holds }) => holds(row)) ?? READY;
}

export function urgencyOf(row: ChartRow): number {
  return STANDINGS.indexOf(standingOf(row));
}

/** The one line that says why. A chart that is in order has none. */
export function causeOf(row: ChartRow): string | undefined {
  const { phase, message, plan, healthy, drift, hold } = row;
  if (plan) return `${plan.deletesData ? 'It deletes data. ' : ''}Version ${plan.chartVersion}: ${plan.counts}`;
  if (phase !== 'Ready') return message;
  return healthy?.status === 'False' ? healthy.message : (drift ?? (hold && `Held: ${hold}`));
}
