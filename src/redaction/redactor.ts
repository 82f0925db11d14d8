import { Folds } from './folded-lines.js';
import { Forms, isWorthHiding, type Span } from './substrings.js';
import { normalize } from './normalize.js';
import { printedNumber } from './numbers.js';
import { partsOf } from './parts.js';

const MASK = '[redacted]';
/** When a patch is refused, the API server quotes the whole object: as JSON, as JSON in a string, or as a Go map. */
const QUOTED_DATA = /((?:data|stringData)(?:\\*": ?\{|:map\[))[^}\]]+/g;
/** The most that can be left of an escape which has lost its backslash. */
const CUT_ESCAPE = /^[\dA-Za-z_]?[\dA-Fa-f]{0,8}/;

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt' };

/** Removes known secrets from text, in the encodings that Helm and the API server print. */
export class Redactor {
  readonly #exact = new Forms();
  readonly #normalized = new Forms();
  readonly #folds = new Folds();

  /** Each of them, and each of its parts. */
  hide(secrets: string[]): void {
    this.hideWhole(secrets.flatMap((secret) => [secret, ...partsOf(secret)]));
  }

  hideWhole(secrets: string[]): void {
    for (const secret of new Set(secrets.filter(isWorthHiding))) {
      for (const form of formsOf(secret)) this.#exact.add(form);
      for (const line of linesOf(secret)) this.#normalized.add(normalize(line).text);
      const { text } = normalize(secret);
      this.#normalized.add(text);
      this.#folds.add(text);
    }
  }

  redact(text: string): string {
    return masked(text, this.#spansIn(text));
  }

  /** For the end of a longer text, which may have been cut in the middle of a secret. */
  redactTail(text: string): string {
    const rests = [this.#exact.restIn(text)];
    for (let cut = CUT_ESCAPE.exec(text)?.[0].length ?? 0; cut >= 0; cut--) {
      const normal = normalize(text.slice(cut));
      const rest = this.#normalized.restIn(normal.text);
      if (rest > 0) rests.push(cut + normal.original([0, rest])[1]);
    }
    const end = Math.max(...rests);
    return masked(text, end > 0 ? [[0, end], ...this.#spansIn(text)] : this.#spansIn(text));
  }

  #spansIn(text: string): Span[] {
    if (this.#exact.isEmpty) return [];
    const normal = normalize(text);
    return [
      ...this.#exact.spansIn(text),
      ...this.#normalized.spansIn(normal.text).map(normal.original),
      ...this.#folds.spansIn(text),
    ];
  }
}

/** Spans that overlap get one mask. */
function masked(text: string, spans: Span[]): string {
  let [result, hiddenUntil] = ['', 0];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    if (from >= hiddenUntil) result += text.slice(hiddenUntil, from) + MASK;
    hiddenUntil = Math.max(hiddenUntil, to);
  }
  result += text.slice(hiddenUntil);
  return result.includes('Secret') ? result.replace(QUOTED_DATA, `$1${MASK}`) : result;
}

/** Output is redacted a line at a time. */
function linesOf(secret: string): string[] {
  return secret.split(/[\n\r\u2028\u2029]/).map((line) => line.trim());
}

/** These are found as they are, even where a backslash beside one would make its normal form another. */
function formsOf(secret: string): string[] {
  const quoted = (text: string): string => JSON.stringify(text).slice(1, -1);
  // Go writes these three as escapes in JSON.
  const goQuoted = quoted(secret).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const bytes = Buffer.from(secret);
  return [
    ...linesOf(secret),
    ...[secret, goQuoted].map(quoted),
    ...[quoted(quoted(secret)), goQuoted],
    // As YAML writes it in single quotes.
    secret.replaceAll("'", "''"),
    encodeURIComponent(bytes.toString()),
    // As Go's query escaping and %q write it.
    encodeURIComponent(bytes.toString())
      .replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`)
      .replaceAll('%20', '+'),
    quoted(secret).replaceAll('\\u00', '\\x'),
    // As Go's `html` and the path of a URL have it.
    secret.replace(/[&<>"']/g, (sign) => `&${ENTITIES[sign] ?? `#${sign.charCodeAt(0)}`};`),
    encodeURI(bytes.toString()),
    bytes.toString('base64'),
    ...[0, 1, 2].map((offset) => base64Within(bytes, offset)),
  ];
}

/** What the bytes become inside a longer text in base64, if they start `offset` bytes before a group of three. */
function base64Within(bytes: Buffer, offset: number): string {
  return bytes.subarray(offset, bytes.length - ((bytes.length - offset) % 3)).toString('base64');
}

/** The texts that a template may print for a value. */
export function printed(value: unknown): string[] {
  return typeof value === 'number' ? printedNumber(value) : [String(value)];
}
