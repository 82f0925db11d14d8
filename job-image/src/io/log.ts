import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunnerReport } from '../../../src/api/runner.js';
import { Redactor } from '../../../src/redaction/redactor.js';

/** All that leaves the container passes through here. */
export class Log {
  readonly #redactor = new Redactor();
  readonly #console: Pick<Console, 'log' | 'error'>;

  constructor(to: Pick<Console, 'log' | 'error'> = console) {
    this.#console = to;
  }

  hide(secrets: string[]): void {
    this.#redactor.hide(secrets);
  }

  async hideSecretsIn(folder: string): Promise<void> {
    if (!existsSync(folder)) return;
    // Loaded late, with its YAML parser: most Jobs have no secrets.
    const { secretsIn } = await import('../../../src/redaction/secrets.js');
    // The kubelet keeps its own bookkeeping in names that start with two dots.
    for (const name of readdirSync(folder).filter((name) => !name.startsWith('..'))) {
      this.#redactor.hide(secretsIn(name, readFileSync(join(folder, name))));
    }
  }

  async hideValues(values: object): Promise<void> {
    const { secretsIn } = await import('../../../src/redaction/secrets.js');
    this.#redactor.hide(secretsIn('values.json', JSON.stringify(values)));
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

  redacted(report: RunnerReport): RunnerReport {
    const redact = <T extends { message: string }>(item: T): T => ({
      ...item,
      message: this.#redactor.redact(item.message),
    });
    return { ...report, error: report.error && redact(report.error), warnings: report.warnings?.map(redact) };
  }
}
