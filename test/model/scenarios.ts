/** The generator. */
import fc from 'fast-check';
import type { Spec } from '../../src/api/spec/spec.js';
import type { Command } from './commands.js';
import { ERRORS, TARGETS } from './faults.js';
import { ENDINGS } from './helm.js';
import { CHARTS, KINDS, RANGE, WINDOWS, WITHOUT_CLAIM } from './world.js';

/** After its command, the controller and Kubernetes make up to `moves` moves, in an order that `order` seeds. */
export type Beat = Command & { moves?: number; order?: number };

export interface Scenario {
  maxJobs: number;
  /** The release that each HelmChart names at first. They are called a, b and c. */
  releases: string[];
  /** What each adds to its first spec. */
  specs?: Partial<Spec>[];
  beats: Beat[];
}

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

const fault = { target: fc.constantFrom(...Object.keys(TARGETS)), error: fc.constantFrom(...ERRORS) };

const pace = { moves: fc.oneof(fc.nat(10), fc.nat(40), fc.constant(120)), order: fc.nat(999) };

function weigh(weight: number, kind: Command['kind'], fields: Record<string, fc.Arbitrary<unknown>> = {}) {
  const arbitrary = fc.record({ kind: fc.constant(kind), ...fields, ...pace }, { noNullPrototype: true });
  return { kind, weight, arbitrary: arbitrary as fc.Arbitrary<Beat> };
}

const BEATS = [
  weigh(24, 'EndHelm', { which, ending }),
  weigh(14, 'Watch', { which, phase: fc.constantFrom('Waiting', 'Soaking') }),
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
  weigh(6, 'Break', { ...fault, times: fc.constantFrom(1, 1, 2, 5) }),
];

/** A race needs a few kinds of command in quick succession, which an even mix seldom gives. So most runs favour some. */
const THEMES: Command['kind'][][] = [
  [],
  ['Lag', 'LoseStatus', 'Edit', 'EndHelm'],
  ['Watch', 'Edit', 'Tick'],
  ['BlockPods', 'Edit', 'ForceDeletePod'],
  ['Delete', 'Create', 'EndHelm', 'Tick'],
  ['Crash', 'ForceDeletePod', 'DeleteJob', 'Lag'],
  ['Crash', 'RefuseCreates', 'Lag', 'Tick', 'Delete'],
];

function beatsFavouring(theme: Command['kind'][], beats = BEATS): fc.Arbitrary<Beat[]> {
  const mix = beats.map(({ kind, weight, arbitrary }) => ({ weight: theme.includes(kind) ? 50 : weight, arbitrary }));
  return fc.array(fc.oneof(...mix), { maxLength: 50, size: 'max' });
}

/** HelmCharts that use no workflow field, and often name the same release. */
const core: fc.Arbitrary<Scenario> = fc.record(
  {
    maxJobs: fc.integer({ min: 1, max: 2 }),
    releases: fc.array(release, { minLength: 2, maxLength: 3 }),
    beats: fc.oneof(...THEMES.map((theme) => beatsFavouring(theme))),
  },
  { noNullPrototype: true },
);

/** Shorter than the longest Tick, jitter included. */
const interval = 110;
const anyChart = fc.constantFrom(...CHARTS);
const needing = (...names: string[]): Partial<Spec> => ({ dependsOn: names.map((name) => ({ name })) });
/** There is never a HelmChart d. */
const dependencies = fc.oneof(
  { weight: 1, arbitrary: fc.constant(needing()) },
  { weight: 2, arbitrary: fc.subarray([...CHARTS, 'd'], { maxLength: 2 }).map((names) => needing(...names)) },
);
const workflowSetting = fc.constantFrom<Partial<Spec>[]>(
  ...(['Manual', 'Automatic'] as const).map((approval) => ({ approval })),
  ...[interval, undefined].map((interval) => ({ interval })),
  ...[true, false].map((ignore) => ({ ignore })),
  { version: RANGE },
);

const WORKFLOW_BEATS = [
  ...BEATS.map((beat) => ({ ...beat, weight: Math.ceil(beat.weight / 2) })),
  weigh(40, 'FinishAll'),
  weigh(10, 'Tick', { ms: fc.constant(130_000) }),
  weigh(6, 'Edit', { chart, change: workflowSetting }),
  weigh(4, 'Approve', { chart, which }),
  weigh(3, 'RollBack', { chart, revision: fc.constantFrom(1, 1, 2, 99, undefined, undefined) }),
  weigh(4, 'Publish', { what: fc.constantFrom('Version', 'Tag') }),
];
const rewire = (weight: number) => weigh(weight, 'Edit', { chart: anyChart, change: dependencies });
const ring = (names: string[]): Beat[] =>
  CHARTS.map((chart, index) => ({ kind: 'Edit', chart, change: needing(names[index]!), moves: 30 }));
const INSTALL: Beat[] = [{ kind: 'Tick', ms: 100 } as const, ...CHARTS.map(() => ({ kind: 'FinishAll' }) as const)].map(
  (command) => ({ ...command, moves: 120 }),
);

/** Most of the workflow begins after a first install, so half of the runs start with one that meets no fault. */
function workflow(
  specs: fc.Arbitrary<Partial<Spec>[]>,
  more: typeof BEATS,
  openings = [[], INSTALL],
): fc.Arbitrary<Scenario> {
  const beats = beatsFavouring([], [...WORKFLOW_BEATS, rewire(2), ...more]);
  return fc.record(
    {
      maxJobs: fc.integer({ min: 1, max: 3 }),
      releases: fc.constantFrom(['x', 'y', 'z'], ['x', 'y', 'z'], ['x', 'y'], ['x', 'y', 'x']),
      specs,
      beats: fc.tuple(fc.constantFrom(...openings), beats).map((parts) => parts.flat()),
    },
    { noNullPrototype: true },
  );
}

const more = (...kinds: Command['kind'][]) =>
  WORKFLOW_BEATS.filter(({ kind }) => kinds.includes(kind)).map((beat) => ({ ...beat, weight: 25 }));
const following = { version: RANGE, interval };

const withSecret = (name: string): Partial<Spec> => ({ valuesFrom: [{ kind: 'Secret', name }] });

const planning = (version: string): Beat[] => [
  { kind: 'Edit', chart: 'a', change: { version }, moves: 120 },
  ...INSTALL,
];
const STALE_APPROVAL: Beat = { kind: 'Approve', chart: 'a', which: 1, moves: 120 };

export const FAMILIES = {
  core,
  order: workflow(
    fc.constantFrom([needing('b'), needing('c')], [needing('b'), needing('a')], []),
    [rewire(25), weigh(15, 'Delete', { chart: anyChart })],
    [[], INSTALL, [...INSTALL, ...ring(['b', 'c', 'a'])]],
  ),
  approval: workflow(
    fc.constantFrom<Partial<Spec>[][]>([{ approval: 'Manual' }], [{ approval: 'Manual', ...following }]),
    more('Approve', 'Publish'),
    [[], INSTALL, [...INSTALL, { kind: 'AskForRun', chart: 'a', moves: 120 }, ...INSTALL]],
  ),
  rollback: workflow(fc.constantFrom<Partial<Spec>[][]>([], [following]), more('RollBack')),
  checks: workflow(fc.constantFrom<Partial<Spec>[][]>([following], [following, { interval }]), more('Tick', 'Publish')),
  timing: workflow(
    fc
      .tuple(
        fc.constantFrom<Partial<Spec>[]>({}, { windows: WINDOWS }, { windows: WINDOWS }),
        fc.constantFrom<Partial<Spec>[]>(
          {},
          following,
          { approval: 'Risky' },
          { approval: 'Risky' },
          { approval: 'Manual' },
        ),
      )
      .map(([when, how]) => [{ ...when, ...how }]),
    [
      weigh(14, 'Hold', { chart, on }),
      weigh(20, 'Edit', { chart, change: input }),
      ...more('RollBack').map((beat) => ({ ...beat, weight: 6 })),
    ],
    [[], INSTALL, INSTALL],
  ),
  data: workflow(
    fc.constantFrom<Partial<Spec>[][]>([], [following], [{ approval: 'Risky' }], [{ approval: 'Manual' }]),
    [
      weigh(30, 'Edit', {
        chart,
        change: fc.constantFrom(...['1.0.0', WITHOUT_CLAIM[0]].map((version) => ({ version }))),
      }),
      weigh(8, 'AskForRun', { chart }),
      weigh(8, 'Approve', { chart, which }),
      weigh(8, 'Publish', { what: fc.constant('Version') }),
    ],
    [INSTALL, [...INSTALL, ...planning('2.0.0'), ...planning(WITHOUT_CLAIM[0]), STALE_APPROVAL]],
  ),
  errors: workflow(
    fc
      .constantFrom<Partial<Spec>[]>({}, following, { approval: 'Manual' })
      .map((first) => [{ ...withSecret('a'), ...first }, withSecret('b')]),
    [
      weigh(20, 'Break', { ...fault, times: fc.constantFrom(1, 3, undefined) }),
      weigh(6, 'Mend'),
      weigh(12, 'PutSecret', {
        chart,
        content: fc.constantFrom('password: 1', 'password: 2', 'password: 3', undefined),
      }),
      weigh(4, 'LimitJobs', { to: fc.constantFrom(1, 3, Infinity) }),
    ],
  ),
};

export const scenarios = fc.oneof(
  ...Object.values(FAMILIES).map((arbitrary) => ({
    arbitrary,
    weight: [core, FAMILIES.errors].includes(arbitrary)
      ? 3
      : [FAMILIES.order, FAMILIES.timing, FAMILIES.data].includes(arbitrary)
        ? 2
        : 1,
  })),
);

export const SEED = Number(process.env.MODEL_SEED ?? 1);
export const RUNS = Number(process.env.MODEL_RUNS ?? 260);
