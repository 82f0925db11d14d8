/** The generator. */
import fc from 'fast-check';
import type { Spec } from '../../../src/api/spec.js';
import type { Command } from './commands.js';
import { ENDINGS } from './helm.js';
import { KINDS } from './world.js';

/** After its command, the controller and Kubernetes make up to `moves` moves, in an order that `order` seeds. */
export type Beat = Command & { moves?: number; order?: number };

export interface Scenario {
  maxJobs: number;
  /** The release that each HelmChart names at first. They are called a, b and c. */
  releases: string[];
  beats: Beat[];
}

export const CHARTS = ['a', 'b', 'c'];

const chart = fc.constantFrom('a', 'a', ...CHARTS);
const release = fc.constantFrom('x', 'y');
const which = fc.constantFrom(0, 0, 1, 2);
const on = fc.boolean();
const ending = fc.oneof(fc.constant('Succeeds'), fc.constantFrom(...ENDINGS));
const input = fc.constantFrom<Partial<Spec>[]>(
  ...['1.0.0', '2.0.0'].map((version) => ({ version })),
  ...['', 'size: 1', 'size: 2'].map((valuesContent) => ({ valuesContent })),
);
const setting = fc.constantFrom<Partial<Spec>[]>(
  ...[30, 90].map((timeout) => ({ timeout })),
  ...[true, false].flatMap((flag) => [{ ignore: flag }, { deletionProtection: flag }]),
  ...(['Orphan', 'Uninstall'] as const).map((deletionPolicy) => ({ deletionPolicy })),
  ...(['abort', 'retry'] as const).map((failurePolicy) => ({ failurePolicy })),
  ...['x', 'y'].map((releaseName) => ({ releaseName })),
  { backOffLimit: 1 },
);

const pace = { moves: fc.oneof(fc.nat(8), fc.nat(30), fc.constant(80)), order: fc.nat(999) };

function weigh(weight: number, kind: Command['kind'], fields: Record<string, fc.Arbitrary<unknown>> = {}) {
  const arbitrary = fc.record({ kind: fc.constant(kind), ...fields, ...pace }, { noNullPrototype: true });
  return { kind, weight, arbitrary: arbitrary as fc.Arbitrary<Beat> };
}

const BEATS = [
  weigh(24, 'EndHelm', { which, ending }),
  weigh(20, 'Tick', { ms: fc.constantFrom(100, 2000, 6000, 13_000, 20_000, 130_000) }),
  weigh(12, 'Edit', { chart, change: input }),
  weigh(12, 'Edit', { chart, change: setting }),
  weigh(6, 'Create', { chart, release }),
  weigh(6, 'Delete', { chart }),
  weigh(3, 'AskForRun', { chart }),
  weigh(2, 'Annotate', { chart }),
  weigh(4, 'LoseStatus', { chart }),
  weigh(1, 'DeleteCrd'),
  weigh(4, 'DeleteJob', { which }),
  weigh(2, 'EvictPod', { which }),
  weigh(5, 'ForceDeletePod', { which }),
  weigh(5, 'BlockPods', { on }),
  weigh(3, 'RefuseCreates', { on }),
  weigh(8, 'Lag', { watches: fc.subarray([...KINDS]) }),
  weigh(6, 'Crash'),
];

/** A race needs a few kinds of command in quick succession, which an even mix seldom gives. So most runs favour some. */
const THEMES: Command['kind'][][] = [
  [],
  ['Lag', 'LoseStatus', 'Edit', 'EndHelm'],
  ['BlockPods', 'Edit', 'ForceDeletePod'],
  ['Delete', 'Create', 'EndHelm', 'Tick'],
  ['Crash', 'ForceDeletePod', 'DeleteJob', 'Lag'],
  ['Crash', 'RefuseCreates', 'Lag', 'Tick', 'Delete'],
];

function beatsFavouring(theme: Command['kind'][]): fc.Arbitrary<Beat[]> {
  const mix = BEATS.map(({ kind, weight, arbitrary }) => ({ weight: theme.includes(kind) ? 50 : weight, arbitrary }));
  return fc.array(fc.oneof(...mix), { maxLength: 50, size: 'max' });
}

export const scenarios: fc.Arbitrary<Scenario> = fc.record(
  {
    maxJobs: fc.integer({ min: 1, max: 2 }),
    releases: fc.array(release, { minLength: 2, maxLength: 3 }),
    beats: fc.oneof(...THEMES.map(beatsFavouring)),
  },
  { noNullPrototype: true },
);

export const SEED = Number(process.env.MODEL_SEED ?? 1);
export const RUNS = Number(process.env.MODEL_RUNS ?? 200);
