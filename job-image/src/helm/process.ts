import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Failure } from '../io/failure.js';
import type { Log } from '../io/log.js';
import { ErrorReader, jsonIn } from './output.js';
import { withPostRenderer, type Invocation, type PostRenderer } from './post-renderer.js';
import { Stalled } from './watchdog.js';

export interface Options {
  env?: NodeJS.ProcessEnv;
  /** What changes the rendered objects, if anything does. */
  postRenderer?: PostRenderer;
  /** While this is true, Helm's error may be the runner's own doing, and stays out of the log. */
  expectsError?: () => boolean;
  /** Kills Helm when it is aborted. */
  signal?: AbortSignal;
  /** Is given each line of Helm's standard error. */
  onRemark?: (line: string) => void;
}

/** Runs Helm with its output going to the Job's log, and passes SIGTERM on so that Helm can record the interruption. */
export class Helm {
  readonly isVersion4: boolean;
  /** It is aborted when the Job is to stop. */
  readonly stopping: AbortSignal;
  readonly #env: NodeJS.ProcessEnv;
  readonly #log: Log;

  constructor(env: NodeJS.ProcessEnv, log: Log, stopping: AbortSignal) {
    this.#env = env;
    this.#log = log;
    this.isVersion4 = !/^v?3\./.test(env.HELM_VERSION ?? '');
    this.stopping = stopping;
  }

  with(variables: NodeJS.ProcessEnv): Helm {
    return new Helm({ ...this.#env, ...variables }, this.#log, this.stopping);
  }

  /** Throws a Failure with Helm's error. */
  async run(args: string[], options: Options = {}): Promise<void> {
    await this.#call(args, options, (input) => createInterface({ input }).on('line', (line) => this.#log.info(line)));
  }

  /** Like `run`, but returns the output instead of logging it. */
  read(args: string[], options: Options = {}): Promise<string> {
    return this.#call(args, options, text);
  }

  #call<T>(args: string[], options: Options, consume: (output: Readable) => T | Promise<T>): Promise<T> {
    const { postRenderer } = options;
    const render =
      postRenderer && ((manifest: string) => postRenderer(manifest, () => this.#renderAgain(args, options)));
    const how = { render, isVersion4: this.isVersion4 };
    return withPostRenderer({ args, env: options.env }, how, async (invocation) => {
      const { output, ended } = this.#spawn(invocation, options);
      return (await Promise.all([consume(output), ended]))[0];
    });
  }

  async #renderAgain(args: string[], { env, signal }: Options): Promise<string> {
    const options = { env, signal, expectsError: () => true };
    if (args[0] === 'template') return this.read(args, options);
    const output = await this.read([...args, '--dry-run=server', '--output=json', '--take-ownership'], options);
    const { manifest = '', hooks } = jsonIn(output) as { manifest?: string; hooks?: { manifest: string }[] };
    return manifest + (hooks ?? []).map((hook) => `---\n${hook.manifest}\n`).join('');
  }

  #spawn({ args, env }: Invocation, options: Options): { output: Readable; ended: Promise<void> } {
    if (this.stopping.aborted) throw this.#failure('stopped before Helm started');
    const child = spawn('helm', args, { stdio: ['ignore', 'pipe', 'pipe'], env: { ...this.#env, ...env } });
    const stop = (): boolean => child.kill('SIGTERM');
    this.stopping.addEventListener('abort', stop);
    options.signal?.addEventListener('abort', () => child.kill('SIGKILL'));

    const error = new ErrorReader();
    createInterface({ input: child.stderr }).on('line', (line) => {
      if (!(error.read(line) && options.expectsError?.())) this.#log.error(line);
      options.onRemark?.(line);
    });
    const ended = once(child, 'close').then((result) => {
      const [code, signal] = result as [number | null, string | null];
      this.stopping.removeEventListener('abort', stop);
      if (code !== 0) throw this.#failure(error.message || `Helm ended with ${signal ?? `code ${code}`}`);
    });
    return { output: child.stdout, ended };
  }

  #failure(message: string): Failure {
    const cause: unknown = this.stopping.reason;
    if (cause instanceof Stalled) return Object.assign(new Failure(cause.message, 'JobInterrupted'), { cause });
    return new Failure(message, this.stopping.aborted ? 'JobInterrupted' : undefined);
  }
}
