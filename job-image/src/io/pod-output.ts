/** Copies what a release's pods say into the Job's log, redacted and within bounds. */
import { createInterface } from 'node:readline';
import type { Redactor } from '../../../src/redaction/redactor.js';
import type { Api } from './api.js';

const MAX_LINES = { container: 200, job: 2000 };
const MAX_LINE_LENGTH = 500;
const MAX_BYTES = 500_000;

export interface Container {
  namespace: string;
  pod: string;
  name: string;
}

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
    const redacted = this.#redactor.redact(text);
    return redacted.length > MAX_LINE_LENGTH ? `${redacted.slice(0, MAX_LINE_LENGTH)} [...]` : redacted;
  }

  /** `quoted` is the part that the runner did not write. */
  print(prefix: string, quoted: string): void {
    if (++this.#lines <= MAX_LINES.job) this.#print(prefix + this.quote(quoted).replace(/[\r\n]+/g, ' '));
    if (this.#lines === MAX_LINES.job) this.#print('That is all that this log shows of the rollout and its pods.');
  }

  /**
   * `query` is that of the API server's `log`. Says whether it has printed anything, which it has not if the log may not
   * be read, or has gone.
   */
  async copyLog(api: Api, { namespace, pod, name }: Container, query: string, signal: AbortSignal): Promise<boolean> {
    const path = `/api/v1/namespaces/${namespace}/pods/${pod}/log?container=${name}&limitBytes=${MAX_BYTES}&${query}`;
    const response = await api.endpoint({ method: 'GET', path, headers: {}, signal });
    if (response.statusCode !== 200) {
      response.resume();
      return false;
    }
    let [lines, bytes] = [0, 0];
    for await (const line of createInterface({ input: response })) {
      bytes += Buffer.byteLength(line) + 2;
      // The limit on bytes may have cut this line, and a secret in it.
      const isOver = ++lines > MAX_LINES.container || bytes >= MAX_BYTES;
      this.print(`${pod}/${name} | `, isOver ? '[the rest is left out]' : line);
      if (isOver) break;
    }
    response.destroy();
    return lines > 0;
  }
}
