import { expect, test } from '@jest/globals';
import { backoff } from '../../../src/runtime/backoff.js';

test.each([
  [0, 5],
  [1, 5],
  [2, 10],
  [6, 160],
  [7, 300],
  [5000, 300],
])('after %i failures, a delay that doubles from 5 up to 300 is %i', (failures, delay) =>
  expect(backoff(failures, 5, 300)).toBe(delay),
);
