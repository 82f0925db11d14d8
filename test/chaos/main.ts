/** Injects faults into charts that are being edited, lets them settle, and checks that nothing was lost. */
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { chartsNotReady, lostClaims, staleReleases, unfinishedReleases } from './checks.js';
import { watchHelmProcesses } from './helm-processes.js';
import { KINDS, planFaults, randomStream, type Fault } from './plan.js';
import { PodFaults } from './pod-faults.js';
import { Replicas } from './replicas.js';
import { World } from './world.js';

const EDIT_MS = 250;
const SETTLE_MS = 120_000;
/** The pause before a fault of the leader or the API server is at most this long. */
const PAUSE_MS = 3000;

const { values: flags } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(1_000_000)) },
    faults: { type: 'string', default: '200' },
    charts: { type: 'string', default: '30' },
    seconds: { type: 'string', default: '600' },
  },
});

function flag(name: keyof typeof flags, min: number) {
  if (/^\d+$/.test(flags[name]) && Number(flags[name]) >= min) return Number(flags[name]);
  console.error(`--${name} must be a whole number, ${min} or more`);
  return process.exit(2);
}

const [seed, faults, charts, seconds] = [
  flag('seed', 0),
  flag('faults', KINDS.length),
  flag('charts', 1),
  flag('seconds', 1),
];
const plan = planFaults(seed, faults);
const world = new World(Array.from({ length: charts }, (_, index) => `chart-${index}`));
const replicas = new Replicas(world.namespace.name);
const processes = watchHelmProcesses(world.namespace.name);
const landed: Fault[] = [];
const podFaults = new PodFaults(world, plan.pods, randomStream(seed, 'victims'), land);
const ending = new AbortController();
let edits = 0;

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => ending.abort());

const elapsed = () => `${Math.round(process.uptime())} s`;

function land(fault: Fault) {
  landed.push(fault);
  console.log(`${elapsed().padStart(6)}  ${landed.length}. ${fault}`);
}

async function editWhile(goesOn: () => boolean) {
  const random = randomStream(seed, 'edits');
  for (let edit = 1; goesOn(); edit++) {
    const name = world.names[Math.floor(random() * charts)];
    // It fails while the API server is down.
    await world.patchChart(name, { spec: { set: { edit } } }).then(
      () => edits++,
      () => undefined,
    );
    await sleep(EDIT_MS);
  }
}

async function disturbWhile(goesOn: () => boolean) {
  const random = randomStream(seed, 'pauses');
  for (const fault of plan.control) {
    await sleep(random() * PAUSE_MS);
    if (!goesOn()) return;
    await replicas.inject(fault);
    land(fault);
  }
}

async function storm() {
  const deadline = Date.now() + 1000 * seconds;
  const goesOn = () => landed.length < faults && Date.now() < deadline && !ending.signal.aborted;
  await Promise.all([editWhile(goesOn), disturbWhile(goesOn)]);
  podFaults.remaining.length = 0;
}

async function settle() {
  const deadline = Date.now() + SETTLE_MS;
  const goesOn = () => Date.now() < deadline && !ending.signal.aborted;
  for (;;) {
    await sleep(500);
    if (goesOn() && chartsNotReady(world.charts.all()).length > 0) continue;
    // The watch may not have the last edits yet.
    const notReady = chartsNotReady(await world.namespace.list('helmcharts'));
    if (notReady.length === 0 || !goesOn()) return notReady;
  }
}

function printFaults() {
  const times = (values: number[]) => values.map((value) => `${value.toFixed(1)} s`).join(', ');
  console.log(`\nFaults that landed: ${landed.length} of ${faults}, in ${elapsed()}, among ${edits} edits`);
  for (const kind of KINDS)
    console.log(`${String(landed.filter((fault) => fault === kind).length).padStart(6)}  ${kind}`);
  console.log(`Takeover after a kill (target 20 s): ${times(replicas.takeovers.SIGKILL)}`);
  console.log(`Takeover after a clean stop (target 5 s): ${times(replicas.takeovers.SIGTERM)}`);
}

async function check() {
  const notReady = await settle();
  console.log(`Stopped waiting for the charts at ${elapsed()}, having seen ${processes.seen.size} Helm processes`);
  console.log(`Jobs that Kubernetes gave a spare pod: ${world.sparePods.size}`);
  const checks = {
    'every fault landed': landed.length === faults ? [] : [`only ${landed.length} did within --seconds`],
    'every chart is Ready': notReady,
    "every release has its chart's last values": await staleReleases(world),
    'every claim has its first UID': await lostClaims(world),
    'no release is pending': await unfinishedReleases(world),
    'no two Helm pods of one release overlapped': [...world.overlaps],
    'no two Helm processes of one release overlapped':
      processes.seen.size > 0 ? [...processes.overlaps] : ['none was seen'],
    'no controller crashed': replicas.crashes,
  };
  for (const [name, violations] of Object.entries(checks)) {
    if (violations.length === 0) console.log(`    ok  ${name}`);
    else console.error([`FAILED  ${name}`, ...violations].join('\n        '));
  }
  return Object.values(checks).flat().length === 0;
}

console.log(`Seed ${seed}: ${faults} faults on ${charts} charts, in namespace ${world.namespace.name}`);
let passed: boolean;
try {
  await world.create();
  await replicas.start();
  void podFaults.run(ending.signal);
  await storm();
  printFaults();
  passed = await check();
  if (passed) console.log(`All checks passed, in ${elapsed()}`);
} finally {
  ending.abort();
  await replicas.stop();
  await world.destroy();
}
process.exit(passed ? 0 : 1);
