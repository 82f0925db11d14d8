import { setTimeout as sleep } from 'node:timers/promises';
import type { HelmChart } from '../../api/chart.js';
import { DURATION_RULE, parseDuration } from '../../api/duration.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import { notFound, refOf, refuseIfDeleted } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { errorLine } from '../output/errors.js';
import { warnIfUnwatched } from '../installation/controllers.js';
import { GOALS, outcomeOf } from '../charts/wait.js';
import { beside, json, type Screen } from '../output/text.js';
import { explain, phaseOf, STYLE_OF, type ChartPhase } from '../charts/phase.js';

const RECONNECT_MS = 1000;

export const wait: Command = {
  name: 'wait',
  args: ['NAME'],
  flags: ['for', 'timeout', 'output'],
  summary: 'Show progress until the HelmChart is Ready',
  details: `Exits 1 with the cause as soon as the chart fails or stalls, or its Job cannot start.
A result from before the latest edit, run, rollback or approval does not count.`,

  async run(invocation) {
    const { flags, screen, print, warn } = invocation;
    const { for: wanted = 'Ready', timeout = '10m' } = flags;
    const goal = GOALS.find((each) => each.toLowerCase() === wanted.toLowerCase().replace(/^condition=/, ''));
    if (!goal) throw new Error(`--for takes ${GOALS.join(', ')}, not "${wanted}"`);
    const seconds = parseDuration(timeout);
    if (!seconds) throw new Error(`--timeout ${DURATION_RULE}`);

    const ref = refOf(invocation);
    const startedAt = Date.now();
    const signal = AbortSignal.timeout(1000 * seconds);
    let last = '';
    const cluster = invocation.connect(signal);
    for await (const chart of follow(cluster, ref, signal, warn)) {
      if (!chart) throw last ? new Error(`${ref.name} was deleted`) : notFound(ref);
      if (!last && !chart.status?.conditions) await warnIfUnwatched(cluster, [ref.namespace], warn);
      const current = phaseOf(chart);
      const outcome = outcomeOf(chart, goal);
      if (flags.output && outcome !== 'Undecided') print(json(chart));
      if (outcome === 'Unreachable') {
        refuseIfDeleted(chart);
        throw new Error(`${ref.name} is not ${goal}. ${explain(current)}`);
      }
      if (!flags.output && explain(current) !== last) print(progressLine(current, Date.now() - startedAt, screen));
      if (outcome === 'Reached') return 0;
      last = explain(current);
    }
    throw new Error(`${ref.name} is not ${goal} after ${timeout}. ${last || 'The cluster has not answered.'}`);
  },
};

function progressLine({ phase, reason, message }: ChartPhase, elapsedMs: number, screen: Screen): string {
  const time = screen.paint('dim', `${Math.floor(elapsedMs / 1000)}s`.padStart(4));
  return beside(`${time}  ${screen.paint(STYLE_OF[phase], reason.padEnd(18))}  `, message, screen.width);
}

/** Each version of the chart, until the signal is aborted. Once connected, it outlasts a restart of the API server. */
async function* follow(
  { charts }: Cluster,
  { namespace, name }: Ref,
  signal: AbortSignal,
  warn: (text: string) => void,
): AsyncGenerator<HelmChart | undefined> {
  const source = charts.source(namespace, { fieldSelector: `metadata.name=${name}` });
  async function* versions(): AsyncGenerator<HelmChart | undefined> {
    for await (const { items, version } of source.list()) {
      yield items[0];
      for await (const event of source.watch(version)) {
        if (event.type !== 'BOOKMARK') yield event.type === 'DELETED' ? undefined : event.object;
      }
    }
  }

  let state: 'New' | 'Connected' | 'Lost' = 'New';
  while (!signal.aborted) {
    try {
      for await (const chart of versions()) {
        state = 'Connected';
        yield chart;
      }
    } catch (error) {
      if (signal.aborted) return;
      if (state === 'New' || (state === 'Connected' && hasCode(error, 401, 403))) throw error;
      if (state === 'Connected') warn(`reconnecting after: ${errorLine(error)}`);
      state = 'Lost';
      await sleep(RECONNECT_MS);
    }
  }
}
