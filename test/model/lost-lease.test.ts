/** Once its term has ended, a leader's requests fail without any wait. It must not spin, or it could never step down. */
import { expect, it } from '@jest/globals';
import type { Beat } from './scenarios.js';
import { restsAfterLosingLease } from './simulation.js';

const backlog = Array.from({ length: 12 }, (_, index): Beat => {
  return { kind: 'Create', chart: `chart-${index}`, release: `release-${index}`, moves: 120 };
});

it.each([
  { maxJobs: 2, moves: 5 },
  { maxJobs: 2, moves: 20 },
  { maxJobs: 3, moves: 10 },
  { maxJobs: 5, moves: 10 },
])(
  'a leader comes to rest that loses its Lease $moves moves after $maxJobs slots have come free',
  async ({ maxJobs, moves }) => {
    const beats: Beat[] = [...backlog, { kind: 'FinishAll', moves }];
    expect(await restsAfterLosingLease({ maxJobs, releases: [], beats })).toBe(true);
  },
  60_000,
);
