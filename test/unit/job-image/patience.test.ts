/** What the runner waits out, and what it gives up on. */
import { afterEach, expect, jest, test } from '@jest/globals';
import { watchProgress } from '../../../job-image/src/helm/watchdog.js';
import { ApiError, retrying } from '../../../job-image/src/io/api-error.js';

afterEach(() => void jest.useRealTimers());

const answer = (code: number, message = 'no', retryAfter?: string) => new ApiError(code, message, { retryAfter });

test.each<[string, ApiError[], number[], string]>([
  ['a 429 is retried when it says', [answer(429, 'no', '3')], [3000], 'done'],
  ['but within half a minute', [answer(429, 'no', '3600')], [30_000], 'done'],
  ['a 5xx and silence are retried ever later', [answer(503), answer(0), answer(500)], [250, 500, 1000], 'done'],
  ['but not for ever', Array(9).fill(answer(503)), [250, 500, 1000, 2000, 4000], 'no'],
  ['a refusal is not', [answer(403)], [], 'no'],
  ['nor is a webhook that is down', [answer(500, 'failed calling webhook')], [], 'failed calling webhook'],
])('%s', async (_, errors, expected, result) => {
  const waits = [];
  const request = () => (errors.length > 0 ? Promise.reject(errors.shift()) : Promise.resolve('done'));
  const outcome = await retrying(request, async (ms) => void waits.push(ms)).catch(({ message }) => message);
  expect([waits, outcome]).toEqual([expected, result]);
});

test('Helm is stopped only once its record has stood still for the whole time', async () => {
  jest.useFakeTimers();
  const stop = jest.fn();
  let version = 0;
  watchProgress(100, async () => String(version), stop);
  for (; version < 50; version++) await jest.advanceTimersByTimeAsync(99_000);
  await jest.advanceTimersByTimeAsync(99_000);
  expect(stop).not.toHaveBeenCalled();
  await jest.advanceTimersByTimeAsync(26_000);
  expect(stop).toHaveBeenCalledTimes(1);
});

test.each([
  [0, 'The API server did not answer', 'APIUnavailable'],
  [429, 'too many requests', 'APIUnavailable'],
  [503, 'no', 'APIUnavailable'],
  [409, 'Operation cannot be fulfilled on resourcequotas "a"', 'APIUnavailable'],
  [403, 'pods "a" is forbidden: status unknown for quota: a', 'APIUnavailable'],
  [500, 'Internal error occurred: failed calling webhook "a"', 'WebhookFailed'],
  [403, 'no', 'Forbidden'],
  [400, 'admission webhook "a" denied the request: no', 'Forbidden'],
  [422, 'spec.selector: field is immutable', 'ImmutableField'],
  [409, 'Apply failed with 1 conflict', 'FieldConflict'],
  [500, 'failed to create typed patch object', 'HelmFailed'],
  [422, 'no', 'HelmFailed'],
])('the answer %i "%s" fails a Job as %s', (code, message, reason) =>
  expect(answer(code, message).reason).toBe(reason),
);
