import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { checkSelection, noCharts, selectCharts, withDependencies, type Selection } from '../charts/lookup.js';
import { listInContexts } from '../charts/multi-cluster.js';
import { baseCommand } from '../command-line/base-command.js';
import { allNamespacesOption, jsonOption, parseChartName, selectorOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { openConnection, type ConnectionOptions } from '../connection.js';
import { warnIfUnwatched } from '../installation/controllers.js';
import { contextsJson, contextsTable } from '../output/multi-cluster.js';
import { chartView, listView, summaryOf } from '../output/status.js';
import { json } from '../output/text.js';

interface StatusOptions extends ConnectionOptions, Selection {
  output?: 'json';
}

export function statusCommand(terminal: Terminal): CommandUnknownOpts {
  return baseCommand('status')
    .summary('Show where HelmCharts stand, and why')
    .description(
      `Each HelmChart is drawn above those that it depends on.
With a NAME, also shows the pending plan and the history.
With --context several times, shows the versions and the health in those clusters side by side.`,
    )
    .argument('[NAME]', 'The HelmChart', parseChartName)
    .addOption(allNamespacesOption)
    .addOption(selectorOption)
    .addOption(jsonOption)
    .action((name, options) => {
      checkSelection({ ...options, name });
      const contexts = [...new Set(options.context)];
      const query = { ...options, name };
      return contexts.length > 1 ? showContexts(contexts, query, terminal) : showCluster(query, terminal);
    });
}

async function showCluster(options: StatusOptions, { screen, print, note, warn }: Terminal): Promise<void> {
  const { cluster, namespace, charts } = await selectCharts(openConnection(options), options);
  const named = options.name ? charts[0] : undefined;

  const unanswered = charts.filter(({ status }) => !status?.conditions).map(({ metadata }) => metadata.namespace);
  await warnIfUnwatched(cluster, unanswered, warn);

  if (options.output) {
    print(json(named ? summaryOf(named) : { items: charts.map(summaryOf) }));
  } else if (charts.length === 0) {
    note(noCharts(namespace));
  } else {
    const view = { ...screen, namespace, now: Date.now(), known: await withDependencies(cluster, charts) };
    print(named ? chartView(named, view) : listView(charts, view));
  }
}

async function showContexts(contexts: string[], options: StatusOptions, terminal: Terminal): Promise<void> {
  const { screen, print, warn, setExitCode } = terminal;
  const answers = await listInContexts(contexts, options);
  print(options.output ? contextsJson(answers) : contextsTable(answers, screen.paint));
  for (const { context, error } of answers) if (error) warn(`${context}: ${error}`);
  if (answers.some(({ error }) => error)) setExitCode(1);
}
