/** Leader election. Only durations on this process's own clock are used, so clocks need not agree. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';

export interface LockRecord {
  /** Empty when released. */
  holder: string;
  /** Changes with every renewal. */
  version: string;
}

export interface Lock {
  read(signal: AbortSignal): Promise<LockRecord | undefined>;
  /** Fails unless the lock is still as it was last read or written. */
  write(holder: string, durationMs: number, signal: AbortSignal): Promise<LockRecord>;
}

/** What runs while this process leads. */
interface Leader {
  readonly isSynced: boolean;
  start(): Promise<void>;
  stop(): Promise<void>;
}

interface ElectionOptions<L extends Leader = Leader> {
  lock: Lock;
  identity: string;
  log: Logger;
  lead: (term: Term) => L;
}

/** A standby takes a lock that has not changed for this long. */
const LEASE_MS = 15_000;
/** A leader stops this long after its last renewal. The rest of the lease is for its last requests to land. */
const TERM_MS = 10_000;
const RENEW_MS = 2000;
const POLL_MS = 1000;
const REQUEST_MS = 3000;
const STALLED_MS = 120_000;

/** The time in which this process may write. */
export class Term {
  readonly #ended = new AbortController();
  #endsAt = Infinity;
  #timer?: NodeJS.Timeout;

  /** Looks at the clock, because after a pause of the process other work can run before the timer does. */
  get signal(): AbortSignal {
    if (performance.now() >= this.#endsAt) this.end();
    return this.#ended.signal;
  }

  /** `from` is when the renewal was sent. A term that has ended stays ended. */
  extend(from: number): void {
    if (this.signal.aborted) return;
    this.#endsAt = from + TERM_MS;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), this.#endsAt - performance.now());
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#ended.abort(new Error('this replica is no longer the leader'));
  }
}

export class Election<L extends Leader> {
  readonly #options: ElectionOptions<L>;
  #seen?: { record: LockRecord | undefined; since: number };
  #leading?: { term: Term; leader: L };
  #lastRound = performance.now();

  constructor(options: ElectionOptions<L>) {
    this.#options = options;
  }

  get leader(): L | undefined {
    return this.#leading?.leader;
  }

  /** An API outage makes rounds fail, but they go on. */
  get isStalled(): boolean {
    return performance.now() - this.#lastRound > STALLED_MS;
  }

  /** A standby is ready once it has reached the lock, or a rolling update would never get past it. */
  get isReady(): boolean {
    return this.#leading?.leader.isSynced ?? !!this.#seen?.record;
  }

  /** Leads whenever it can, until `stopping` is aborted. */
  async run(stopping: AbortSignal): Promise<void> {
    const { log } = this.#options;
    while (!stopping.aborted) {
      this.#lastRound = performance.now();
      await this.#tryToLead().catch((error: unknown) =>
        log.warn({ error: String(error) }, 'cannot take or renew the lease'),
      );
      if (this.#leading?.term.signal.aborted) {
        log.warn('lost the lease');
        await this.#stepDown();
      }
      await sleep(this.#leading ? RENEW_MS : POLL_MS, undefined, { signal: stopping }).catch(() => undefined);
    }
    if (!this.#leading) return;
    const { leader, term } = this.#leading;
    await leader.stop();
    // The requests that the end of the term dropped may still land, so the lease has to run its course.
    if (term.signal.aborted) return;
    term.end();
    await this.#release().catch((error: unknown) => log.warn({ error: String(error) }, 'cannot release the lease'));
  }

  async #tryToLead(): Promise<void> {
    const { lock, identity, log, lead } = this.#options;
    if (!(await this.#mayTakeLock())) return this.#leading?.term.end();
    const sentAt = performance.now();
    const record = await lock.write(identity, LEASE_MS, AbortSignal.timeout(REQUEST_MS));
    this.#seen = { record, since: performance.now() };
    if (this.#leading) return this.#leading.term.extend(sentAt);

    log.info('leading');
    const term = new Term();
    term.extend(sentAt);
    this.#leading = { term, leader: lead(term) };
    void this.#leading.leader.start();
  }

  async #mayTakeLock(): Promise<boolean> {
    const { lock, identity } = this.#options;
    const record = await lock.read(AbortSignal.timeout(REQUEST_MS));
    // If the lock was deleted, whoever held it does not know yet.
    const known = record ?? this.#seen?.record;
    if (!this.#seen || known?.version !== this.#seen.record?.version)
      this.#seen = { record: known, since: performance.now() };
    return !known?.holder || known.holder === identity || performance.now() - this.#seen.since >= LEASE_MS;
  }

  async #stepDown(): Promise<void> {
    await this.#leading?.leader.stop();
    this.#leading?.term.end();
    this.#leading = undefined;
  }

  async #release(): Promise<void> {
    const { lock, identity } = this.#options;
    const signal = AbortSignal.timeout(REQUEST_MS);
    if ((await lock.read(signal))?.holder === identity) await lock.write('', LEASE_MS, signal);
  }
}
