import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { requestRun } from '../charts/requests.js';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption, parseChartName } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';
import { confirmation } from '../output/requests.js';

export function runCommand({ print }: Terminal): CommandUnknownOpts {
  return baseCommand('run')
    .summary('Run Helm again, though nothing has changed')
    .description(
      `The chart's version stays as it is, unless you pass --latest.
Returns at once. Follow the run with "wait" or "logs -f".`,
    )
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .option('--latest', "Take the newest chart that the spec's range or Git ref allows")
    .addOption(jsonOption)
    .action(async (name, options) => {
      const { cluster, ref } = locateChart(name, options);
      print(confirmation(await requestRun(cluster, ref, options), options.output));
    });
}
