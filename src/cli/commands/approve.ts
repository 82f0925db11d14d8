import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { approvePlan } from '../charts/requests.js';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption, parseChartName, parseNonEmpty } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';
import { confirmation } from '../output/requests.js';

export function approveCommand({ print }: Terminal): CommandUnknownOpts {
  return baseCommand('approve')
    .summary('Apply the plan that is pending')
    .description('Give the ID that "diff" printed, to be sure of approving the plan that you read.')
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .argument('[ID]', "The plan's id", parseNonEmpty)
    .addOption(jsonOption)
    .action(async (name, id, options) => {
      const { cluster, ref } = locateChart(name, options);
      print(confirmation(await approvePlan(cluster, ref, id), options.output));
    });
}
