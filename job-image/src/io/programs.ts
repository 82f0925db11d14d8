/** The programs besides Helm: git, Kustomize, cosign and SOPS. */
import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import { Failure } from './failure.js';

const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

export interface Options {
  env?: NodeJS.ProcessEnv;
  /** Whether it gets none of the Job's variables, such as its cloud identity, but only PATH, HOME and `env`. */
  isBare?: boolean;
  /** What it reads on its standard input. */
  input?: string;
  /** Once this is aborted, the program is ended, and its reason is thrown. */
  signal?: AbortSignal;
}

export class Programs {
  readonly #env: NodeJS.ProcessEnv;
  readonly #timeoutSeconds: number;
  readonly #stopping: AbortSignal;

  constructor(env: NodeJS.ProcessEnv, timeoutSeconds: number, stopping: AbortSignal) {
    this.#env = env;
    this.#timeoutSeconds = timeoutSeconds;
    this.#stopping = stopping;
  }

  /** Returns the program's output. If it fails, this throws a Failure that has its words and no reason. */
  async read(program: string, args: string[], { env, isBare, input, signal }: Options = {}): Promise<string> {
    const { PATH, HOME } = this.#env;
    const running = promisify(execFile)(program, args, {
      env: { ...(isBare ? { PATH, HOME } : this.#env), ...env },
      signal: AbortSignal.any([this.#stopping, ...(signal ? [signal] : [])]),
      timeout: 1000 * this.#timeoutSeconds,
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    running.child.stdin?.on('error', () => undefined).end(input);
    const { stdout } = await running.catch((error: ExecFileException) => {
      signal?.throwIfAborted();
      throw this.#failureOf(program, error);
    });
    return stdout;
  }

  #failureOf(program: string, { code, killed, stderr, stdout = '' }: ExecFileException): Failure {
    if (this.#stopping.aborted) return new Failure(`${program} was stopped`, 'JobInterrupted');
    if (code === 'ENOENT') return new Failure(`There is no ${program} on PATH`, 'Unsupported');
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
      return new Failure(`${program} printed more than the limit of ${MAX_OUTPUT_BYTES} bytes`, 'SourceRefused');
    if (killed) return new Failure(`${program} did not end within ${this.#timeoutSeconds} seconds`);
    // A credential helper says there that it has nothing.
    const remark = stdout.startsWith('credentials not found') && stdout.trim();
    return new Failure(stderr?.trim() || remark || `${program} ended with code ${code}`);
  }
}
