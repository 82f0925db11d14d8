import { afterAll } from '@jest/globals';

const steps: (() => unknown)[] = [];

// One hook for all, because jest runs afterAll hooks first to last, and things must be undone last to first.
afterAll(async () => {
  const errors = [];
  for (const step of steps.toReversed()) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw new AggregateError(errors, `Cleaning up failed: ${errors.join('\n')}`);
});

/** Runs `step` after this file's tests, whether they pass or not. */
export function cleanUp(step: () => unknown) {
  steps.push(step);
}
