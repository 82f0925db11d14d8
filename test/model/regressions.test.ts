/** The smallest scenario of each fault that the model has shown. */
import { describe, expect, it } from '@jest/globals';
import type { Beat, Scenario } from './scenarios.js';
import { simulate } from './simulation.js';

const moves = 120;
const start: Beat = { kind: 'Tick', ms: 100, moves };
const succeed: Beat = { kind: 'EndHelm', which: 0, ending: 'Succeeds', moves };
const lag: Beat = { kind: 'Lag', watches: ['jobs', 'pods'] };
const loseStatus: Beat = { kind: 'LoseStatus', chart: 'a', moves };
const upgrade: Beat = { kind: 'Edit', chart: 'a', change: { version: '2.0.0' }, moves };
const revert: Beat = { kind: 'Edit', chart: 'a', change: { version: '1.0.0' } };

const finishAll: Beat = { kind: 'FinishAll', moves };
const dependOn = (chart: string, ...names: string[]): Beat => ({
  kind: 'Edit',
  chart,
  change: { dependsOn: names.map((name) => ({ name })) },
  moves,
});
const ring = [dependOn('a', 'b'), dependOn('b', 'c'), dependOn('c', 'a')];
const rollBack = (revision?: number): Beat => ({ kind: 'RollBack', chart: 'a', revision, moves });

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
  'a cycle that is only partly deleted keeps every release that its live member needs': {
    maxJobs: 3,
    releases: ['x', 'y', 'z'],
    beats: [start, finishAll, ...ring, { kind: 'Delete', chart: 'c', moves }, { kind: 'Delete', chart: 'b', moves }],
  },
  'a chart hears that its cycle is broken, even if the chart between has nothing new to say': {
    maxJobs: 3,
    releases: ['x', 'y', 'z'],
    beats: [
      start,
      finishAll,
      { kind: 'Edit', chart: 'b', change: { ignore: true }, moves },
      ...ring,
      upgrade,
      dependOn('c'),
    ],
  },
  'withdrawing a second rollback that failed leaves the first one holding': {
    maxJobs: 1,
    releases: ['x'],
    beats: [start, succeed, upgrade, succeed, rollBack(1), succeed, rollBack(99), succeed, rollBack()],
  },
  'a hold need not outlast lost status and an edit': {
    maxJobs: 1,
    releases: ['x'],
    beats: [
      start,
      succeed,
      rollBack(1),
      { ...rollBack(99), moves: 0 },
      { ...succeed, moves: 0 },
      { kind: 'Edit', chart: 'a', change: { approval: 'Manual' }, moves: 0 },
      loseStatus,
      succeed,
      rollBack(),
    ],
  },
  'a plan whose pod goes before its report is read is made again': {
    maxJobs: 1,
    releases: ['x'],
    specs: [{ approval: 'Manual' }],
    beats: [
      { kind: 'Lag', watches: ['pods'], moves },
      upgrade,
      succeed,
      lag,
      succeed,
      { kind: 'ForceDeletePod', which: 0, moves },
    ],
  },
  'a late watch does not pass off a lost Job as the one that took its name': {
    maxJobs: 1,
    releases: ['x', 'y', 'z'],
    specs: [],
    beats: [
      start,
      finishAll,
      finishAll,
      finishAll,
      { ...lag, moves: 0 },
      { kind: 'RollBack', chart: 'a', revision: 1, moves: 3 },
      upgrade,
      { kind: 'FinishAll', moves: 0 },
      { kind: 'DeleteJob', which: 0, moves },
      { kind: 'Edit', chart: 'a', change: { approval: 'Manual' }, moves: 0 },
      { kind: 'Approve', chart: 'a', which: 0, moves: 2 },
      { kind: 'Tick', ms: 130_000, moves },
    ],
  },
  'two charts whose Jobs were withdrawn do not take turns at being Queued': {
    maxJobs: 1,
    releases: ['y', 'y', 'x'],
    beats: [
      { kind: 'Edit', chart: 'a', change: { valuesContent: '' } },
      { kind: 'BlockPods', on: true, moves: 18, order: 479 },
      { kind: 'EndHelm', which: 1, ending: 'Succeeds', moves, order: 680 },
    ],
  },
  'a chart stays Ready while the result of its check cannot be written': {
    maxJobs: 1,
    releases: ['x'],
    specs: [{ interval: 110 }],
    beats: [
      start,
      succeed,
      { kind: 'Tick', ms: 130_000, moves },
      { kind: 'Break', target: 'writes of HelmCharts', error: 500, times: 3, moves },
      succeed,
    ],
  },
  'a chart that is ignored during a check stays Ready': {
    maxJobs: 1,
    releases: ['x'],
    specs: [{ interval: 110 }],
    beats: [
      start,
      succeed,
      { kind: 'Tick', ms: 130_000, moves },
      { kind: 'Edit', chart: 'a', change: { ignore: true }, moves },
    ],
  },
  'a check that waits for a slot makes way if another took its place in the share meanwhile': {
    maxJobs: 2,
    releases: ['x', 'y', 'z'],
    beats: [
      finishAll,
      { kind: 'Lag', watches: ['pods'], moves },
      { kind: 'Edit', chart: 'c', change: { interval: 110 } },
      { kind: 'Edit', chart: 'b', change: { version: '3.x' } },
      { kind: 'Edit', chart: 'a', change: { interval: 110 } },
      finishAll,
      { kind: 'RollBack', chart: 'a', revision: 1 },
      { kind: 'Crash', moves: 28, order: 590 },
      { kind: 'FinishAll', moves: 4 },
      { kind: 'Tick', ms: 130_000, moves, order: 75 },
      { ...finishAll, order: 40 },
    ],
  },
  'a dependent that reaches the cache while a deletion is being observed still counts': {
    maxJobs: 2,
    releases: ['x', 'y', 'z'],
    specs: [{ dependsOn: [{ name: 'b' }] }, { dependsOn: [{ name: 'c' }] }],
    beats: [
      { kind: 'Tick', ms: 100, moves: 120 },
      { kind: 'FinishAll', moves: 120 },
      { kind: 'Tick', ms: 2000, moves: 11, order: 63 },
      { kind: 'Edit', chart: 'a', change: { dependsOn: [{ name: 'd' }] }, moves: 4, order: 895 },
      { kind: 'FinishAll', moves: 9, order: 131 },
      { kind: 'Lag', watches: ['charts', 'jobs', 'pods', 'configMaps', 'secrets'], moves: 30, order: 661 },
      { kind: 'Edit', chart: 'a', change: { approval: 'Automatic' }, moves: 120, order: 897 },
      { kind: 'Edit', chart: 'b', change: { dependsOn: [{ name: 'b' }, { name: 'd' }] }, moves: 28, order: 365 },
      { kind: 'AskForRun', chart: 'b', moves: 32, order: 675 },
      { kind: 'DeleteJob', which: 0, moves: 120, order: 600 },
      { kind: 'Delete', chart: 'c', moves: 4, order: 315 },
      { kind: 'Delete', chart: 'b', moves: 120, order: 97 },
      { kind: 'Edit', chart: 'a', change: { ignore: false }, moves: 120, order: 165 },
      { kind: 'Tick', ms: 130000, moves: 120, order: 393 },
      { kind: 'Edit', chart: 'c', change: { dependsOn: [{ name: 'b' }, { name: 'd' }] }, moves: 0, order: 278 },
    ],
  },
  'a chart whose cleanup keeps failing gives up its slot when that is due': {
    maxJobs: 2,
    releases: ['x', 'y', 'x'],
    specs: [
      { valuesFrom: [{ kind: 'Secret', name: 'a' }], version: '3.x', interval: 110 },
      { valuesFrom: [{ kind: 'Secret', name: 'b' }] },
    ],
    beats: [
      { kind: 'AskForRun', chart: 'a', moves: 37, order: 377 },
      { kind: 'Tick', ms: 130000, moves: 120, order: 233 },
      { kind: 'EndHelm', which: 1, ending: 'Succeeds', moves: 120, order: 993 },
      { kind: 'AskForRun', chart: 'b', moves: 120, order: 810 },
      { kind: 'Break', target: 'deletes', error: 503, moves: 120, order: 810 },
      { kind: 'LimitJobs', to: 3, moves: 8, order: 110 },
      { kind: 'FinishAll', moves: 5, order: 758 },
      { kind: 'RollBack', chart: 'c', revision: 1, moves: 120, order: 988 },
      { kind: 'Edit', chart: 'b', change: { valuesContent: 'size: 2' }, moves: 120, order: 807 },
      { kind: 'Break', target: 'writes of HelmCharts', error: 'TimeoutAfterWrite', moves: 120, order: 863 },
    ],
  },
  'a quota in which no room can be made is reported, and not tried without end': {
    maxJobs: 1,
    releases: ['x', 'y', 'z'],
    specs: [{ valuesFrom: [{ kind: 'Secret', name: 'a' }] }, { valuesFrom: [{ kind: 'Secret', name: 'b' }] }],
    beats: [
      { kind: 'LimitJobs', to: 1 },
      finishAll,
      { kind: 'Break', target: 'deletes', error: 429 },
      { kind: 'Break', target: 'anything', error: 429, times: 1 },
      { ...finishAll, order: 335 },
    ],
  },
  'a chart that needs again what it could not delete is no longer blocked': {
    maxJobs: 1,
    releases: ['x', 'y', 'z'],
    specs: [{ valuesFrom: [{ kind: 'Secret', name: 'a' }] }, { valuesFrom: [{ kind: 'Secret', name: 'b' }] }],
    beats: [
      { kind: 'Break', target: 'creates', error: 'TimeoutBeforeWrite', moves },
      { kind: 'Break', target: 'deletes', error: 429 },
    ],
  },
};

describe('a fault that stays fixed', () => {
  it.each(Object.entries(CASES))('%s', async (_name, scenario) => {
    expect([...(await simulate(scenario)).reached]).not.toContain('an exclusion');
  });
});
