/**
 * YAML, JSON, TOML and Go each quote, escape and fold a text in their own way, and charts nest them to any depth. So a
 * secret and the output are both brought to a form that none of this changes, and are compared there.
 */
import type { Span } from './substrings.js';

/** A run of plain characters, an escape with any number of backslashes, or one other character. */
const TOKEN =
  /([^\\'"\s\p{Cc}]+)|\\+(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0abefnrtvLNP_]))?|[^]/gu;

export interface Normalized {
  /** Words with one space between them. Escapes are decoded, and quotes and backslashes are left out. */
  text: string;
  /** Where a part of `text` is in the original. */
  original: (span: Span) => Span;
}

export function normalize(original: string): Normalized {
  const parts: string[] = [];
  const [starts, ends] = [new Int32Array(original.length), new Int32Array(original.length)];
  let length = 0;
  for (const { 0: token, 1: plain, 2: code, 3: control, index } of original.matchAll(TOKEN)) {
    const part = plain ?? (control ? ' ' : meaningOf(code ? String.fromCodePoint(parseInt(code.slice(1), 16)) : token));
    if (part === '' || (part === ' ' && (parts.at(-1) ?? ' ') === ' ')) continue;
    parts.push(part);
    for (let at = 0; at < part.length; at++, length++) {
      starts[length] = plain ? index + at : index;
      ends[length] = plain ? index + at + 1 : index + token.length;
    }
  }
  return { text: parts.join('').trimEnd(), original: ([from, to]) => [starts[from] ?? 0, ends[to - 1] ?? 0] };
}

function meaningOf(sign: string): string {
  if (/^[\\'"]/.test(sign)) return '';
  return /[\s\p{Cc}]/u.test(sign) ? ' ' : sign;
}
