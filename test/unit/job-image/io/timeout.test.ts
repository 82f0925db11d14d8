import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { withTimeout } from '../../../../job-image/src/io/timeout.js';

test('a timeout outlives a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const signal = withTimeout(new AbortController().signal, 200);
  const aborted = once(signal, 'abort');

  await setImmediate();
  runInNewContext('gc')();

  await aborted;
  expect(signal.reason.message).toBe('no answer within 200 ms');
}, 60_000);

test('the signal ends it sooner', () => {
  const stopping = new AbortController();
  const signal = withTimeout(stopping.signal, 60_000);

  stopping.abort('stopped');

  expect(signal.reason).toBe('stopped');
});
