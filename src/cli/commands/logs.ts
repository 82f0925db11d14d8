import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { openLatestLog } from '../charts/job-log.js';
import { baseCommand } from '../command-line/base-command.js';
import { parseChartName } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';

export function logsCommand({ print, note }: Terminal): CommandUnknownOpts {
  return baseCommand('logs')
    .summary('Print the log of the latest Job that did more than check')
    .description('With -f, a Job that is due is waited for, so "run" and then "logs -f" shows the new one.')
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .option('-f, --follow', "Wait for the Job's pod, and print until Helm ends")
    .option('--check', 'Print the log of the last check instead')
    .action(async (name, options) => {
      const { cluster, ref } = locateChart(name, options);
      const onWaiting = (cause: string): void => note(`Waiting for a pod. ${cause}`);
      for await (const line of await openLatestLog(cluster, ref, { ...options, onWaiting })) print(line);
    });
}
