/** Where a command sends its output and its exit code. */
import { beside, painter, wantsColour, type Screen, type Style } from '../output/text.js';

export interface Terminal {
  screen: Screen;
  /** Writes a line of the result to stdout. */
  print: (text: string) => void;
  /** Writes a line that is only meant for a person to stderr. */
  note: (text: string) => void;
  warn: (text: string) => void;
  /** A command that neither calls this nor throws exits with 0. */
  setExitCode: (code: number) => void;
}

export function processTerminal(): Terminal {
  const { stdout, stderr, env } = process;
  return {
    screen: { paint: painter(wantsColour(stdout.isTTY, env)), width: stdout.columns || Infinity },
    print: (text) => stdout.write(`${text}\n`),
    note: (text) => stderr.write(`${text}\n`),
    warn: (text) => printLabelled('yellow', 'warning:', text),
    setExitCode: (code) => (process.exitCode = code),
  };
}

export function printError(text: string): void {
  printLabelled('red', 'error:', text);
}

function printLabelled(style: Style, label: string, text: string): void {
  const { stderr, env } = process;
  const paint = painter(wantsColour(stderr.isTTY, env));
  stderr.write(`${beside(`${paint(style, label)} `, text, stderr.columns || Infinity)}\n`);
}
