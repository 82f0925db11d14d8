import { parseArgs } from 'node:util';
import { COMMON_FLAGS, FLAGS, type Command, type Flag, type Flags } from './command.js';
import { approve } from './commands/approve.js';
import { diff } from './commands/diff.js';
import { importRelease } from './commands/import.js';
import { logs } from './commands/logs.js';
import { rollback } from './commands/rollback.js';
import { run } from './commands/run.js';
import { status } from './commands/status.js';
import { wait } from './commands/wait.js';
import { helpFor, overview, usageOf } from './help.js';

export const COMMANDS = [status, wait, logs, diff, approve, run, rollback, importRelease];

type Request = { kind: 'Help'; text: string } | { kind: 'Run'; command: Command; args: string[]; flags: Flags };

// Not strict: Node's own errors run to several lines, and know nothing of which command takes which flag.
const LENIENT = { options: FLAGS, strict: false, tokens: true } as const;

export function commandIn(argv: string[]): Command | undefined {
  const [name] = parseArgs({ ...LENIENT, args: argv }).positionals;
  return COMMANDS.find((command) => command.name === name);
}

export function parse(argv: string[]): Request {
  const { values, positionals, tokens } = parseArgs({ ...LENIENT, args: argv });
  const [name, ...args] = positionals;
  if (name === 'help') return parse([...args, '--help']);
  if (name === undefined) return { kind: 'Help', text: overview(COMMANDS) };
  const command = commandIn(argv);
  if (!command) throw new Error(`unknown command "${name}": use ${COMMANDS.map((each) => each.name).join(', ')}`);
  if (values.help) return { kind: 'Help', text: helpFor(command) };

  const options = tokens.filter((token) => token.kind === 'option');
  const flags: Flags = Object.fromEntries(options.map((option) => [option.name, valueOf(option, command)]));
  if (flags.output && flags.output !== 'json') throw new Error(`-o takes only json, not "${flags.output}"`);
  if (flags.namespace && !/^[a-z0-9-]+$/.test(flags.namespace))
    throw new Error(`"${flags.namespace}" is not the name of a namespace`);
  const required = command.args.filter((arg) => !arg.startsWith('['));
  if (args.length < required.length || args.length > command.args.length || args.includes(''))
    throw new Error(`usage: ${usageOf(command)}`);
  return { kind: 'Run', command, args, flags };
}

function valueOf(
  { name, rawName, value, inlineValue }: { name: string; rawName: string; value?: string; inlineValue?: boolean },
  command: Command,
): string | boolean {
  const flag: Flag | undefined = [...command.flags, ...COMMON_FLAGS].find((each) => each === name);
  if (!flag) throw new Error(`${command.name} has no flag ${rawName}: see kubectl helmchart ${command.name} --help`);
  if (FLAGS[flag].type === 'boolean') {
    if (![undefined, 'true', 'false'].includes(value)) throw new Error(`${rawName} takes no value`);
    return value !== 'false';
  }
  if (value === undefined || (!inlineValue && value.startsWith('-'))) throw new Error(`${rawName} needs a value`);
  // kubectl reads -n=apps as -n apps.
  return rawName.startsWith('--') ? value : value.replace(/^=/, '');
}
