/** What `status` prints for several clusters. */
import { conditionIn, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { ContextCharts } from '../charts/multi-cluster.js';
import { phaseOf, STYLE_OF } from '../charts/phase.js';
import { summaryOf } from './status.js';
import { json, plain, table, type Paint } from './text.js';

export function contextsJson(answers: ContextCharts[]): string {
  return json({
    contexts: answers.map(({ context, charts, error }) => ({ context, error, items: charts?.map(summaryOf) })),
  });
}

export function contextsTable(answers: ContextCharts[], paint: Paint): string {
  const columns = answers.map(({ charts }) => charts && new Map(charts.map((chart) => [keyOf(chart.metadata), chart])));
  const keys = [...new Set(columns.flatMap((charts) => [...(charts?.keys() ?? [])]))].sort();
  const head = answers.map(({ context, error }) => context + (error ? paint('red', ' (no answer)') : ''));
  const rows = keys.map((key) => [key, ...columns.map((charts) => (charts ? cell(charts.get(key), paint) : '?'))]);
  return table([['NAME', ...head], ...rows]);
}

function cell(chart: HelmChart | undefined, paint: Paint): string {
  if (!chart) return '-';
  const { phase, reason } = phaseOf(chart);
  const health = { True: paint('green', 'Healthy'), False: paint('red', 'Unhealthy'), Unknown: '' };
  return [
    plain(chart.status?.release?.chartVersion ?? ''),
    paint(STYLE_OF[phase], phase === 'Ready' ? 'Ready' : reason),
    health[conditionIn(chart.status, 'Healthy')?.status ?? 'Unknown'],
    conditionIn(chart.status, 'Drifted')?.status === 'True' && paint('yellow', 'Drifted'),
  ]
    .filter(Boolean)
    .join(' ');
}
