import PQueue from 'p-queue';
import { backoff } from './backoff.js';

/** Does the work for a key that has had these `failures` in a row, and returns when it wants to run again, if at all. */
export type Worker = (key: string, failures: number) => Promise<number | undefined>;

interface QueueOptions {
  concurrency: number;
  worker: Worker;
  /** Hears of a failure. The key is tried again after a growing delay, or at the time that this returns if that is sooner. */
  onError: (key: string, error: unknown) => number | undefined;
  /** Hears how long each key waited for a worker. */
  onWaited?: (seconds: number) => void;
}

interface Ticket {
  priority: number;
  addedAt: number;
}

/** Node fires a timer at once if its delay is longer than this. */
const MAX_DELAY_MS = 2 ** 31 - 1;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 10_000;

/** A work queue in which a key waits at most once and never runs beside itself. It starts paused. */
export class KeyedQueue {
  readonly #options: QueueOptions;
  readonly #tasks: PQueue;
  readonly #waiting = new Map<string, Ticket>();
  /** For each key that is running, the priority with which it was added again meanwhile, if it was. */
  readonly #running = new Map<string, number | undefined>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();

  constructor(options: QueueOptions) {
    this.#options = options;
    this.#tasks = new PQueue({ concurrency: options.concurrency, autoStart: false });
  }

  get depth(): number {
    return this.#waiting.size;
  }

  /** Whether a worker has been at one key for longer than this. */
  hasRunFor(ms: number): boolean {
    return this.#tasks.runningTasks.some(({ startTime }) => Date.now() - startTime > ms);
  }

  /** A higher priority overtakes a lower one. */
  add(key: string, priority = 0): void {
    const waiting = this.#waiting.get(key);
    if (this.#running.has(key)) {
      this.#running.set(key, Math.max(priority, this.#running.get(key) ?? priority));
    } else if (!waiting || priority > waiting.priority) {
      // A new ticket voids the old one. p-queue's setPriority would search the whole queue.
      const ticket = { priority, addedAt: waiting?.addedAt ?? performance.now() };
      this.#waiting.set(key, ticket);
      void this.#tasks.add(() => this.#run(key, ticket), { priority });
    }
  }

  start(): void {
    this.#tasks.start();
  }

  /** Starts nothing more, and resolves when the work under way is done. */
  async stop(): Promise<void> {
    this.#tasks.pause();
    await this.#tasks.onPendingZero();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  async #run(key: string, ticket: Ticket): Promise<void> {
    if (this.#waiting.get(key) !== ticket) return;
    this.#options.onWaited?.((performance.now() - ticket.addedAt) / 1000);
    this.#waiting.delete(key);
    this.#running.set(key, undefined);
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);

    const wakeAt = await this.#work(key);

    const again = this.#running.get(key);
    this.#running.delete(key);
    if (again === undefined) {
      if (wakeAt !== undefined) this.#addAfter(wakeAt - Date.now(), key);
    } else if (this.#failures.has(key)) {
      // Keys that fail at once, and wake each other as they do, would otherwise never let a timer or a socket run.
      this.#addAfter(FIRST_RETRY_MS, key, again);
    } else {
      this.add(key, again);
    }
  }

  #addAfter(ms: number, key: string, priority?: number): void {
    const timer = setTimeout(() => this.add(key, priority), Math.min(Math.max(ms, 1), MAX_DELAY_MS));
    this.#timers.set(key, timer);
  }

  async #work(key: string): Promise<number | undefined> {
    try {
      // p-queue starts a task inside add(). Yielding first lets the caller finish what it is changing.
      await Promise.resolve();
      const wakeAt = await this.#options.worker(key, this.#failures.get(key) ?? 0);
      this.#failures.delete(key);
      return wakeAt;
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      const untilDue = Math.max((this.#options.onError(key, error) ?? Infinity) - Date.now(), FIRST_RETRY_MS);
      return Date.now() + Math.min(backoff(failures, FIRST_RETRY_MS, LAST_RETRY_MS), untilDue);
    }
  }
}
