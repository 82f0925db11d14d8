/** Formats the history of HelmCharts, and what one revision has changed. */
import type { RevisionDiff } from '../../../job-image/src/index.js';
import { wordsFor, type Change } from '../charts/history.js';
import { age, plain, table, type Paint } from './text.js';

interface View {
  paint: Paint;
  now: number;
  /** Without it, the table is of one chart, and has no column for the name. */
  nameOf?: (change: Change) => string;
}

export function historyTable(changes: Change[], { paint, now, nameOf }: View): string {
  const rows = changes.map((change) => {
    const { revision, result, finishedAt, jobName } = change;
    const { action, trigger, versions, counts, approval } = wordsFor(change);
    const cell = (text: string): string => plain(text) || '-';
    return [
      ...(nameOf ? [nameOf(change)] : []),
      String(revision ?? '-'),
      action,
      paint(result === 'Succeeded' ? 'green' : 'red', result),
      cell(versions),
      age(finishedAt, now),
      jobName,
      ...[trigger, counts, approval].map(cell),
    ];
  });
  const head = ['REVISION', 'ACTION', 'RESULT', 'VERSION', 'AGE', 'JOB', 'TRIGGER', 'OBJECTS', 'APPROVED'];
  return table([[...(nameOf ? ['NAME'] : []), ...head], ...rows]);
}

export function revisionHeadline({ revision, status, chartVersion, from, add, change, remove }: RevisionDiff): string {
  const base = from ? `against revision ${from.revision}, chart version ${from.chartVersion}` : 'an install';
  return plain(
    `Revision ${revision} (${status}), chart version ${chartVersion}, ${base}: ${add} added, ${change} changed, ${remove} removed.`,
  );
}
