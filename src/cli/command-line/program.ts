/** The root command, which holds the others. */
import { CommanderError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { DIFF_ERROR_CODE } from '../commands/diff.js';
import { COMMANDS } from '../commands/index.js';
import { baseCommand } from './base-command.js';
import { KUBECTL_STYLE, PROGRAM_NAME } from './help.js';
import { addNegatedFlags, findCommand, toCommanderSyntax } from './kubectl-syntax.js';
import type { Terminal } from './terminal.js';

export function createProgram(terminal: Terminal): CommandUnknownOpts {
  const commands = COMMANDS.map((create) => create(terminal));

  function printHelp(name: string | undefined): void {
    const command = name === undefined || name === 'help' ? program : commands.find((each) => each.name() === name);
    if (!command) throw new Error(`unknown command "${name}": use ${commands.map((each) => each.name()).join(', ')}`);
    command.outputHelp();
  }

  // The root's own action runs only if the line names no known command.
  const program: CommandUnknownOpts = baseCommand(PROGRAM_NAME)
    .description("Inspect and steer helm-controller's HelmCharts.")
    .addHelpText('after', `\nUse "${PROGRAM_NAME} COMMAND --help" for more about one.`)
    .argument('[COMMAND...]')
    .passThroughOptions()
    .action(([name]) => printHelp(name));
  for (const command of commands) program.addCommand(command);
  program.addCommand(baseCommand('help').argument('[COMMAND]').action(printHelp), { hidden: true });

  for (const command of [program, ...program.commands]) {
    addNegatedFlags(command);
    command
      .configureHelp(KUBECTL_STYLE)
      .configureOutput({ writeOut: (text) => terminal.print(text.trimEnd()), outputError: () => undefined })
      .exitOverride();
  }
  return program;
}

/** Runs a command line. It throws if the line is wrong or the command fails, and the caller prints that error. */
export async function runProgram(program: CommandUnknownOpts, argv: string[]): Promise<void> {
  try {
    await program.parseAsync(toCommanderSyntax(program, argv), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Commander also throws once it has printed the help.
    if (error.exitCode !== 0) throw new Error(error.message.replace(/^error: /, ''), { cause: error });
  }
}

/** A failed `diff` must not exit with 1, which means "changes", even if a flag has taken the word "diff" as its value. */
export function errorCodeFor(program: CommandUnknownOpts, argv: string[]): number {
  const command = findCommand(program, argv);
  const isDiff = command ? command.name() === 'diff' : argv.includes('diff');
  return isDiff ? DIFF_ERROR_CODE : 1;
}
