/**
 * kubectl accepts three forms that Commander does not: a command's flag before the command, `-n=apps`, and
 * `--follow=false`. This module rewrites them, and leaves all parsing to Commander.
 */
import { Option, type CommandUnknownOpts } from '@commander-js/extra-typings';

/** Gives each boolean flag the hidden `--no-` form to which `--flag=false` is rewritten. */
export function addNegatedFlags(command: CommandUnknownOpts): void {
  for (const option of command.options.filter((each) => each.isBoolean()))
    command.addOption(new Option(`--no-${option.name()}`).hideHelp());
}

export function toCommanderSyntax(program: CommandUnknownOpts, argv: string[]): string[] {
  const command = findCommand(program, argv);
  const words = command ? withCommandFirst(command, argv) : argv;
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  return words.flatMap((word, index) => (index < end ? rewriteAssignment(command ?? program, word) : word));
}

/** Finds the command that a line names, even if the line is wrong or unfinished. */
export function findCommand(program: CommandUnknownOpts, argv: string[]): CommandUnknownOpts | undefined {
  return program.commands.find((command) => operandsOf(command, argv)[0] === command.name());
}

/** Returns the words that are neither flags nor the values of this command's flags. */
export function operandsOf(command: CommandUnknownOpts, argv: string[]): string[] {
  return argv.filter((_, index) => isOperand(command, argv, index));
}

/** Returns the option that takes the word after `flag` as its value, as `-n` and `-An` do. */
export function optionAwaitingValue(command: CommandUnknownOpts, flag = ''): Option | undefined {
  const name = withoutLeadingSwitches(command, flag);
  return command.options.find(({ required, short, long }) => required && (name === short || name === long));
}

function withCommandFirst(command: CommandUnknownOpts, argv: string[]): string[] {
  const at = argv.findIndex((_, index) => isOperand(command, argv, index));
  return [command.name(), ...argv.toSpliced(at, 1)];
}

function isOperand(command: CommandUnknownOpts, argv: string[], index: number): boolean {
  return !argv[index]?.startsWith('-') && !optionAwaitingValue(command, argv[index - 1]);
}

/** Reduces a group of short flags, such as `-An`, to its last flag. */
function withoutLeadingSwitches(command: CommandUnknownOpts, flag: string): string {
  const isGroup =
    flag.length > 2 && command.options.some((each) => each.isBoolean() && each.short === flag.slice(0, 2));
  return isGroup ? withoutLeadingSwitches(command, `-${flag.slice(2)}`) : flag;
}

function rewriteAssignment(command: CommandUnknownOpts, word: string): string[] {
  const [, flag = '', value = ''] = /^(-[\w-]+)=(.*)/s.exec(word) ?? [];
  // Someone who writes `--help=false` is better served by the help than by running the command.
  if (flag === '--help' || flag === '-h') return [flag];
  if (optionAwaitingValue(command, flag)) return [flag, value];

  const name = withoutLeadingSwitches(command, flag);
  const option = command.options.find(({ short, long }) => name === short || name === long);
  if (option && value === 'true') return [flag];
  return option && value === 'false' ? [flag, `--no-${option.name()}`] : [word];
}
