/** Changes that someone else has made, and how soon a check may follow them. */
import { holdOn, looksForDrift } from '../../api/chart.js';
import type { Attempt, Noticed, StatusRecord } from '../../api/status.js';
import type { Observed } from './observed.js';

/** An edit that comes this soon after the check for the last one continues a series. */
const COMEBACK_MS = 300_000;
/** After so many checks or repairs in a series, the other side is taken for a controller. */
const FREE_ROUNDS = 3;

/** The first change that came after the latest Job began. One that a Job has been started for stands until that ends. */
export function noticedBy({ chart, live }: Observed, record: StatusRecord): Noticed | undefined {
  const { attempt, noticed: known } = record;
  if (!attempt || !looksForDrift(chart.spec) || chart.spec.ignore) return undefined;
  const isOpen = (each?: Noticed): each is Noticed => !!each && each.at > attempt.startedAt;
  const seen = live?.noticed;
  // What happens to the record explains what happens to the workloads.
  if (isOpen(seen) && (!isOpen(known) || (seen.isRelease && seen.at >= known.at))) return seen;
  const isBeingChecked = attempt.action === 'Check' && !attempt.outcome;
  return isOpen(known) || isBeingChecked ? known : undefined;
}

/** Where the next check would stand in a series, if it is for an edit. */
export function nextInSeries({ attempt, noticed, check }: StatusRecord): Pick<Attempt, 'round' | 'undone'> {
  if (!noticed) return {};
  const { round = 0, undone = 0, outcome } = attempt ?? {};
  const isComeback = !noticed.isRelease && Date.parse(noticed.at) < Date.parse(outcome?.at ?? '') + COMEBACK_MS;
  return isComeback ? { round: round + 1, undone: check?.drift?.corrected ? undone + 1 : undefined } : { round: 1 };
}

/** Whether someone has undone several repairs in a row. More of them would only keep both sides busy. */
export function isContested(record: StatusRecord): boolean {
  return (nextInSeries(record).undone ?? 0) >= FREE_ROUNDS;
}

/** When a check may run for what was noticed, or for what a hold has left unrepaired. */
export function editDueAt({ chart, defaults }: Pick<Observed, 'chart' | 'defaults'>, record: StatusRecord): number {
  const { attempt, check, noticed } = record;
  const isOwed = attempt?.onlyReports && !holdOn(chart) && check?.drift?.count && chart.spec.driftPolicy === 'Correct';
  if ((!noticed && !isOwed) || isContested(record)) return Infinity;
  // Edits that never stop, and need no repair, get fewer and fewer.
  const { round = 0, undone } = nextInSeries(record);
  const pause = 1000 * defaults.minInterval * 2 ** (undone ? 0 : Math.max(round - FREE_ROUNDS, 0));
  return Math.max(check ? Date.parse(check.at) + pause : 0, noticed ? Date.parse(noticed.at) : 0);
}
