/** Colour and layout. */
import { stripVTControlCharacters, styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (style: Style, text: string) => string;

export interface Screen {
  paint: Paint;
  /** The number of columns, or Infinity if the output is not a terminal. */
  width: number;
}

const GAP = 3;

export function wantsColour(isTerminal: boolean | undefined, env: Record<string, string | undefined>): boolean {
  return !!isTerminal && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function painter(inColour: boolean): Paint {
  // Whether styleText itself looks at the stream and NO_COLOR depends on Node's version.
  return (style, text) => (inColour && text ? styleText(style, text, { validateStream: false }) : text);
}

export function table(rows: string[][]): string {
  const widthOf = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column]))));
  const padded = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell) + GAP);
  return rows.map((row) => row.map(padded).join('').trimEnd()).join('\n');
}

/** Removes control characters, so that text from a chart or a manifest cannot control the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Lays out a label with word-wrapped text beside it. Escape sequences are removed from the text. */
export function beside(label: string, text: string, width: number): string {
  const margin = stripVTControlCharacters(label).length;
  const lines = stripVTControlCharacters(text)
    .split('\n')
    .flatMap((line) => wrap(line, Math.max(width - margin, 20)));
  return (label + lines.join(`\n${' '.repeat(margin)}`)).trimEnd();
}

function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Formats an age roughly as kubectl does, in the largest unit that gives at least 2. */
export function age(timestamp: string, now: number): string {
  const seconds = Math.max(Math.floor((now - Date.parse(timestamp)) / 1000), 0);
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, size] = units.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function json(value: unknown): string {
  return JSON.stringify(value, undefined, 4);
}
