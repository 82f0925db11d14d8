/** Whether Helm's records still show the release that status has. It takes no Job to tell. */
import type { HelmChart } from '../../../api/chart.js';
import type { StatusRecord } from '../../../api/status/record.js';
import type { ReleaseFinding } from '../../../api/status/status.js';
import { jobLabel } from '../../../job/names.js';
import type { HelmRecord } from '../../../workloads/summary.js';
import { appliedBy, isRestored } from '../goal.js';
import type { Observed } from '../observed.js';

/** Whether status knows what Helm's newest record should be. After a failure it does not. */
export function knowsRecord(chart: HelmChart, { attempt: last, release }: StatusRecord): boolean {
  const isRolledBack = last?.action === 'Rollback' && last.outcome?.result === 'Succeeded' && !isRestored(chart, last);
  return !!release?.digest && (!!appliedBy(chart, last) || (isRolledBack && !!release.revision));
}

export function departureOf(chart: HelmChart, record: StatusRecord, records: HelmRecord[]): ReleaseFinding | undefined {
  if (!knowsRecord(chart, record)) return undefined;
  const [newest] = records.toSorted((a, b) => b.revision - a.revision);
  if (!newest || newest.status.startsWith('uninstall')) return 'Missing';
  // A plain Helm image reports no revision, and a release that is installed again by hand starts at the same number.
  const { revision } = record.release ?? {};
  const last = record.attempt;
  const isSame = revision ? newest.revision === revision && !!newest.digest : last && newest.job === jobLabel(last);
  return isSame && newest.status === 'deployed' ? undefined : 'Changed';
}

/** The record's release, with what Helm's records say of it. While those cannot be seen, the last finding stands. */
export function withDeparture({ chart, live }: Observed, record: StatusRecord): StatusRecord['release'] {
  const { release } = record;
  const standing = live && !live.records && knowsRecord(chart, record) ? release?.departure : undefined;
  const departure = live?.confirmedRecords ? departureOf(chart, record, live.confirmedRecords) : standing;
  return release && { ...release, departure };
}

/** What the watch or the last check has found, if the release is not the one that was deployed. */
export function departureIn({ release, check }: StatusRecord): ReleaseFinding | undefined {
  return release?.departure ?? check?.release;
}
