/** The smallest scenario of each fault that the model has shown. */
import { describe, expect, it } from '@jest/globals';
import type { Beat, Scenario } from './scenarios.js';
import { simulate } from './simulation.js';

const moves = 80;
const start: Beat = { kind: 'Tick', ms: 100, moves };
const succeed: Beat = { kind: 'EndHelm', which: 0, ending: 'Succeeds', moves };
const lag: Beat = { kind: 'Lag', watches: ['jobs', 'pods'] };
const loseStatus: Beat = { kind: 'LoseStatus', chart: 'a', moves };
const upgrade: Beat = { kind: 'Edit', chart: 'a', change: { version: '2.0.0' }, moves };
const revert: Beat = { kind: 'Edit', chart: 'a', change: { version: '1.0.0' } };

const CASES: Record<string, Scenario> = {
  'two charts that wait for a slot do not pass their release back and forth': {
    maxJobs: 1,
    releases: ['x', 'y', 'x'],
    beats: [{ kind: 'Edit', chart: 'a', change: { deletionProtection: true }, moves }],
  },
  'a chart that loses its status keeps its turn while its Job is not yet in the cache': {
    maxJobs: 2,
    releases: ['x', 'x'],
    beats: [{ ...lag, moves }, loseStatus],
  },
  'lost status is not rebuilt from a stale cache': {
    maxJobs: 1,
    releases: ['x'],
    beats: [start, succeed, lag, upgrade, succeed, revert, loseStatus],
  },
  'an old Job does not make a chart Ready when status and the latest Job are both gone': {
    maxJobs: 1,
    releases: ['x'],
    beats: [start, succeed, upgrade, succeed, { kind: 'DeleteJob', which: 0, moves }, revert, loseStatus],
  },
};

describe('a fault that stays fixed', () => {
  it.each(Object.entries(CASES))('%s', (_name, scenario) => {
    expect([...simulate(scenario).reached]).not.toContain('an exclusion');
  });
});
