const MASK = '[redacted]';
/** Hiding anything shorter would garble messages, and tell by the gaps what it was. */
const MIN_LENGTH = 4;
/** Common settings. Hiding `logLevel: error` would also hide the word by which Helm's errors are told apart. */
const NOT_SECRET = new Set(['true', 'false', 'null', 'debug', 'info', 'warn', 'warning', 'error']);
/** When a patch is refused, the API server quotes the whole object: as JSON, as JSON in a string, or as a Go map. */
const QUOTED_DATA = /((?:data|stringData)(?:\\*": ?\{|:map\[))[^}\]]+/g;

/** Removes known secrets from text, in the encodings that Helm and the API server print. */
export class Redactor {
  /** For each first few characters, the lengths of the secrets that start so. This keeps `redact` linear. */
  readonly #lengths = new Map<string, Set<number>>();
  readonly #forms = new Set<string>();

  hide(secrets: string[]): void {
    const worthHiding = secrets.filter((secret) => secret.trim().length >= MIN_LENGTH && !NOT_SECRET.has(secret));
    for (const form of worthHiding.flatMap(formsOf).filter((form) => form.length >= MIN_LENGTH)) {
      const start = form.slice(0, MIN_LENGTH);
      this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(form.length));
      this.#forms.add(form);
    }
  }

  redact(text: string): string {
    return this.#redact(text, 0);
  }

  /** For the end of a longer text, which may have been cut in the middle of a secret. */
  redactTail(text: string): string {
    const rest = [...this.#forms].reduce((longest, form) => Math.max(longest, restOf(form, text)), 0);
    return this.#redact(text, rest);
  }

  #redact(text: string, hiddenUntil: number): string {
    let result = hiddenUntil > 0 ? MASK : '';
    for (let at = 0; at < text.length; at++) {
      const end = at + this.#longestAt(text, at);
      if (at >= hiddenUntil) result += end > at ? MASK : text.charAt(at);
      hiddenUntil = Math.max(hiddenUntil, end);
    }
    return result.includes('Secret') ? result.replace(QUOTED_DATA, `$1${MASK}`) : result;
  }

  #longestAt(text: string, at: number): number {
    const lengths = [...(this.#lengths.get(text.slice(at, at + MIN_LENGTH)) ?? [])];
    return Math.max(0, ...lengths.filter((length) => this.#forms.has(text.slice(at, at + length))));
  }
}

/** How much of the text's start could be the end of this secret. */
function restOf(form: string, text: string): number {
  const start = text.slice(0, MIN_LENGTH);
  if (start.length < MIN_LENGTH) return 0;
  for (let at = form.indexOf(start); at >= 0; at = form.indexOf(start, at + 1)) {
    if (text.startsWith(form.slice(at, at + text.length))) return form.length - at;
  }
  return 0;
}

function formsOf(secret: string): string[] {
  const quoted = (text: string): string => JSON.stringify(text).slice(1, -1);
  // Go writes these three as escapes in JSON.
  const goQuoted = quoted(secret).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const bytes = Buffer.from(secret);
  return [
    // Output is redacted a line at a time.
    ...secret.split('\n').map((line) => line.trim()),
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
    bytes.toString('base64'),
    ...[0, 1, 2].map((offset) => base64Within(bytes, offset)),
  ];
}

/** What the bytes become inside a longer text in base64, if they start `offset` bytes before a group of three. */
function base64Within(bytes: Buffer, offset: number): string {
  return bytes.subarray(offset, bytes.length - ((bytes.length - offset) % 3)).toString('base64');
}

/** Helm holds every number as a float, and prints a large one with an exponent. */
export function printed(value: unknown): string[] {
  if (typeof value !== 'number') return [String(value)];
  return Math.abs(value) < 1e6 ? [String(value)] : [String(value), value.toExponential().replace(/e\+(\d)$/, 'e+0$1')];
}
