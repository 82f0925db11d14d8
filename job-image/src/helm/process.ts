import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Failure } from '../failure.js';
import type { Log } from '../io/log.js';
import { ErrorReader } from './output.js';
import { withPostRenderer } from './post-renderer.js';
import { Stalled } from './watchdog.js';

interface Options {
  env?: Record<string, string>;
  /** While this is true, Helm's errors are expected, and stay out of the log. */
  isMuted?: () => boolean;
}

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
  async run(args: string[], options: Options = {}): Promise<void> {
    const { output, ended } = this.#spawn(args, options);
    createInterface({ input: output }).on('line', (line) => this.#log.info(line));
    await ended;
  }

  /** Like `run`, but returns the output instead of logging it. */
  async read(args: string[], options: Options = {}): Promise<string> {
    const { output, ended } = this.#spawn(args, options);
    return (await Promise.all([text(output), ended]))[0];
  }

  #spawn(given: string[], options: Options): { output: NodeJS.ReadableStream; ended: Promise<void> } {
    if (this.#stopping.aborted) throw new Failure('stopped before Helm started', 'JobInterrupted');
    const { args, env } = withPostRenderer({ args: given, env: options.env }, this.isVersion4);
    const child = spawn('helm', args, { stdio: ['ignore', 'pipe', 'pipe'], env: { ...process.env, ...env } });
    const stop = (): boolean => child.kill('SIGTERM');
    this.#stopping.addEventListener('abort', stop);

    const error = new ErrorReader();
    createInterface({ input: child.stderr }).on('line', (line) => {
      if (!options.isMuted?.()) this.#log.error(line);
      error.read(line);
    });
    const ended = once(child, 'close').then((result) => {
      const [code, signal] = result as [number | null, string | null];
      this.#stopping.removeEventListener('abort', stop);
      if (code === 0) return;
      const cause: unknown = this.#stopping.reason;
      if (cause instanceof Stalled) throw Object.assign(new Failure(cause.message, 'JobInterrupted'), { cause });
      const message = error.message || `Helm ended with ${signal ?? `code ${code}`}`;
      throw new Failure(message, this.#stopping.aborted ? 'JobInterrupted' : undefined);
    });
    return { output: child.stdout, ended };
  }
}

/** Returns the step's failure. An interruption is still thrown, since nothing may follow it. */
export function failureOf(step: Promise<unknown>): Promise<Failure | undefined> {
  return step.then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof Failure && error.reason !== 'JobInterrupted') return error;
      throw error;
    },
  );
}
