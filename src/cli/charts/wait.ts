/** Follows a HelmChart until it reaches a goal, or no longer can. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { HelmChart } from '../../api/chart.js';
import type { Cluster } from '../../kube/cluster.js';
import type { Ref } from '../../kube/resource.js';
import { hasCode } from '../../kube/transport.js';
import { warnIfUnwatched } from '../installation/controllers.js';
import { errorLine } from '../output/errors.js';
import { notFound } from './lookup.js';
import { explain, phaseOf } from './phase.js';

const RECONNECT_MS = 1000;

export const GOALS = ['Ready', 'AwaitingApproval', 'RolledBack'] as const;
export type Goal = (typeof GOALS)[number];

interface WaitOptions {
  goal: Goal;
  /** The signal with which the cluster was connected. Aborting it ends the wait. */
  signal: AbortSignal;
  /** Called each time the chart's reason or message changes, unless the goal has become unreachable. */
  onProgress: (chart: HelmChart) => void;
  warn: (text: string) => void;
}

type WaitResult = { outcome: 'Reached' | 'Unreachable'; chart: HelmChart } | { outcome: 'Aborted'; chart?: HelmChart };

/** Throws if the HelmChart does not exist, or disappears. */
export async function waitFor(cluster: Cluster, ref: Ref, options: WaitOptions): Promise<WaitResult> {
  const { goal, signal, onProgress, warn } = options;
  let last: HelmChart | undefined;
  for await (const chart of watchChart(cluster, ref, signal, warn)) {
    if (!chart) throw last ? new Error(`${ref.name} was deleted`) : notFound(ref);
    if (!last && !chart.status?.conditions) await warnIfUnwatched(cluster, [ref.namespace], warn);
    const outcome = outcomeOf(chart, goal);
    const hasChanged = !last || explain(phaseOf(chart)) !== explain(phaseOf(last));
    if (hasChanged && outcome !== 'Unreachable') onProgress(chart);
    if (outcome !== 'Undecided') return { outcome, chart };
    last = chart;
  }
  return { outcome: 'Aborted', chart: last };
}

export function outcomeOf(chart: HelmChart, goal: Goal): 'Reached' | 'Unreachable' | 'Undecided' {
  const { phase, reason } = phaseOf(chart);
  if (chart.metadata.deletionTimestamp) return 'Unreachable';
  switch (phase) {
    case 'Progressing':
      return 'Undecided';
    case 'Failed':
      return 'Unreachable';
    case 'Ready':
      // A pipeline that waits for a plan must also get past an edit that needs none.
      return goal === 'RolledBack' ? 'Unreachable' : 'Reached';
    case 'Held':
      if (reason === goal) return 'Reached';
      return reason === 'AwaitingApproval' && goal === 'Ready' ? 'Undecided' : 'Unreachable';
  }
}

/**
 * Yields each version of the chart, or undefined while it does not exist, until the signal is aborted. After the first
 * answer it reconnects on an error, so it outlasts a restart of the API server.
 */
async function* watchChart(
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
