import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { baseCommand } from '../command-line/base-command.js';
import { jsonOption } from '../command-line/options.js';
import type { Terminal } from '../command-line/terminal.js';
import { openConnection } from '../connection.js';
import { diagnose, type Finding } from '../installation/diagnosis.js';
import { beside, json, type Style } from '../output/text.js';

const STYLES: Record<Finding['level'], Style> = { ok: 'green', note: 'yellow', problem: 'red' };

export function doctorCommand({ screen, print, setExitCode }: Terminal): CommandUnknownOpts {
  return baseCommand('doctor')
    .summary('Check the installation, and say what to do about each finding')
    .description('Exits 0 if there is no problem. It changes nothing, and needs the right to read across the cluster.')
    .addOption(jsonOption)
    .action(async (options) => {
      const findings = await diagnose(openConnection(options).cluster);
      if (options.output) print(json({ items: findings }));
      else
        for (const { level, message } of findings)
          print(beside(screen.paint(STYLES[level], level.padEnd(9)), message, screen.width));
      if (findings.some(({ level }) => level === 'problem')) setExitCode(1);
    });
}
