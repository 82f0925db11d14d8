import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import PQueue from 'p-queue';
import { holdOn, holdReason, type HelmChart } from '../../api/chart.js';
import { keyOf } from '../../api/key.js';
import type { Cluster } from '../../kube/cluster.js';
import { noCharts, selectCharts, type Selection } from '../charts/lookup.js';
import { holdChart, resumeChart, type RequestResult } from '../charts/requests.js';
import { baseCommand } from '../command-line/base-command.js';
import {
  allNamespacesOption,
  jsonOption,
  parseChartName,
  parseNonEmpty,
  selectorOption,
} from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart, openConnection, type ConnectionOptions } from '../connection.js';
import { errorLine } from '../output/errors.js';
import { confirmation } from '../output/requests.js';
import { json } from '../output/text.js';

const CONCURRENCY = 8;
const allOption = new Option('--all', 'Every HelmChart in the namespace, or with -A in the cluster');

type Options = ConnectionOptions & Selection & { all?: boolean; output?: 'json' };

export function holdCommand(terminal: Terminal): CommandUnknownOpts {
  return baseCommand('hold')
    .summary('Keep the release as it is, until "resume"')
    .description(
      `Only a rollback changes a release that is held. A Job that is running finishes.
With --all or -l, the only argument is the REASON, and a HelmChart that is held already keeps its own.`,
    )
    .argument('[NAME]', 'The HelmChart', parseNonEmpty)
    .argument('[REASON]', 'Why it is held', parseNonEmpty)
    .addOption(allOption)
    .addOption(selectorOption)
    .addOption(allNamespacesOption)
    .addOption(jsonOption)
    .action(async (first, second, options) => {
      const isMany = isForMany(options, first);
      const given = isMany ? first : second;
      if (given && (await namesChart(given, options)))
        throw new Error(
          `"${given}" is a HelmChart, but here it would be the REASON. hold takes one NAME, or --all or -l`,
        );
      if (!isMany) {
        const { cluster, ref } = locateChart(parseChartName(first ?? ''), options);
        return terminal.print(confirmation(await holdChart(cluster, ref, second), options.output));
      }
      if (second) throw new Error('with --all or -l, hold takes no NAME. Put a REASON of several words in quotes');
      const reason = first ?? `held by hand at ${new Date().toISOString()}`;
      return forEachSelected(options, terminal, (cluster, chart) =>
        holdOn(chart)
          ? Promise.resolve({ chart, summary: 'was held already' })
          : holdChart(cluster, chart.metadata, reason),
      );
    });
}

export function resumeCommand(terminal: Terminal): CommandUnknownOpts {
  return baseCommand('resume')
    .summary('End a hold')
    .description('Whatever has changed meanwhile is then applied. If nothing has, a rollback stays in place.')
    .argument('[NAME]', 'The HelmChart', parseChartName)
    .addOption(allOption)
    .addOption(selectorOption)
    .addOption(allNamespacesOption)
    .option('--reason <REASON>', 'With --all or -l: end only the holds that have this reason', parseNonEmpty)
    .addOption(jsonOption)
    .action(async (name, options) => {
      const { reason } = options;
      if (!isForMany(options, name)) {
        if (reason) throw new Error('--reason goes only with --all or -l');
        const { cluster, ref } = locateChart(name ?? '', options);
        return terminal.print(confirmation(await resumeChart(cluster, ref), options.output));
      }
      if (name) throw new Error('with --all or -l, resume takes no NAME');
      return forEachSelected(options, terminal, (cluster, chart) =>
        reason && holdOn(chart) && holdOn(chart) !== holdReason(reason)
          ? Promise.resolve({ chart, summary: `stays held: ${holdOn(chart)}` })
          : resumeChart(cluster, chart.metadata),
      );
    });
}

function isForMany({ all, selector, allNamespaces }: Options, name: string | undefined): boolean {
  if (all && selector) throw new Error('--all and -l do not go together');
  if (all || selector) return true;
  if (allNamespaces) throw new Error('-A goes only with --all or -l');
  if (!name) throw new Error('name a HelmChart, or pass --all or -l');
  return false;
}

async function namesChart(text: string, options: Options): Promise<boolean> {
  // Holding one chart takes no right to list them.
  const { charts } = await selectCharts(openConnection(options), { allNamespaces: options.allNamespaces }).catch(
    () => ({ charts: [] }),
  );
  return charts.some(({ metadata }) => metadata.name === parseChartName(text));
}

/** A HelmChart that cannot be changed keeps no other from it. */
async function forEachSelected(
  options: Options,
  { print, note, warn, setExitCode }: Terminal,
  request: (cluster: Cluster, chart: HelmChart) => Promise<RequestResult>,
): Promise<void> {
  const { cluster, namespace, charts } = await selectCharts(openConnection(options), options);
  const one = (chart: HelmChart): Promise<RequestResult[]> =>
    request(cluster, chart).then(
      (result) => [result],
      (error: unknown) => {
        warn(`${keyOf(chart.metadata)}: ${errorLine(error)}`);
        setExitCode(1);
        return [];
      },
    );
  const results = (
    await new PQueue({ concurrency: CONCURRENCY }).addAll(charts.map((chart) => () => one(chart)))
  ).flat();
  if (options.output) return print(json({ apiVersion: 'v1', kind: 'List', items: results.map(({ chart }) => chart) }));
  if (charts.length === 0) note(noCharts(namespace));
  for (const result of results)
    print(confirmation(result) + (namespace ? '' : ` (in ${result.chart.metadata.namespace})`));
}
