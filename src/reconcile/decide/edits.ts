/** Changes that someone else has made, and how soon a check may follow them. */
import type { HelmChart } from '../../api/chart.js';
import type { Noticed, StatusRecord } from '../../api/status.js';
import type { Observed } from './observed.js';

/** An edit that comes this soon after the check for the last one continues a series. */
const COMEBACK_MS = 300_000;
/** After so many checks in a series, the other side is taken for a controller. */
const FREE_ROUNDS = 3;

export function looksForDrift({ spec }: HelmChart): boolean {
  return (spec.driftPolicy ?? 'Ignore') !== 'Ignore';
}

/** The first change that came after the latest Job began. One that a Job has been started for stands until that ends. */
export function noticedBy({ chart, live }: Observed, record: StatusRecord): Noticed | undefined {
  const { attempt, noticed: known } = record;
  if (!attempt || !looksForDrift(chart) || chart.spec.ignore) return undefined;
  const isOpen = (each?: Noticed): each is Noticed => !!each && each.at > attempt.startedAt;
  const seen = live?.noticed;
  // What happens to the record explains what happens to the workloads.
  if (isOpen(seen) && (!isOpen(known) || (seen.isRelease && seen.at > known.at))) return seen;
  const isBeingChecked = attempt.action === 'Check' && !attempt.outcome;
  return isOpen(known) || isBeingChecked ? known : undefined;
}

/** The number that the next check would have in its series, if it is for an edit. */
export function nextRound({ attempt, noticed }: StatusRecord): number | undefined {
  if (!noticed) return undefined;
  const isComeback =
    !noticed.isRelease && Date.parse(noticed.at) < Date.parse(attempt?.outcome?.at ?? '') + COMEBACK_MS;
  return isComeback ? (attempt?.round ?? 0) + 1 : 1;
}

/** Whether someone has undone several repairs in a row. More of them would only keep both sides busy. */
export function isContested(record: StatusRecord): boolean {
  return (nextRound(record) ?? 0) > FREE_ROUNDS && !!record.check?.drift?.corrected;
}

/** When a check may run for what was noticed. Edits that never stop get fewer and fewer. */
export function editDueAt({ defaults }: Pick<Observed, 'defaults'>, record: StatusRecord): number {
  const round = nextRound(record);
  if (!round || isContested(record)) return Infinity;
  const pause = 1000 * defaults.minInterval * 2 ** Math.max(round - FREE_ROUNDS, 0);
  return record.check ? Date.parse(record.check.at) + pause : 0;
}
