import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { FIXTURE_REPO, IMAGES } from './environment.js';
import { eventually, patiently } from './wait.js';

/** The controller as a child process. It needs no jest, so the chaos run uses it too. */
export class ControllerChild {
  private readonly child: ChildProcess;
  private readonly closed: Promise<{ code: number | null; output: string }>;
  private readonly changes = new EventEmitter();
  output = '';
  /** From its log: whether it holds the Lease and has filled its caches. */
  isLeading = false;
  private port?: number;

  constructor(bin: string, args: string[], env: Record<string, string> = {}) {
    this.child = spawn(process.execPath, [bin, ...args], {
      env: { ...process.env, LISTEN_PORT: '0', JOB_IMAGE: IMAGES.job, STABLE_REPO_URL: FIXTURE_REPO, ...env },
    });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on('data', (chunk) => (this.output += chunk));
    createInterface(this.child.stdout).on('line', (line) => this.read(line));
    this.closed = once(this.child, 'close').then(([code]) => ({ code, output: this.output }));
  }

  get hasExited() {
    return this.child.exitCode !== null || this.child.signalCode !== null;
  }

  leads() {
    return this.until('lead', () => this.isLeading);
  }

  stepsDown() {
    return this.until('step down', () => !this.isLeading);
  }

  prints(pattern: RegExp) {
    return this.until(`print ${pattern}`, () => pattern.test(this.output));
  }

  /** Waits for /readyz, which a standby answers once it has seen the Lease. */
  async ready() {
    await this.until('listen', () => this.port !== undefined);
    await eventually(async () => {
      const response = await fetch(`http://127.0.0.1:${this.port}/readyz`);
      const body = await response.text();
      if (!response.ok) throw new Error(`/readyz says ${body}. The controller printed:\n${this.output}`);
    });
  }

  signal(signal: NodeJS.Signals) {
    this.child.kill(signal);
  }

  exited() {
    return patiently(this.closed, () => `the controller to exit. It printed:\n${this.output}`);
  }

  terminate() {
    this.signal('SIGTERM');
    return this.exited();
  }

  private read(line: string) {
    if (!line.startsWith('{')) return;
    const { msg, address } = JSON.parse(line);
    if (msg === 'starting') this.port = address.port;
    if (msg === 'ready') this.isLeading = true;
    if (msg === 'lost the lease') this.isLeading = false;
    this.changes.emit('line');
  }

  private until(description: string, holds: () => boolean) {
    const wait = async () => {
      while (!holds()) await once(this.changes, 'line');
    };
    return patiently(wait(), () => `the controller to ${description}. It printed:\n${this.output}`);
  }
}
