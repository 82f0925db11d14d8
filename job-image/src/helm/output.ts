/** Reads what Helm prints. It may say other things on either stream, such as what it has pulled. */

const MAX_ERROR_LINES = 200;
const ERROR = 'Error: ';
const PLUGIN_FAILED = /^Error: .*plugin .* (exited with error|failed to invoke)/;

/** The result of `--output=json`, which is one line, and the last that is an object. */
export function jsonIn(stdout: string): unknown {
  const line = stdout.split('\n').findLast((each) => each.startsWith('{"'));
  if (!line) throw new Error('Helm printed no JSON');
  try {
    return JSON.parse(line);
  } catch {
    // The parser's own error would quote the text, which may be a Secret's.
    throw new Error('Helm printed JSON that cannot be read');
  }
}

/** Picks Helm's error out of its standard error, line by line. It is the last thing that Helm says. */
export class ErrorReader {
  readonly #lines: string[] = [];

  /** Returns whether the line is part of the error. */
  read(line: string): boolean {
    const belongs = this.#lines.length > 0 || line.startsWith(ERROR);
    // A plugin has said why, and Helm only adds a dump of how it has run that.
    if (this.#lines.length > 0 && PLUGIN_FAILED.test(line)) return true;
    if (belongs && this.#lines.length < MAX_ERROR_LINES) this.#lines.push(line);
    return belongs;
  }

  get message(): string {
    return this.#lines.join('\n').slice(ERROR.length).trim();
  }
}
