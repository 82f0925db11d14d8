import { dependenciesOf, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Cluster } from '../../kube/cluster.js';
import { hasCode } from '../../kube/transport.js';
import { getChart, refOf } from '../charts/lookup.js';
import type { Command } from '../command-line/options.js';
import { fleetStatus } from '../charts/multi-cluster.js';
import { warnIfUnwatched } from '../installation/controllers.js';
import { chartView, listView, summaryOf } from '../output/status.js';
import { json } from '../output/text.js';
import type { Known } from '../output/tree.js';

export const status: Command = {
  name: 'status',
  args: ['[NAME]'],
  flags: ['all-namespaces', 'output'],
  summary: 'Show where HelmCharts stand, and why',
  details: `Each HelmChart is drawn above those that it depends on.
With a NAME, also shows the pending plan and the history.
With --context several times, shows the versions and the health in those clusters side by side.`,

  async run(invocation) {
    const { args, flags, screen, print, note } = invocation;
    if (args.length > 0 && flags['all-namespaces']) throw new Error('-A cannot be used with a NAME');
    if (invocation.contexts.length > 1) return fleetStatus(invocation);
    const cluster = invocation.connect();
    const namespace = flags['all-namespaces'] ? '' : invocation.namespace;
    const named = args.length > 0 ? await getChart(cluster, refOf(invocation)) : undefined;
    const charts = named ? [named] : await cluster.charts.list(namespace, {});

    const unanswered = charts.filter(({ status }) => !status?.conditions).map(({ metadata }) => metadata.namespace);
    await warnIfUnwatched(cluster, unanswered, invocation.warn);

    if (flags.output) {
      print(json(named ? summaryOf(named) : { items: charts.map(summaryOf) }));
    } else if (charts.length === 0) {
      note(namespace ? `No HelmCharts found in ${namespace} namespace.` : 'No HelmCharts found.');
    } else {
      const view = { ...screen, namespace, now: Date.now(), known: await withDependencies(cluster, charts) };
      print(named ? chartView(named, view) : listView(charts, view));
    }
    return 0;
  },
};

async function withDependencies(cluster: Cluster, charts: HelmChart[]): Promise<Known> {
  const known: Known = new Map(charts.map((chart) => [keyOf(chart.metadata), chart]));
  // A Map visits the entries that are added while it is iterated.
  for (const chart of known.values()) {
    const unread = typeof chart === 'string' ? [] : dependenciesOf(chart).filter((key) => !known.has(key));
    for (const key of unread) {
      const [namespace = '', name = ''] = key.split('/');
      const found = await cluster.charts.get({ namespace, name }).catch((error: unknown) => {
        if (hasCode(error, 403)) return 'Forbidden' as const;
        throw error;
      });
      known.set(key, found ?? 'NotFound');
    }
  }
  return known;
}
