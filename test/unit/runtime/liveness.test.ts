import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import type { Lock } from '../../../src/runtime/election.js';
import { KeyedQueue, type Worker } from '../../../src/runtime/queue.js';

// Jest's fake timers do not reach this module.
jest.unstable_mockModule('node:timers/promises', () => ({
  setTimeout: (ms: number) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
const { Election } = await import('../../../src/runtime/election.js');

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['queueMicrotask'] }));
afterEach(() => void jest.useRealTimers());

const LIMIT_MS = 300_000;
const hangs = () => new Promise<never>(() => undefined);
const timesOut = () => new Promise<never>((_, reject) => setTimeout(() => reject(new Error('timed out')), 15_000));

test.each<[string, Worker, boolean]>([
  ['hangs is stalled', hangs, true],
  ['keeps failing, as in an API outage, is not stalled', timesOut, false],
  ['has nothing to do is not stalled', () => Promise.resolve(undefined), false],
])('a worker that %s', async (_, worker, isStalled) => {
  const queue = new KeyedQueue({ concurrency: 1, worker, onError: () => undefined });
  // So many that the last waits for longer than the limit.
  for (let key = 0; key < 30; key++) queue.add(String(key));
  queue.start();

  await jest.advanceTimersByTimeAsync(LIMIT_MS);
  expect(queue.hasRunFor(LIMIT_MS)).toBe(false);
  await jest.advanceTimersByTimeAsync(1000);
  expect(queue.hasRunFor(LIMIT_MS)).toBe(isStalled);
});

test.each<[string, Lock['read'], boolean]>([
  ['hangs is stalled', hangs, true],
  ['keeps failing, as in an API outage, is not stalled', timesOut, false],
])('an election that %s', async (_, read, isStalled) => {
  const election = new Election({
    lock: { read, write: hangs },
    identity: 'a',
    log: pino({ enabled: false }),
    lead: () => ({ isSynced: false, start: hangs, stop: hangs }),
  });
  void election.run(new AbortController().signal);

  await jest.advanceTimersByTimeAsync(120_000);
  expect(election.isStalled).toBe(false);
  await jest.advanceTimersByTimeAsync(1000);
  expect(election.isStalled).toBe(isStalled);
});
