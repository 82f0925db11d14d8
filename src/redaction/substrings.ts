/** Hiding anything shorter would garble messages, and tell by the gaps what it was. */
export const MIN_LENGTH = 4;
/** Common settings. Hiding `logLevel: error` would also hide the word by which Helm's errors are told apart. */
const NOT_SECRET = new Set(['true', 'false', 'null', 'debug', 'info', 'warn', 'warning', 'error']);

/** From the first character up to, and without, the second. */
export type Span = [number, number];

export function isWorthHiding(text: string): boolean {
  return text.trim().length >= MIN_LENGTH && !NOT_SECRET.has(text);
}

/** Texts to be found inside others. */
export class Forms {
  /** For each first few characters, the lengths of the forms that start so. This keeps a search linear. */
  readonly #lengths = new Map<string, Set<number>>();
  readonly #forms = new Set<string>();

  get isEmpty(): boolean {
    return this.#forms.size === 0;
  }

  add(form: string): void {
    if (!isWorthHiding(form)) return;
    const start = form.slice(0, MIN_LENGTH);
    this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(form.length));
    this.#forms.add(form);
  }

  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let at = 0; at < text.length; at++) {
      const length = this.longestAt(text, at);
      if (length > 0) spans.push([at, at + length]);
    }
    return spans;
  }

  longestAt(text: string, at: number): number {
    let longest = 0;
    for (const length of this.#lengths.get(text.slice(at, at + MIN_LENGTH)) ?? []) {
      const fits = length > longest && at + length <= text.length;
      if (fits && this.#forms.has(text.slice(at, at + length))) longest = length;
    }
    return longest;
  }

  /** How much of the text's start could be the end of a form. */
  restIn(text: string): number {
    return [...this.#forms].reduce((longest, form) => Math.max(longest, restOf(form, text)), 0);
  }
}

function restOf(form: string, text: string): number {
  const start = text.slice(0, MIN_LENGTH);
  if (start.length < MIN_LENGTH) return 0;
  for (let at = form.indexOf(start); at >= 0; at = form.indexOf(start, at + 1)) {
    if (text.startsWith(form.slice(at, at + text.length))) return Math.min(form.length - at, text.length);
  }
  return 0;
}
