/** Up to 5,000 charts in one namespace. No Helm runs: the pods' results are simulated. */
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Controller } from '../controller.js';
import { count, figure, mebibytes, MIB, millis, progress, range, ratio, seconds, type Unit } from '../figures.js';
import { sendJobsToSimulatedNode } from '../simulated-node.js';
import type { Stage } from '../stage.js';

const [FEW, SOME, MANY] = [50, 500, 5000];
const EDITS = 50;
/** Lets the writes that follow one edit finish before the next. */
const BETWEEN_EDITS_MS = 200;
/** Time for the writes that a restart should not cause. */
const AFTER_RESTART_MS = 5000;

type Cost = Awaited<ReturnType<typeof install>>;

export const title = 'Many charts, simulated';

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  await sendJobsToSimulatedNode(stage, controller);

  const installFew = await install(stage, controller, 0, FEW);
  const few = await restart(controller);
  // The first round only warms the controller, as installing does for the edits among many.
  await edit(stage);
  const editsAmongFew = await edit(stage);
  const installSome = sum(installFew, await install(stage, controller, FEW, SOME));
  const some = await restart(controller);
  const installMany = sum(installSome, await install(stage, controller, SOME, MANY));
  const worked = await controller.usage();
  const edits = await edit(stage);
  const many = await restart(controller);

  const size = count(MANY);
  // A restart has fixed costs, which would hide any growth.
  const beyondFew = (what: string, field: 'cpuMs' | 'memory', unit: Unit) =>
    ratio(
      `${what}, less that with ${FEW}: ${size} / ${SOME}`,
      [many[field] - few[field], some[field] - few[field]],
      unit,
      (MANY - FEW) / (SOME - FEW),
    );
  return [
    figure(`${size} charts: memory once they are installed`, worked.memory, mebibytes, 200 * MIB),
    figure(`${size} charts: memory after a restart`, many.memory, mebibytes, 200 * MIB),
    figure(`${size} charts: peak memory`, Math.max(worked.peakMemory, many.peakMemory), mebibytes),
    figure('Restart, until every chart has been looked at', many.time, seconds, 10_000),
    figure('Jobs, status writes and other writes that it causes', many.writes, count, 0),
    ratio(
      `One edit to Ready, median of ${EDITS}: among ${size} / ${FEW}`,
      [edits.toReady, editsAmongFew.toReady],
      millis,
      1.2,
    ),
    ratio("The controller's share of that", [edits.share, editsAmongFew.share], millis),
    ratio(`Time to install them all: ${size} / ${SOME}`, [installMany.time, installSome.time], seconds, MANY / SOME),
    ratio("The controller's CPU time in that", [installMany.cpuMs, installSome.cpuMs], seconds, MANY / SOME),
    beyondFew('CPU time of a restart', 'cpuMs', seconds),
    beyondFew('Memory after a restart', 'memory', mebibytes),
  ];
}

/** Creates the charts as fast as the API server takes them, and returns what it took for all to be Ready. */
async function install(stage: Stage, controller: Controller, from: number, to: number) {
  progress(`installing charts ${from + 1} to ${to}`);
  const before = await controller.usage();
  const start = performance.now();
  const applies = range(to - from).map((index) => () => stage.apply(`chart-${from + index}`));
  const runs = await new PQueue({ concurrency: 4 }).addAll(applies);
  for (const run of runs) await stage.timeline.reach(run, 'ready');
  const time = performance.now() - start;
  for (const run of runs) await stage.timeline.reach(run, 'complete');
  return { time, cpuMs: (await controller.usage()).cpuMs - before.cpuMs };
}

function sum(a: Cost, b: Cost): Cost {
  return { time: a.time + b.time, cpuMs: a.cpuMs + b.cpuMs };
}

async function edit(stage: Stage) {
  progress('editing');
  const runs = [];
  for (const index of range(EDITS)) {
    runs.push(await stage.deploy(`chart-${index % FEW}`));
    await sleep(BETWEEN_EDITS_MS);
  }
  return {
    toReady: stage.median(runs, 'asked', 'ready'),
    share: stage.share(runs),
  };
}

async function restart(controller: Controller) {
  progress('restarting');
  let time = NaN;
  const writes = await controller.writesDuring(async () => {
    time = await controller.restart();
    await sleep(AFTER_RESTART_MS);
  });
  return { time, writes: writes.length, ...(await controller.usage()) };
}
