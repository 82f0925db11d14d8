/** What the runner waits out, and what it gives up on. */
import { afterEach, expect, jest, test } from '@jest/globals';
import { Failure } from '../../../job-image/src/failure.js';
import { watchProgress } from '../../../job-image/src/helm/watchdog.js';
import { ApiError, retrying } from '../../../job-image/src/io/api-error.js';
import { errorReport } from '../../../job-image/src/outcome.js';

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

test.each<[string, Error, string, boolean | undefined]>([
  [
    'a template that goes by its values',
    new Failure('execution error at', 'RenderFailed'),
    '{{ fail "no" }}',
    undefined,
  ],
  ['one that asks for an API', new Failure('execution error at', 'RenderFailed'), '.Capabilities.APIVersions', true],
  ['one that looks an object up', new Failure('execution error at', 'RenderFailed'), '(lookup "v1"', true],
  ['one that cannot be parsed', new Failure('parse error at', 'RenderFailed'), '.Capabilities', undefined],
  ['invalid values', new Failure('no', 'InvalidValues'), '.Capabilities', undefined],
  ['an object in the way', new Failure('no', 'ObjectExists'), '', true],
])('whether the failure of %s may heal', (_, error, template, mayHeal) => {
  const files = new Map([['charts/sub/templates/a.yaml', Buffer.from(template)]]);
  expect(errorReport(error, files).mayHeal).toBe(mayHeal);
});
