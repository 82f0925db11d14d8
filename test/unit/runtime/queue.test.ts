import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { KeyedQueue } from '../../../src/runtime/queue.js';

// p-queue starts its next task in a microtask, which a faked queue would hold until the next timer.
beforeEach(() => void jest.useFakeTimers({ now: 0, doNotFake: ['queueMicrotask'] }));
afterEach(() => void jest.useRealTimers());

const elapse = (ms: number) => jest.advanceTimersByTimeAsync(ms);
const takes = (ms: number) => () => new Promise<undefined>((done) => setTimeout(() => done(undefined), ms));

/** A started queue that holds `keys`. Each run is recorded as KEY@TIME, and `work` is told its number. */
function queueOf(keys: string, work: (run: number) => Promise<number | undefined>, concurrency = 1) {
  const runs: string[] = [];
  const onError = jest.fn();
  const queue = new KeyedQueue({ concurrency, onError, worker: (key) => work(runs.push(`${key}@${Date.now()}`)) });
  for (const key of keys) queue.add(key);
  queue.start();
  return { queue, runs, onError };
}

test('nothing runs before the start', async () => {
  const worker = jest.fn(takes(1));
  new KeyedQueue({ concurrency: 1, worker, onError: jest.fn() }).add('a');
  await elapse(100);
  expect(worker).not.toHaveBeenCalled();
});

test('a key waits at most once, and no more run than the concurrency allows', async () => {
  const { runs } = queueOf('aabcc', takes(10), 2);
  await elapse(100);
  expect(runs).toEqual(['a@0', 'b@0', 'c@10']);
});

test('a key that is added while it runs goes once more, afterwards', async () => {
  const { queue, runs } = queueOf('a', takes(10), 2);
  await elapse(5);
  queue.add('a');
  queue.add('a');
  await elapse(100);
  expect(runs).toEqual(['a@0', 'a@10']);
});

test('a key that is added while it fails goes again after the shortest delay, however often it has failed', async () => {
  const { queue, runs } = queueOf('a', (run) => {
    if (run < 4) queue.add('a');
    return Promise.reject(new Error('refused'));
  });
  await elapse(1000);
  expect(runs).toEqual(['a@0', 'a@100', 'a@200', 'a@300']);
});

test('a waiting key overtakes when its priority is raised', async () => {
  const { queue, runs } = queueOf('abc', takes(10));
  queue.add('c', 1);
  await elapse(100);
  expect(runs).toEqual(['a@0', 'c@10', 'b@20']);
});

test('a key that is added while it runs keeps the highest priority that it was given', async () => {
  const { queue, runs } = queueOf('abc', takes(10));
  await elapse(5);
  queue.add('a', 1);
  queue.add('a');
  await elapse(100);
  expect(runs).toEqual(['a@0', 'a@10', 'b@20', 'c@30']);
});

test('a key runs again at the time that it asks for', async () => {
  const { runs } = queueOf('a', async (run) => (run === 1 ? 50 : undefined));
  await elapse(100);
  expect(runs).toEqual(['a@0', 'a@50']);
});

test('an earlier run cancels that time', async () => {
  const { queue, runs } = queueOf('a', async (run) => (run === 1 ? 50 : undefined));
  await elapse(10);
  queue.add('a');
  await elapse(100);
  expect(runs).toEqual(['a@0', 'a@10']);
});

test("a time beyond a timer's range does not fire at once", async () => {
  const { runs } = queueOf('a', async () => 2 ** 40);
  await elapse(1000);
  expect(runs).toEqual(['a@0']);
});

test('a failure is reported and retried after a growing delay, which a success resets', async () => {
  const { runs, onError } = queueOf('a', async (run) => {
    if ([1, 2, 4].includes(run)) throw new Error('no');
    return run === 3 ? 1000 : undefined;
  });
  await elapse(5000);
  expect(runs).toEqual(['a@0', 'a@100', 'a@300', 'a@1000', 'a@1100']);
  expect(onError).toHaveBeenCalledTimes(3);
});

test('a failure does not delay what is due, and yet never makes a key spin', async () => {
  const { runs, onError } = queueOf('a', () => Promise.reject(new Error('no')));
  onError.mockReturnValue(450);
  await elapse(600);
  expect(runs).toEqual(['a@0', 'a@100', 'a@300', 'a@450', 'a@550']);
});

test('stopping waits for the work under way, and starts no more', async () => {
  const { queue, runs } = queueOf('ab', takes(10));
  const stoppedAt = queue.stop().then(() => Date.now());
  await elapse(100);
  expect([await stoppedAt, runs]).toEqual([10, ['a@0']]);
});
