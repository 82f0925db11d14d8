import { InvalidArgumentError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import * as z from 'zod';
import { keyOf } from '../../api/key.js';
import { changesOf, type Change } from '../charts/history.js';
import { selectCharts } from '../charts/lookup.js';
import { baseCommand } from '../command-line/base-command.js';
import { allNamespacesOption, jsonOption, parseChartName, selectorOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { openConnection } from '../connection.js';
import { historyTable } from '../output/history.js';
import { json } from '../output/text.js';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

export function historyCommand({ screen, print, note }: Terminal): CommandUnknownOpts {
  return baseCommand('history')
    .summary('List what has changed, why, and who approved it')
    .description('Without a NAME, it lists the changes of all HelmCharts in the namespace, newest first.')
    .argument('[NAME]', 'The HelmChart', parseChartName)
    .addOption(allNamespacesOption)
    .addOption(selectorOption)
    .option('--since <WHEN>', 'A duration such as 12h or 7d, or a time such as 2030-01-31T18:00:00Z', parseSince)
    .addOption(jsonOption)
    .action(async (name, options) => {
      const { charts, namespace } = await selectCharts(openConnection(options), { ...options, name });
      const changes = changesOf(charts, options.since);
      const nameOf = (change: Change): string => (namespace ? change.name : keyOf(change));
      if (options.output) print(json({ items: changes }));
      else if (changes.length === 0) note('No changes found.');
      else print(historyTable(changes, { ...screen, now: Date.now(), nameOf: name ? undefined : nameOf }));
    });
}

/** Returns milliseconds since the epoch. A time without a zone is local. */
function parseSince(text: string): number {
  const parts = /^(\d+(\.\d+)?[smhd])+$/.test(text) ? [...text.matchAll(/([\d.]+)(\w)/g)] : [];
  const seconds = parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0), 0);
  if (parts.length > 0) return Date.now() - 1000 * seconds;
  // By itself, a date would be midnight in UTC.
  const written = z.iso.date().safeParse(text).success ? `${text}T00:00` : text.replace(' ', 'T');
  if (!z.iso.datetime({ offset: true, local: true }).safeParse(written).success)
    throw new InvalidArgumentError('It is neither a duration nor a time.');
  return Date.parse(written);
}
