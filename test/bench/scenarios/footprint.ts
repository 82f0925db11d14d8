/** What one install costs, and what doing nothing does. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Controller } from '../controller.js';
import { count, figure, mebibytes, MIB, millis, range, type Row } from '../figures.js';
import { jobProcessesDuring, type Usage } from '../processes.js';
import type { Stage } from '../stage.js';

const IDLE_CHARTS = 10;
const IDLE_SECONDS = 60;

export const title = 'Footprint';

export async function measure(stage: Stage): Promise<Row[]> {
  const controller = await Controller.find(stage);
  const deploy = async (name: string) => stage.timeline.reach(await stage.deploy(name), 'complete');

  const writes = await controller.writesDuring(() => deploy('counted'));
  const install = await jobProcessesDuring(() => deploy('sampled'));
  const upgrade = await jobProcessesDuring(() => deploy('sampled'));

  await Promise.all(range(IDLE_CHARTS - 2).map((index) => deploy(`idle-${index}`)));
  const before = await controller.usage();
  const idleWrites = await controller.writesDuring(() => sleep(1000 * IDLE_SECONDS));
  const after = await controller.usage();

  const idle = `Idle for ${IDLE_SECONDS} s with ${IDLE_CHARTS} charts`;
  return [
    exactlyOne('Helm processes in an install', install.helms.length),
    exactlyOne('Helm processes in an upgrade', upgrade.helms.length),
    cost('Helm', upgrade.helms[0]),
    cost('The runner', upgrade.runner),
    { ...figure('API writes for an install', writes.length, count, 10), result: `${writes.length}: ${tally(writes)}` },
    figure(`${idle}: writes other than the Lease`, idleWrites.length, count, 0),
    figure('Idle: memory', after.memory, mebibytes, 100 * MIB),
    figure('Idle: CPU time', after.cpuMs - before.cpuMs, millis),
  ];
}

function exactlyOne(what: string, found: number): Row {
  return { what, result: count(found), target: { text: '1', isMet: found === 1 } };
}

function cost(program: string, { cpuMs, peakMemory }: Usage): Row {
  return {
    what: `${program} in an upgrade: CPU time, peak memory`,
    result: `${millis(cpuMs)}, ${mebibytes(peakMemory)}`,
  };
}

function tally(names: string[]) {
  return [...new Set(names)].map((name) => `${name} ${names.filter((other) => other === name).length}`).join(', ');
}
