/** Copies what a release's pods say into the Job's log, redacted and within bounds. */
import type { Redactor } from '../../../src/redaction/redactor.js';
import type { Api } from './api.js';
import { readLog, type Container } from './container-log.js';

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 500;

export class PodOutput {
  readonly #redactor: Redactor;
  readonly #print: (text: string) => void;
  readonly #preparations: (() => Promise<void>)[] = [];
  #lines = 0;

  constructor(redactor: Redactor, print: (text: string) => void) {
    this.#redactor = redactor;
    this.#print = print;
  }

  /** For work that is needed only once a pod may have something to say. */
  beforeQuoting(preparation: () => Promise<void>): void {
    this.#preparations.push(preparation);
  }

  /** It has to be awaited before any of the methods below is called. */
  async prepare(): Promise<void> {
    await Promise.all(this.#preparations.map((preparation) => preparation()));
  }

  /** It is cut only after it is redacted, since half a secret would not be found. */
  quote(text: string): string {
    return shorten(this.#redactor.redact(text));
  }

  /** Of a long line that was written over, as a progress bar is, it keeps the end. */
  quoteLogLine(line: string): string {
    const redacted = this.#redactor.redact(line).trimEnd();
    const flat = redacted.replace(/\r+/g, ' ');
    return flat !== redacted && flat.length > MAX_LINE_LENGTH ? `[...] ${flat.slice(-MAX_LINE_LENGTH)}` : shorten(flat);
  }

  /** `quoted` is the part that the runner did not write. */
  print(prefix: string, quoted: string): void {
    this.#printWithinLimit(prefix + this.quote(quoted).replace(/[\r\n]+/g, ' '));
  }

  /** Returns the number of lines, or undefined if the log may not be read, or has gone. */
  async copyLog(api: Api, container: Container, query: string, signal: AbortSignal): Promise<number | undefined> {
    let count = 0;
    try {
      for await (const line of readLog(api, container, query, signal)) {
        this.#printWithinLimit(`${container.pod}/${container.name} | ${this.quoteLogLine(line)}`);
        count++;
      }
      return count;
    } catch {
      // A log only explains the result, and never decides it.
      return count || undefined;
    }
  }

  #printWithinLimit(line: string): void {
    if (++this.#lines <= MAX_LINES) this.#print(line);
    if (this.#lines === MAX_LINES) this.#print('That is all that this log shows of the rollout and its pods.');
  }
}

function shorten(text: string): string {
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)} [...]` : text;
}
