/** Changes that someone else has made, and how soon a check may follow them. */
import { holdOn, looksForDrift } from '../../../api/chart.js';
import type { Noticed, Trigger } from '../../../api/status/memory.js';
import { latestIn, type StatusRecord } from '../../../api/status/record.js';
import type { Observed } from '../observed.js';

/** An edit that comes this soon after the check for the last one continues a series. */
const COMEBACK_MS = 300_000;
/** After so many checks or repairs in a series, the other side is taken for a controller. */
const FREE_ROUNDS = 3;

/** The first change that came after the latest Job began. One that a Job has been started for stands until that ends. */
export function noticedBy({ chart, live }: Observed, record: StatusRecord): Noticed | undefined {
  const [attempt, known] = [latestIn(record), record.noticed];
  if (!attempt || !looksForDrift(chart.spec) || chart.spec.ignore) return undefined;
  const isOpen = (each?: Noticed): each is Noticed => !!each && each.at > attempt.startedAt;
  const seen = live?.noticed;
  // What happens to the record explains what happens to the workloads.
  if (isOpen(seen) && (!isOpen(known) || (seen.isRelease && seen.at >= known.at))) return seen;
  const isBeingChecked = attempt.action === 'Check' && !attempt.outcome;
  return isOpen(known) || isBeingChecked ? known : undefined;
}

/** Where the next check would stand in a series, if it is for an edit. */
export function nextInSeries(record: StatusRecord): Trigger['series'] {
  const { noticed, check } = record;
  if (!noticed) return undefined;
  const { trigger, outcome } = latestIn(record) ?? {};
  const { checks = 0, undoneRepairs = 0 } = trigger?.series ?? {};
  const isSoonAfterCheck = !noticed.isRelease && Date.parse(noticed.at) < Date.parse(outcome?.at ?? '') + COMEBACK_MS;
  return isSoonAfterCheck
    ? { checks: checks + 1, undoneRepairs: check?.drift?.corrected ? undoneRepairs + 1 : 0 }
    : { checks: 1, undoneRepairs: 0 };
}

/** Whether someone has undone several repairs in a row. More of them would only keep both sides busy. */
export function isContested(record: StatusRecord): boolean {
  return (nextInSeries(record)?.undoneRepairs ?? 0) >= FREE_ROUNDS;
}

/** When a check may run for what was noticed, or for what a hold has left unrepaired. */
export function editDueAt({ chart, defaults }: Pick<Observed, 'chart' | 'defaults'>, record: StatusRecord): number {
  const { attempt, check, noticed } = record;
  const isResumed = latestIn(record)?.trigger.onlyReports && !holdOn(chart) && attempt?.action !== 'Rollback';
  const isRepairDue = isResumed && check?.drift?.count && chart.spec.driftPolicy === 'Correct';
  if ((!noticed && !isRepairDue) || isContested(record)) return Infinity;
  // If frequent edits cause no drift, the delay between checks doubles.
  const { checks = 0, undoneRepairs } = nextInSeries(record) ?? {};
  const pause = 1000 * defaults.minInterval * 2 ** (undoneRepairs ? 0 : Math.max(checks - FREE_ROUNDS, 0));
  return Math.max(check ? Date.parse(check.at) + pause : 0, noticed ? Date.parse(noticed.at) : 0);
}
