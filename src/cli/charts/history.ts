/** What has happened to HelmCharts, from their status. */
import type { HelmChart } from '../../api/chart.js';
import { describeConsent } from '../../api/status/consent.js';
import type { HistoryEntry } from '../../api/status/status.js';

export type Change = HistoryEntry & { namespace: string; name: string };

const TRIGGERS: Record<NonNullable<HistoryEntry['trigger']>, string> = {
  Edit: 'an edit',
  Reference: 'a changed input',
  Run: 'a run',
  Check: 'a check',
  Rollback: 'a request',
  Deletion: 'a deletion',
  Interval: 'the interval',
  Drift: 'drift',
};

/** Newest first. `since` is in milliseconds since the epoch. */
export function changesOf(charts: HelmChart[], since = 0): Change[] {
  return charts
    .flatMap(({ metadata: { namespace, name }, status }) =>
      (status?.history ?? []).map((entry) => ({ namespace, name, ...entry })),
    )
    .filter(({ finishedAt }) => Date.parse(finishedAt) >= since)
    .sort((a, b) => Date.parse(b.finishedAt) - Date.parse(a.finishedAt));
}

/** An entry in words. Each is empty where the entry does not say. */
export function wordsFor(
  entry: HistoryEntry,
): Record<'action' | 'trigger' | 'versions' | 'counts' | 'approval', string> {
  const { action, trigger, fromVersion, chartVersion, add, change, remove, plan, approvedBy, approvedInAdvance } =
    entry;
  const isApproved = !!plan && action !== 'Plan';
  return {
    action: action === 'Check' ? 'Repair' : action,
    trigger: trigger ? TRIGGERS[trigger] : '',
    versions: [...new Set([fromVersion, chartVersion].filter(Boolean))].join(' → '),
    counts: add === undefined ? '' : `+${add} ~${change} -${remove}`,
    approval: isApproved ? `plan ${plan}, ${describeConsent({ by: approvedBy, isInAdvance: approvedInAdvance })}` : '',
  };
}
