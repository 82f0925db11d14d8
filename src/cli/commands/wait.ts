import { InvalidArgumentError, Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { DURATION_RULE, parseDuration } from '../../api/syntax/duration.js';
import { refuseIfDeleted } from '../charts/lookup.js';
import { explain, phaseOf, STYLE_OF, type ChartPhase } from '../charts/phase.js';
import { GOALS, waitFor, type Goal } from '../charts/wait.js';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption, parseChartName } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { locateChart } from '../connection.js';
import { beside, json, type Screen } from '../output/text.js';

export function waitCommand({ screen, print, warn }: Terminal): CommandUnknownOpts {
  return baseCommand('wait')
    .summary('Show progress until the HelmChart is Ready')
    .description(
      `Exits 1 with the cause as soon as the chart fails or stalls, or its Job cannot start.
A result from before the latest edit, run, rollback or approval does not count.`,
    )
    .argument('<NAME>', 'The HelmChart', parseChartName)
    .addOption(
      new Option('--for <STATE>', 'The state to wait for')
        .choices(GOALS)
        .argParser(parseGoal)
        .default('Ready' as const),
    )
    .option('--timeout <DURATION>', 'When to give up, such as 90s', '10m')
    .addOption(jsonOption)
    .action(async (name, options) => {
      const { for: goal, timeout, output } = options;
      const seconds = parseDuration(timeout);
      if (!seconds) throw new Error(`--timeout ${DURATION_RULE}`);

      const startedAt = Date.now();
      const signal = AbortSignal.timeout(1000 * seconds);
      const { cluster, ref } = locateChart(name, options, signal);
      const { outcome, chart } = await waitFor(cluster, ref, {
        goal,
        signal,
        warn,
        onProgress(current) {
          if (!output) print(progressLine(phaseOf(current), Date.now() - startedAt, screen));
        },
      });

      const cause = chart ? explain(phaseOf(chart)) : 'The cluster has not answered.';
      if (outcome === 'Aborted') throw new Error(`${name} is not ${goal} after ${timeout}. ${cause}`);
      if (output) print(json(chart));
      if (outcome === 'Reached') return;
      refuseIfDeleted(chart);
      throw new Error(`${name} is not ${goal}. ${cause}`);
    });
}

/** Ignores case, and accepts the `condition=Ready` of `kubectl wait`. */
function parseGoal(value: string): Goal {
  const goal = GOALS.find((each) => each.toLowerCase() === value.toLowerCase().replace(/^condition=/, ''));
  if (!goal) throw new InvalidArgumentError(`Allowed choices are ${GOALS.join(', ')}.`);
  return goal;
}

function progressLine({ phase, reason, message }: ChartPhase, elapsedMs: number, screen: Screen): string {
  const time = screen.paint('dim', `${Math.floor(elapsedMs / 1000)}s`.padStart(4));
  return beside(`${time}  ${screen.paint(STYLE_OF[phase], reason.padEnd(18))}  `, message, screen.width);
}
