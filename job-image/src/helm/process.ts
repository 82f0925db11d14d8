import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Failure } from '../failure.js';
import type { Log } from '../io/log.js';

const MAX_ERROR_LINES = 200;

/** Runs Helm with its output going to the Job's log, and passes SIGTERM on so that Helm can record the interruption. */
export class Helm {
  readonly isVersion4: boolean;
  readonly #log: Log;
  readonly #stopping: AbortSignal;

  constructor(version: string | undefined, log: Log, stopping: AbortSignal) {
    this.#log = log;
    this.isVersion4 = !/^v?3\./.test(version ?? '');
    this.#stopping = stopping;
  }

  /** Throws a Failure with Helm's error. */
  async run(args: string[]): Promise<void> {
    await this.#spawn(args, (line) => this.#log.info(line));
  }

  /** Like `run`, but returns Helm's failure. An interruption is still thrown, since nothing may follow it. */
  async failureOf(args: string[]): Promise<Failure | undefined> {
    try {
      await this.run(args);
      return undefined;
    } catch (error) {
      if (error instanceof Failure && error.reason !== 'JobInterrupted') return error;
      throw error;
    }
  }

  /** Like `run`, but returns the output instead of logging it. */
  async read(args: string[]): Promise<string> {
    const lines: string[] = [];
    await this.#spawn(args, (line) => lines.push(line));
    return lines.join('\n');
  }

  async #spawn(args: string[], onOutput: (line: string) => void): Promise<void> {
    if (this.#stopping.aborted) throw new Failure('stopped before Helm started', 'JobInterrupted');
    const child = spawn('helm', args, { stdio: ['ignore', 'pipe', 'pipe'] });
    createInterface({ input: child.stdout }).on('line', onOutput);
    const stop = (): boolean => child.kill('SIGTERM');
    this.#stopping.addEventListener('abort', stop);

    const error: string[] = [];
    createInterface({ input: child.stderr }).on('line', (line) => {
      this.#log.error(line);
      const belongsToError = error.length > 0 || line.startsWith('Error: ');
      if (belongsToError && error.length < MAX_ERROR_LINES) error.push(line);
    });
    const [code, signal] = (await once(child, 'close')) as [number | null, string | null];
    this.#stopping.removeEventListener('abort', stop);

    if (code === 0) return;
    const message = error.join('\n').slice('Error: '.length).trim() || `Helm ended with ${signal ?? `code ${code}`}`;
    throw new Failure(message, this.#stopping.aborted ? 'JobInterrupted' : undefined);
  }
}
