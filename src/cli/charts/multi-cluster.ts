/** `status` of several clusters, side by side. */
import { conditionIn, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import { nameIn } from './lookup.js';
import type { Invocation } from '../command-line/options.js';
import { errorLine } from '../output/errors.js';
import { summaryOf } from '../output/status.js';
import { json, plain, table, type Paint } from '../output/text.js';
import { phaseOf, STYLE_OF } from './phase.js';

const PATIENCE_SECONDS = 5;

interface Answer {
  context: string;
  charts?: HelmChart[];
  error?: string;
}

export async function fleetStatus(invocation: Invocation): Promise<number> {
  const { contexts, flags, screen, print, warn } = invocation;
  const answers = await Promise.all(contexts.map((context) => ask(invocation, context)));
  const asJson = ({ context, charts, error }: Answer): object => ({ context, error, items: charts?.map(summaryOf) });
  print(flags.output ? json({ contexts: answers.map(asJson) }) : sideBySide(answers, screen.paint));
  for (const { context, error } of answers) if (error) warn(`${context}: ${error}`);
  return answers.some(({ error }) => error) ? 1 : 0;
}

async function ask(invocation: Invocation, context: string): Promise<Answer> {
  const { args, flags } = invocation;
  const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
  try {
    const { cluster, namespace } = invocation.connectTo(context, signal);
    const fieldSelector = args[0] && `metadata.name=${nameIn(args[0])}`;
    return { context, charts: await cluster.charts.list(flags['all-namespaces'] ? '' : namespace, { fieldSelector }) };
  } catch (error) {
    return { context, error: signal.aborted ? `it did not answer within ${PATIENCE_SECONDS} s` : errorLine(error) };
  }
}

function sideBySide(answers: Answer[], paint: Paint): string {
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
