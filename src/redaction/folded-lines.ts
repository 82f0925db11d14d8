/**
 * `toYaml` folds a text at spaces, and a log is redacted a line at a time. No line then holds the whole secret, but
 * each part of it touches the start of an indented line or the end of a long one.
 */
import { Forms, isWorthHiding, type Span } from './substrings.js';
import { normalize } from './normalize.js';

/** Helm folds a line only once it is longer than this. */
const FOLD_COLUMN = 80;

export class Folds {
  readonly #words = new Set<string>();
  readonly #lineStart = new Edge();
  /** The end of a line is the start of that line read backwards. */
  readonly #lineEnd = new Edge();

  /** Takes a normalized secret. */
  add(secret: string): void {
    const words = secret.split(' ');
    if (words.length < 2) return;
    for (const word of words.filter(isWorthHiding)) this.#words.add(word);
    this.#lineStart.add(words);
    this.#lineEnd.add(backwards(secret).split(' '));
  }

  spansIn(text: string): Span[] {
    if (this.#lineStart.isEmpty) return [];
    return [...text.matchAll(/.+/g)].flatMap(({ 0: line, index }) =>
      this.#spansInLine(line).map(([from, to]): Span => [index + from, index + to]),
    );
  }

  #spansInLine(line: string): Span[] {
    const [isIndented, isLong] = [/^\s/.test(line), line.length > FOLD_COLUMN];
    if (!isIndented && !isLong) return [];
    const { text, original } = normalize(line);
    if (isIndented && isLong && this.#words.has(text)) return [original([0, text.length])];
    const spans: Span[] = [
      [0, isIndented ? this.#lineStart.lengthIn(text) : 0],
      [text.length - (isLong ? this.#lineEnd.lengthIn(backwards(text)) : 0), text.length],
    ];
    return spans.filter(([from, to]) => isWorthHiding(text.slice(from, to))).map(original);
  }
}

/** Finds how much of a line's start carries on a secret from the line before. */
class Edge {
  readonly #neighbours = new Set<string>();
  /** The last word of each secret, and its last two. Other text may follow these without a space. */
  readonly #endings = new Forms();

  get isEmpty(): boolean {
    return this.#neighbours.size === 0;
  }

  add(words: string[]): void {
    for (let at = 1; at < words.length; at++) this.#neighbours.add(`${words[at - 1]} ${words[at]}`);
    for (const count of [1, 2]) this.#endings.add(words.slice(-count).join(' '));
  }

  lengthIn(line: string): number {
    const [first = '', ...rest] = line.split(' ');
    let [last, lastAt, length] = [first, 0, 0];
    for (const word of rest) {
      if (!this.#neighbours.has(`${last} ${word}`)) break;
      lastAt += last.length + 1;
      last = word;
      length = lastAt + word.length;
    }
    return Math.max(length, lastAt + this.#endings.longestAt(line, lastAt));
  }
}

function backwards(text: string): string {
  return text.split('').reverse().join('');
}
