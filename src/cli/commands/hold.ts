import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { holdChart, resumeChart } from '../charts/requests.js';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption, parseChartName, parseNonEmpty } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';
import { confirmation } from '../output/requests.js';

export function holdCommand({ print }: Terminal): CommandUnknownOpts {
  return baseCommand('hold')
    .summary('Keep the release as it is, until "resume"')
    .description('Only a rollback or a deletion changes a release that is held. A Job that is running finishes.')
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .argument('[REASON]', 'Why it is held', parseNonEmpty)
    .addOption(jsonOption)
    .action(async (name, reason, options) => {
      const { cluster, ref } = locateChart(name, options);
      print(confirmation(await holdChart(cluster, ref, reason), options.output));
    });
}

export function resumeCommand({ print }: Terminal): CommandUnknownOpts {
  return baseCommand('resume')
    .summary('End a hold')
    .description('Whatever has changed meanwhile is then applied. If nothing has, a rollback stays in place.')
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .addOption(jsonOption)
    .action(async (name, options) => {
      const { cluster, ref } = locateChart(name, options);
      print(confirmation(await resumeChart(cluster, ref), options.output));
    });
}
