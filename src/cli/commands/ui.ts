import { InvalidArgumentError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { baseCommand } from '../command-line/base-command.js';
import type { Terminal } from '../command-line/terminal.js';

export function uiCommand({ print, note, warn }: Terminal): CommandUnknownOpts {
  return baseCommand('ui')
    .summary('Open a page that shows every chart, and what waits for you')
    .description(
      `It serves the page on this machine's loopback interface until you press Ctrl-C, with your own credentials.
It shows every namespace that you may see, or only that of -n.
With --context several times, it shows those clusters side by side.`,
    )
    .option('--port <PORT>', 'The port (default: any that is free)', parsePort)
    .option('--no-open', 'Only print the address')
    .action(async (options) => {
      // It is a bundle of its own, which no other command has to load.
      const { servePage } = await import('../ui/serve.js');
      const page = await servePage(options);
      print(page.address);
      note('Whoever has this address acts with your rights. Press Ctrl-C to stop.');
      if (options.open)
        await page.openBrowser().catch(() => warn('no browser could be started, so open the address yourself'));
    });
}

function parsePort(value: string): number {
  if (!/^\d{1,5}$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.');
  return Number(value);
}
