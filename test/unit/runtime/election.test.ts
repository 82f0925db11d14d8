import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import type { Lock, LockRecord, Term } from '../../../src/runtime/election.js';

const delay = (ms: number, _?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
  new Promise<void>((resolve) => {
    if (signal?.aborted) resolve();
    setTimeout(resolve, ms);
    signal?.addEventListener('abort', () => resolve());
  });

// Jest's fake timers do not reach this module.
jest.unstable_mockModule('node:timers/promises', () => ({ setTimeout: delay }));
const election = await import('../../../src/runtime/election.js');

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const pass = (seconds: number) => jest.advanceTimersByTimeAsync(1000 * seconds);

class Server {
  record?: LockRecord;
  #versions = 0;

  store(holder: string) {
    return (this.record = { holder, version: String(++this.#versions) });
  }
}

class Replica implements Lock {
  readonly terms: Term[] = [];
  readonly election;
  network: 'up' | 'down' | 'loses answers to writes' = 'up';
  isSynced = true;
  /** How long the work under way takes to finish. */
  drainMs = 0;
  readonly #stopping = new AbortController();
  #last?: LockRecord;

  constructor(
    private readonly server: Server,
    identity: string,
  ) {
    const isSynced = () => this.isSynced;
    const lead = (term: Term) => {
      this.terms.push(term);
      return {
        get isSynced() {
          return isSynced();
        },
        start: () => Promise.resolve(),
        stop: () => delay(this.drainMs),
      };
    };
    this.election = new election.Election({ lock: this, identity, lead, log: pino({ level: 'silent' }) });
    void this.election.run(this.#stopping.signal);
  }

  get mayWrite() {
    return this.terms.some((term) => !term.signal.aborted);
  }

  stop() {
    this.#stopping.abort();
  }

  async read() {
    if (this.network === 'down') await this.#timeOut();
    return (this.#last = this.server.record);
  }

  async write(holder: string) {
    if (this.network === 'down') await this.#timeOut();
    if (this.#last !== this.server.record) throw new Error('conflict');
    this.#last = this.server.store(holder);
    if (this.network === 'loses answers to writes') await this.#timeOut();
    return this.#last;
  }

  async #timeOut() {
    await delay(3000);
    throw new Error('no answer');
  }
}

async function pair() {
  const server = new Server();
  const [leader, standby] = [new Replica(server, 'a'), new Replica(server, 'b')];
  await pass(4.5);
  return { server, leader, standby };
}

/** Fails if the two may ever write at the same time. */
async function passApart(seconds: number, ...replicas: Replica[]) {
  for (let tenths = 0; tenths < 10 * seconds; tenths++) {
    await pass(0.1);
    expect(replicas.filter((replica) => replica.mayWrite).length).toBeLessThan(2);
  }
}

test('of two that start together one leads, for as long as it renews', async () => {
  const { leader, standby } = await pair();
  await pass(120);

  expect([leader.mayWrite, leader.terms.length, standby.terms.length]).toEqual([true, 1, 0]);
});

test('a leader that is cut off stops writing, seconds before the standby takes over', async () => {
  const { leader, standby } = await pair();
  leader.network = 'down';

  await pass(10);
  expect(leader.mayWrite).toBe(false);
  await pass(4);
  expect(standby.mayWrite).toBe(false);
  await pass(3);
  expect(standby.mayWrite).toBe(true);

  leader.network = 'up';
  await passApart(30, leader, standby);
  expect(standby.mayWrite).toBe(true);
});

test('a short outage does not end the term', async () => {
  const { leader } = await pair();
  leader.network = 'down';
  await pass(4);
  leader.network = 'up';
  await pass(30);

  expect([leader.mayWrite, leader.terms.length]).toEqual([true, 1]);
});

test('after a long outage of the server, one replica leads in a new term', async () => {
  const { leader, standby } = await pair();
  leader.network = standby.network = 'down';
  await pass(60);
  leader.network = standby.network = 'up';
  await passApart(10, leader, standby);

  expect(leader.terms[0].signal.aborted).toBe(true);
  expect(leader.mayWrite || standby.mayWrite).toBe(true);
});

test('a renewal that was not answered does not extend the term', async () => {
  const { leader } = await pair();
  leader.network = 'loses answers to writes';
  await pass(10);

  expect(leader.mayWrite).toBe(false);
});

test('a leader that finds another holder stops at once', async () => {
  const { server, leader } = await pair();
  server.store('someone else');
  await pass(2);

  expect(leader.mayWrite).toBe(false);
});

test('deleting the lock does not make a second leader', async () => {
  const { server, leader, standby } = await pair();
  server.record = undefined;
  await passApart(30, leader, standby);

  expect(server.record).toMatchObject({ holder: 'a' });
});

test('a leader that stops finishes its work, and only then hands over', async () => {
  const { server, leader, standby } = await pair();
  leader.drainMs = 2000;
  leader.stop();

  await passApart(1.9, leader, standby);
  expect([leader.mayWrite, server.record.holder]).toEqual([true, 'a']);
  await passApart(1.2, leader, standby);
  expect(standby.mayWrite).toBe(true);
});

test('a leader that had to drop its requests does not release the lock, since they may still land', async () => {
  const { server, leader } = await pair();
  leader.drainMs = 10_000;
  leader.stop();
  await pass(11);

  expect(server.record.holder).toBe('a');
});

test('a leader that stops does not release a lock that another has taken', async () => {
  const { server, leader } = await pair();
  server.store('someone else');
  leader.stop();
  await pass(1);

  expect(server.record.holder).toBe('someone else');
});

test('a standby is ready once it has seen the lock, and a leader once it is synced', async () => {
  const { leader, standby } = await pair();
  leader.isSynced = false;
  expect([leader.election.isReady, standby.election.isReady]).toEqual([false, true]);
  leader.isSynced = true;
  expect(leader.election.isReady).toBe(true);
});

test('a replica that has not reached the lock is not ready', () => {
  expect(new Replica(new Server(), 'a').election.isReady).toBe(false);
});

test.each([
  ['by itself', () => undefined],
  ['though a renewal comes first', (term: Term) => term.extend(performance.now())],
])('after a pause of the process, a term has ended before any timer runs, %s', (_, resume) => {
  const term = new election.Term();
  term.extend(performance.now());
  const now = jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 10_000);

  resume(term);

  expect(term.signal.aborted).toBe(true);
  now.mockRestore();
});
