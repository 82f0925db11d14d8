/** What may come next on a command line. */
import { commandIn, skim } from './kubectl-syntax.js';
import { COMMON_FLAGS, FLAGS, type FlagInfo, type Flags } from './options.js';
import { COMMANDS } from '../commands/index.js';

/** The last of `argv` is the word that is being typed. A tab puts a description after a candidate. */
export async function complete(argv: string[], chartNames: (flags: Flags) => Promise<string[]>): Promise<string[]> {
  const [before, typed = ''] = [argv.slice(0, -1), argv.at(-1)];
  const command = commandIn(before);
  const flags = [...(command?.flags ?? []), ...COMMON_FLAGS].map((name) => {
    const info: FlagInfo = FLAGS[name];
    return { ...info, name, choices: (name === 'output' && command?.formats) || info.choices };
  });
  const awaited = flags.find(
    ({ name, short, value }) => value && [`--${name}`, `-${short}`].includes(before.at(-1) ?? ''),
  );

  async function candidates(): Promise<readonly string[]> {
    const { words, flags: given } = skim(before);
    if (awaited) return awaited.choices ?? [];
    const joined = flags.find(({ name }) => typed.startsWith(`--${name}=`));
    if (joined) return (joined.choices ?? []).map((choice) => `--${joined.name}=${choice}`);
    if (typed.startsWith('-')) return flags.map(({ name, help }) => `--${name}\t${help}`);
    if (['', 'help'].includes(words.join(' '))) return COMMANDS.map(({ name, summary }) => `${name}\t${summary}`);
    return /\bNAME\b/.test(command?.args[words.length - 1] ?? '') ? chartNames(given) : [];
  }
  // The shell has already taken `--flag=` off the word that it completes.
  return (await candidates()).filter((each) => each.startsWith(typed)).map((each) => each.replace(/^--[\w-]+=/, ''));
}
