import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { requestRollback } from '../charts/requests.js';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption, parseChartName, parseRevision } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';
import { confirmation } from '../output/requests.js';

export function rollbackCommand({ print }: Terminal): CommandUnknownOpts {
  return baseCommand('rollback')
    .summary('Go back to a revision of the release')
    .description(
      `Without a REVISION, it goes to the last good one before the newest.
The release stays there until its source or values change, or you use "run". With --hold, it stays until "resume".
Returns at once. Follow the rollback with "wait --for=RolledBack".`,
    )
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .argument('[REVISION]', "The release's revision", parseRevision)
    .option('--hold', 'Also hold the HelmChart, so that no change ends the rollback')
    .addOption(jsonOption)
    .action(async (name, revision, options) => {
      const { cluster, ref } = locateChart(name, options);
      print(confirmation(await requestRollback(cluster, ref, { revision, hold: options.hold }), options.output));
    });
}
