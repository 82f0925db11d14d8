/** Suggests the next word of a command line, from what the commands declare. */
import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import type { ConnectionOptions } from '../connection.js';
import { findCommand, operandsOf, optionAwaitingValue, toCommanderSyntax } from './kubectl-syntax.js';

type ListChartNames = (options: ConnectionOptions) => Promise<string[]>;

/** The last word of `argv` is the one that is being typed. A tab separates a candidate from its description. */
export async function complete(
  program: CommandUnknownOpts,
  argv: string[],
  chartNames: ListChartNames,
): Promise<string[]> {
  const [before, typed = ''] = [argv.slice(0, -1), argv.at(-1)];
  const command = findCommand(program, before) ?? program;
  const help = command.createHelp();

  async function candidates(): Promise<string[]> {
    const awaiting = optionAwaitingValue(command, before.at(-1));
    if (awaiting) return awaiting.argChoices ?? [];
    const options = help.visibleOptions(command);
    const assigned = options.find(({ long }) => typed.startsWith(`${long}=`));
    if (assigned) return (assigned.argChoices ?? []).map((choice) => `${assigned.long}=${choice}`);
    if (typed.startsWith('-')) return options.map(({ long, description }) => `${long}\t${description}`);

    const argument = command.registeredArguments[operandsOf(command, before).length - 1]?.name();
    const lacksCommand = command === program && program.commands.some((each) => operandsOf(each, before).length === 0);
    if (lacksCommand || command.name() === 'help')
      return help.visibleCommands(program).map((each) => `${each.name()}\t${each.summary()}`);
    if (argument !== 'NAME') return [];
    command.parseOptions(toCommanderSyntax(program, before));
    return chartNames(command.opts());
  }
  // The shell has already taken `--flag=` off the word that it completes.
  return (await candidates()).filter((each) => each.startsWith(typed)).map((each) => each.replace(/^--[\w-]+=/, ''));
}
