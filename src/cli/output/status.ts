/** What `status` prints. */
import { conditionIn, dependenciesOf, holdOn, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { chartName } from '../../api/status/changes.js';
import { readRecord } from '../../api/status/record.js';
import { changesOf } from '../charts/history.js';
import type { ChartsByKey } from '../charts/lookup.js';
import { pendingPlan, phaseOf, STYLE_OF } from '../charts/phase.js';
import { historyTable } from './history.js';
import { listChanges } from './plan.js';
import { age, beside, indent, table, type Screen, type Style } from './text.js';
import { branchesOf } from './tree.js';

interface View extends Screen {
  known: ChartsByKey;
  /** Charts in this namespace are printed by name alone. */
  namespace: string;
  now: number;
}

export function listView(charts: HelmChart[], view: View): string {
  return [treeTable(charts, view), ...causes([...view.known.values()], view)].join('\n\n');
}

export function chartView(chart: HelmChart, view: View): string {
  const { paint, known } = view;
  const { history = [] } = chart.status ?? {};
  const plan = pendingPlan(chart);
  const others = [...known.values()].filter((other) => other !== chart);
  const sections = {
    Plan: plan && listChanges(plan, paint),
    Dependencies:
      dependenciesOf(chart).length > 0 &&
      [treeTable([chart], view), ...causes(others, { ...view, width: view.width - 2 })].join('\n\n'),
    History: history.length > 0 && historyTable(changesOf([chart]), view),
  };
  return [
    fields(chart, view),
    ...Object.entries(sections).flatMap(([title, body]) =>
      body ? `${paint('bold', `${title}:`)}\n${indent(body)}` : [],
    ),
  ].join('\n\n');
}

/** Returns what `-o json` prints for a chart. */
export function summaryOf(chart: HelmChart): object {
  const { namespace, name } = chart.metadata;
  const { release, jobName, history = [] } = chart.status ?? {};
  const plan = pendingPlan(chart);
  const [healthy, drifted] = ['Healthy', 'Drifted'].map((type) => conditionIn(chart.status, type));
  const more = { release, jobName, plan, history, healthy, drifted, hold: holdOn(chart) };
  return { namespace, name, ...phaseOf(chart), dependsOn: dependenciesOf(chart), ...more };
}

/** The chart that the spec asks for, without any login in its address. */
export function sourceOf({ spec }: HelmChart): string {
  return [spec.git?.url, spec.chart, spec.git?.ref, spec.version]
    .filter(Boolean)
    .join(' ')
    .replace(/\/\/\S*@(?!sha256:)/g, '//');
}

function fields(chart: HelmChart, { paint, width, now }: View): string {
  const { metadata, status: { release, nextRetryAt, conditions } = {} } = chart;
  const { phase, reason, message } = phaseOf(chart);
  const drift = conditions?.find(({ type, status }) => type === 'Drifted' && status === 'True');
  const health = conditionIn(chart.status, 'Healthy');
  const deployed = release?.revision ? `, revision ${release.revision}, ${chartName(release)}` : '';
  const field = (label: string, text?: string): string | undefined => text && beside(label.padEnd(10), text, width);
  return [
    field('Name:', keyOf(metadata) + (metadata.deletionTimestamp ? ' (being deleted)' : '')),
    field('Chart:', sourceOf(chart)),
    field('Release:', release && readRecord(chart).release?.digest && keyOf(release) + deployed),
    'Status:'.padEnd(10) + paint(STYLE_OF[phase], phase === 'Ready' ? `Ready (${reason})` : reason),
    field('', message),
    field('Retry:', nextRetryAt && `in ${age(new Date(now).toISOString(), Date.parse(nextRetryAt))}`),
    field('Hold:', holdOn(chart)),
    field('Healthy:', health && [health.status, health.message].filter(Boolean).join(': ')),
    field('Drift:', drift?.message),
  ]
    .filter(Boolean)
    .join('\n');
}

function treeTable(charts: HelmChart[], view: View): string {
  const { paint, known, now } = view;
  const rows = branchesOf(charts, known).map(({ key, prefix, cut }) => {
    const name = paint('dim', prefix) + shortName(key, view) + (cut ? paint('dim', ` (${cut})`) : '');
    const chart = known.get(key) ?? 'NotFound';
    if (typeof chart === 'string') return [name, '-', paint('red', chart)];
    const { phase, reason } = phaseOf(chart);
    const { revision = '-', chartVersion = '-' } = chart.status?.release ?? {};
    const current = [phase === 'Ready' ? 'True' : 'False', paint(STYLE_OF[phase], reason)];
    const flag = (type: string, bad: string): string => {
      const { status = '-' } = conditionIn(chart.status, type) ?? {};
      return status === bad ? paint('red', status) : status;
    };
    const since = age(chart.metadata.creationTimestamp, now);
    return [name, ...current, String(revision), chartVersion, since, flag('Healthy', 'False'), flag('Drifted', 'True')];
  });
  return table([['NAME', 'READY', 'REASON', 'REVISION', 'VERSION', 'AGE', 'HEALTHY', 'DRIFTED'], ...rows]);
}

/** Returns the message of each chart that is not Ready, not healthy or held, unless it only waits for a dependency. */
function causes(charts: (HelmChart | string)[], view: View): string[] {
  return charts.flatMap((chart) => {
    if (typeof chart === 'string') return [];
    const { phase, reason, message } = phaseOf(chart);
    const told = (style: Style, text: string): string =>
      beside(`${view.paint(style, shortName(keyOf(chart.metadata), view))}: `, text, view.width);
    if (phase !== 'Ready' && reason !== 'DependencyNotReady') return told(STYLE_OF[phase], message);
    const health = conditionIn(chart.status, 'Healthy');
    if (health?.status === 'False') return told('red', health.message);
    return holdOn(chart) ? told('cyan', `It is held: ${holdOn(chart)}`) : [];
  });
}

function shortName(key: string, { namespace }: View): string {
  return key.startsWith(`${namespace}/`) ? key.slice(namespace.length + 1) : key;
}
