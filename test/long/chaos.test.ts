import { expect, test } from '@jest/globals';
import { run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';

test('after one fault of each kind, every chart is Ready at its last spec and nothing was lost', async () => {
  const args = [inCheckout('test/chaos/main.ts'), '--charts=3', '--faults=7', '--seed=1', '--seconds=150'];

  const report = await run(inCheckout('node_modules/.bin/tsx'), args);

  expect(report).toContain('Faults that landed: 7 of 7');
  expect(report).toContain('All checks passed');
});
