/** Values from 100 kB to near their limit of 1 MB. */
import { Controller } from '../controller.js';
import { figure, mebibytes, millis, progress, range, ratio, type Unit } from '../figures.js';
import { jobProcessesDuring } from '../processes.js';
import type { Stage } from '../stage.js';

const [SMALL, LARGE] = [100_000, 950_000];
const CHARTS = 7;

export const title = `What values add: ${LARGE / 1000} kB / ${SMALL / 1000} kB, median of ${CHARTS} installs`;

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  const none = await install(stage, controller, 0);
  const small = await install(stage, controller, SMALL);
  const large = await install(stage, controller, LARGE);
  const { helms } = await jobProcessesDuring(() => stage.deploy('sampled', specOf(LARGE)));

  // Less what an install costs with no values, which would hide any growth.
  const added = (what: string, field: keyof typeof none, unit: Unit) =>
    ratio(what, [large[field] - none[field], small[field] - none[field]], unit, LARGE / SMALL);
  return [
    added('To the time until the release is deployed', 'toDeployed', millis),
    added("To the controller's share", 'share', millis),
    added("To the controller's peak memory", 'growth', mebibytes),
    figure(`Helm's whole peak memory with ${LARGE / 1000} kB`, helms[0].peakMemory, mebibytes),
  ];
}

async function install(stage: Stage, controller: Controller, bytes: number) {
  progress(`${bytes} bytes`);
  await controller.restart();
  const before = await controller.usage();
  const runs = [];
  for (const index of range(CHARTS)) runs.push(await stage.deploy(`of-${bytes}-${index}`, specOf(bytes)));
  return {
    // Not to Ready, which moves in steps of the kubelet's period.
    toDeployed: stage.median(runs, 'asked', 'deployed'),
    share: stage.median(runs, 'seen', 'job') + stage.median(runs, 'exit', 'ready'),
    growth: (await controller.usage()).peakMemory - before.peakMemory,
  };
}

/** A chart that leaves the values alone, since no object could hold a copy of them all. */
function specOf(bytes: number) {
  const entry = (index: number) => {
    const id = String(index).padStart(6, '0');
    return `service${id}:\n  enabled: true\n  url: https://service-${id}.example.test/api\n`;
  };
  const valuesContent = range(Math.floor(bytes / entry(0).length))
    .map(entry)
    .join('');
  return { chart: 'hello', set: { replicas: 0 }, valuesContent };
}
