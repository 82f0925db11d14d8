import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { progressLine, type Phase } from '../../../src/api/runner/progress.js';
import { Redactor } from '../../../src/redaction/redactor.js';
import { PodOutput } from './pod-output.js';

export interface Warning {
  reason: string;
  message: string;
}

/** All that leaves the container passes through here. */
export class Log {
  readonly #redactor = new Redactor();
  readonly pods = new PodOutput(this.#redactor, (text) => this.info(text));
  readonly #tag = randomBytes(4).toString('hex');
  readonly #console: Pick<Console, 'log' | 'error'>;
  readonly #warnings: Warning[] = [];

  constructor(to: Pick<Console, 'log' | 'error'> = console) {
    this.#console = to;
  }

  hide(secrets: string[]): void {
    this.#redactor.hide(secrets);
  }

  /** For texts whose parts the caller has judged already. */
  hideWhole(secrets: string[]): void {
    this.#redactor.hideWhole(secrets);
  }

  async hideSecretsIn(folder: string): Promise<void> {
    if (!existsSync(folder)) return;
    // Loaded late, with its YAML parser: most Jobs have no secrets.
    const { secretsIn } = await import('../../../src/redaction/secrets.js');
    // The kubelet keeps its own bookkeeping in names that start with two dots.
    for (const name of readdirSync(folder).filter((name) => !name.startsWith('..'))) {
      this.hide(secretsIn(name, readFileSync(join(folder, name))));
    }
  }

  async hideValues(values: object): Promise<void> {
    const { secretsIn } = await import('../../../src/redaction/secrets.js');
    this.hide(secretsIn('values.json', JSON.stringify(values)));
  }

  redact(text: string): string {
    return this.#redactor.redact(text);
  }

  info(text: string): void {
    this.#console.log(this.#redactor.redact(text));
  }

  error(text: string): void {
    this.#console.error(this.#redactor.redact(text));
  }

  /** For the controller too, which reads it while the Job runs. */
  report(phase: Phase, message: string): void {
    this.#console.log(progressLine(this.#tag, { phase, message: this.redact(message) }));
  }

  /** For what the user should also hear of as an event. `brief` is for a message that would not fit in one. */
  warn(reason: string, message: string, brief = message): void {
    if (this.#warnings.some((each) => each.message === brief)) return;
    this.error(`Warning: ${message}`);
    this.#warnings.push({ reason, message: brief });
  }

  get warnings(): Warning[] {
    return this.#warnings.map(({ reason, message }) => ({ reason, message: this.redact(message) }));
  }

  /** For a step that only adds to what the user is told, and so must not change the result. */
  async tryTo<T>(what: string, step: Promise<T>): Promise<T | undefined> {
    return step.catch((error: unknown) => void this.error(`Cannot ${what}: ${(error as Error).message}`));
  }
}
