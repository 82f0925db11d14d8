/** Runs the histories of many seeds, several at a time, under one controller. See docs/internals/testing.md. */
import { formatSeeds, readFlags } from './flags.js';
import { runHistory, type Result } from './history.js';
import { SITUATIONS } from './situations.js';
import { Stage } from './stage.js';

/** A run of this many histories must reach every situation. */
const ENOUGH_FOR_ALL = 150;

const { seeds, steps, parallel, verbose, subject } = await readFlags();
const ending = new AbortController();
const stage = new Stage(subject, ending.signal);
const results = new Map<number, Result>();
const waiting = [...seeds];

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => ending.abort());

const unfinished = () => seeds.filter((seed) => !results.has(seed));

async function work() {
  while (waiting.length > 0 && !ending.signal.aborted && !stage.crash) {
    const seed = waiting.shift();
    const start = performance.now();
    const result = await runHistory(stage, seed, steps);
    if (ending.signal.aborted) return;
    results.set(seed, result);
    print(seed, result, Math.round((performance.now() - start) / 1000));
  }
}

function print(seed: number, { steps, jobs, violations, situations, story }: Result, seconds: number) {
  const hasFailed = violations.length > 0;
  const left = formatSeeds(unfinished()) || 'none';
  const line = `${hasFailed ? 'FAILED' : '    ok'}  seed ${seed}: ${steps} steps, ${jobs} Jobs, ${seconds} s. Left: ${left}`;
  const details = [...story, `Reached: ${[...new Set(situations)].join('; ')}`];
  console.log([line, ...(hasFailed || verbose ? details : []), ...violations].join('\n        '));
}

/** Prints the totals, and returns what went wrong. */
function summarize() {
  const all = [...results.values()];
  const reached = all.flatMap(({ situations }) => situations);
  console.log('\nSituations reached:');
  for (const name of SITUATIONS)
    console.log(`${String(reached.filter((each) => each === name).length).padStart(6)}  ${name}`);

  const failed = [...results.keys()].filter((seed) => results.get(seed).violations.length > 0);
  const total = (field: 'steps' | 'jobs') => all.reduce((sum, result) => sum + result[field], 0);
  const effort = `${total('steps')} steps and ${total('jobs')} Jobs, in ${Math.round(process.uptime())} s`;
  console.log(`${all.length - failed.length} of ${seeds.length} histories passed, with ${effort}`);
  const missed = all.length < ENOUGH_FOR_ALL ? [] : SITUATIONS.filter((name) => !reached.includes(name));
  return [
    failed.length > 0 && `To repeat those that failed: --seeds=${formatSeeds(failed)}`,
    ...missed.map((name) => `Never reached: ${name}`),
    stage.crash && !ending.signal.aborted && `The controller ended by itself:\n${stage.crash}`,
    unfinished().length > 0 && `The run was cut short. To go on: --seeds=${formatSeeds(unfinished())}`,
  ].filter(Boolean);
}

console.log(
  `Seeds ${formatSeeds(seeds)}, with ${subject.controller ? subject.jobImage : 'the runner in this process'}, in namespace ${stage.namespace.name}`,
);
let problems: unknown[];
try {
  await stage.open();
  await Promise.all(Array.from({ length: parallel }, work));
  problems = summarize();
} finally {
  await stage.close();
}
for (const problem of problems) console.error(problem);
process.exit(problems.length > 0 ? 1 : 0);
