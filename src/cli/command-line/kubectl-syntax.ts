/** Commander reads the command line and writes the help. This makes it follow kubectl's habits. */
import { Command as Commander, CommanderError, Option, type HelpConfiguration } from 'commander';
import { COMMON_FLAGS, FLAGS, type Command, type Flag, type Flags, type FlagInfo } from './options.js';
import { COMMANDS } from '../commands/index.js';

const PROGRAM = 'kubectl helmchart';
const infoOf = (flag: Flag): FlagInfo => FLAGS[flag];
const allBut = (left: Flag): Flag[] => (Object.keys(FLAGS) as Flag[]).filter((flag) => flag !== left);

const KUBECTL_STYLE: HelpConfiguration = {
  helpWidth: 120,
  styleTitle: (title) => title.replace('Options', 'Flags'),
  optionTerm: ({ flags, short }) => (short ? '' : '    ') + flags.replace(/[[\]]/g, ''),
};

type Request =
  { kind: 'Help'; text: string } | { kind: 'Run'; command: Command; args: string[]; flags: Flags; contexts: string[] };

/** Whatever can be made of a command line, even one that is wrong or unfinished. Flags may come before the command. */
export function skim(argv: string[]): { words: string[]; flags: Flags } {
  return skimWith(flagsFor(argv), argv);
}

/** As in kubectl, `-f` names a file, except where it follows a log. */
function flagsFor(argv: string[]): Flag[] {
  const [name] = skimWith(allBut('filename'), argv).words;
  const follows = COMMANDS.some((command) => command.name === name && command.flags.includes('follow'));
  return allBut(follows ? 'filename' : 'follow');
}

function skimWith(flags: Flag[], argv: string[]): { words: string[]; flags: Flags } {
  const parser = parserWith(flags, false);
  const { operands, unknown } = parser.parseOptions(respelled(argv, flags));
  return { words: [...operands, ...unknown.filter((arg) => !arg.startsWith('-'))], flags: flagsIn(parser) };
}

export function commandIn(argv: string[]): Command | undefined {
  const [name] = skim(argv).words;
  return COMMANDS.find((command) => command.name === name);
}

/** In a line that is wrong, a flag may have swallowed the command. `diff` must still not exit as if it had found changes. */
export function errorCodeFor(argv: string[]): number {
  return (commandIn(argv) ?? COMMANDS.find(({ name }) => argv.includes(name)))?.errorCode ?? 1;
}

export function parse(argv: string[]): Request {
  const skimmed = skim(argv);
  const [name, ...rest] = skimmed.words;
  if (name === 'help') return parse([...rest, '--help']);
  if (name === undefined) {
    parserWith(flagsFor(argv), true).parseOptions(respelled(argv, flagsFor(argv)));
    return { kind: 'Help', text: overview() };
  }
  const command = commandIn(argv);
  if (!command) throw new Error(`unknown command "${name}": use ${COMMANDS.map((each) => each.name).join(', ')}`);
  const parser = parserFor(command);
  if (skimmed.flags.help) return { kind: 'Help', text: parser.helpInformation().trimEnd() };

  const contexts = new Set<string>();
  parser.on('option:context', (context: string) => contexts.add(context));
  try {
    parser.parse(respelled(argv, flagsFor(argv)), { from: 'user' });
  } catch (error) {
    throw error instanceof CommanderError ? new Error(reworded(error, command)) : error;
  }
  const [args, flags] = [parser.args.slice(1), flagsIn(parser)];
  const { formats = ['json'] } = command;
  if (flags.output && !formats.includes(flags.output))
    throw new Error(`-o takes only ${formats.join(' or ')}, not "${flags.output}"`);
  if (flags.namespace && !/^[a-z0-9-]+$/.test(flags.namespace))
    throw new Error(`"${flags.namespace}" is not the name of a namespace`);
  if (args.includes('')) throw new Error(`usage: ${usageOf(command)}`);
  return { kind: 'Run', command, args, flags, contexts: [...contexts] };
}

function parserFor(command: Command): Commander {
  // The command's name is its first argument, so that flags may come before it.
  const expected = ['COMMAND', ...command.args].map((arg) => (arg.startsWith('[') ? arg : `<${arg}>`));
  return parserWith([...command.flags, ...COMMON_FLAGS], true)
    .arguments(expected.join(' '))
    .description(`${command.summary}.\n\n${command.details}`)
    .configureHelp({ ...KUBECTL_STYLE, commandUsage: () => usageOf(command) });
}

function overview(): string {
  const program = parserWith(COMMON_FLAGS, true)
    .name(PROGRAM)
    .usage('COMMAND [flags]')
    .description("Inspect and steer helm-controller's HelmCharts.")
    .helpCommand(false)
    .configureHelp({ ...KUBECTL_STYLE, subcommandTerm: (each) => `${each.name()} ${each.usage()}`.trim() });
  for (const { name, args, summary } of COMMANDS) program.command(name).usage(args.join(' ')).summary(summary);
  return `${program.helpInformation()}\nUse "${PROGRAM} COMMAND --help" for more about one.`;
}

function parserWith(flags: Flag[], needsValues: boolean): Commander {
  const parser = new Commander()
    .helpOption(false)
    .exitOverride()
    .configureOutput({ writeErr: () => undefined });
  for (const name of flags) {
    const { short, value, repeats, help } = infoOf(name);
    const term = `${short ? `-${short}, ` : ''}--${name}`;
    // So that `-n -A` does not name a namespace, the value is optional to Commander, and then demanded here.
    const option = new Option(value ? `${term} [${value}]` : term, help);
    parser.addOption(repeats ? option.argParser((given, all: string[] = []) => [...all, given]) : option);
    if (!value) parser.addOption(new Option(`--no-${name}`).hideHelp());
    if (value && needsValues) parser.on(`option:${name}`, (given: unknown) => demand(given, name));
  }
  return parser;
}

function demand(value: unknown, name: Flag): void {
  const { short } = infoOf(name);
  if (typeof value !== 'string') throw new Error(`${short ? `-${short}` : `--${name}`} needs a value`);
}

function flagsIn(parser: Commander): Flags {
  const given = parser.options.filter(
    (each) => !each.negate && parser.getOptionValueSource(each.attributeName()) === 'cli',
  );
  return Object.fromEntries(given.map((each) => [each.name(), parser.getOptionValue(each.attributeName()) as unknown]));
}

/** kubectl also takes `-n=apps`, `-An=apps` and `--follow=false`. */
function respelled(argv: string[], flags: Flag[]): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return [...argv.slice(0, end).flatMap((arg) => withoutEqualsSign(arg, flags)), ...argv.slice(end)];
}

function withoutEqualsSign(arg: string, flags: Flag[]): string[] {
  const switches = flags.map(infoOf).map(({ short, value }) => (value ? '' : short));
  const pattern = new RegExp(`^(?:--([\\w-]+)|-([${switches.join('')}]*)(\\w))=(.*)`, 's');
  const [, long, group, short, value = ''] = pattern.exec(arg) ?? [];
  const name = flags.find((each) => each === long || (short && infoOf(each).short === short));
  if (!name) return [arg];
  const before = group ? [`-${group}`] : [];
  if ('value' in FLAGS[name]) return [...before, `--${name}=${value}`];
  // Whoever writes `--help=false` is better served by the help than by the command.
  if (name === 'help' || value === 'true') return [...before, `--${name}`];
  return [...before, value === 'false' ? `--no-${name}` : arg];
}

function reworded({ code, message }: CommanderError, command: Command): string {
  if (code !== 'commander.unknownOption') return `usage: ${usageOf(command)}`;
  const [, flag = '', hasValue] = /'([^'=]*)(=?)/.exec(message.replace('--no-', '--')) ?? [];
  if (hasValue && command.flags.some((each) => `--${each}` === flag)) return `${flag} takes no value`;
  return `${command.name} has no flag ${flag}: see ${PROGRAM} ${command.name} --help`;
}

function usageOf({ name, args }: Command): string {
  return [PROGRAM, name, ...args, '[flags]'].join(' ');
}
