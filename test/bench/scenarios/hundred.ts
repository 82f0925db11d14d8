/** A hundred installs asked for at once, the controller and bare Jobs in turn. */
import { setTimeout as sleep } from 'node:timers/promises';
import { kubectl } from '../../e2e/support/command.js';
import { Baseline } from '../baseline.js';
import { Controller } from '../controller.js';
import { figure, mebibytes, median, millis, progress, range, ratio, seconds } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';
import type { Moment } from '../timeline.js';
import { until } from '../until.js';

const CHARTS = 100;
const ROUNDS = 3;
/** The kubelet goes on removing containers after their pods are gone, and nothing says when it is done. */
const CLEAN_UP_MS = 8000;

export const title = `${CHARTS} charts at once, median of ${ROUNDS} rounds`;

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  const baseline = await Baseline.prepare(stage);
  const before = await controller.usage();
  const rounds = [];
  for (const round of range(ROUNDS)) {
    const ours = await burst(stage, 'ready', (index) => stage.deploy(`ours-${round}-${index}`));
    const bare = await burst(stage, 'complete', (index) => baseline.deploy(`bare-${round}-${index}`));
    progress(`round ${round + 1}: ${seconds(ours.last)} against ${seconds(bare.last)}`);
    rounds.push({ ours, bare });
  }
  const after = await controller.usage();

  const both = (which: 'last' | 'median'): [number, number] => [
    median(rounds.map(({ ours }) => ours[which])),
    median(rounds.map(({ bare }) => bare[which])),
  ];
  return [
    ratio('Last Ready / last bare Job Complete', both('last'), seconds, 1.15),
    ratio('Median Ready / median bare Job Complete', both('median'), seconds, 0.7),
    figure("The controller's CPU time for each chart", (after.cpuMs - before.cpuMs) / (ROUNDS * CHARTS), millis),
    figure("The controller's peak memory", after.peakMemory, mebibytes),
  ];
}

async function burst(stage: Stage, end: Moment, deploy: (index: number) => Promise<string>) {
  await removeJobs(stage);
  const runs = await Promise.all(range(CHARTS).map(deploy));
  await Promise.all(runs.map((run) => stage.timeline.reach(run, 'complete')));
  const times = runs.map((run) => stage.timeline.between(run, 'asked', end));
  return { last: Math.max(...times), median: median(times) };
}

/** Finished pods slow the kubelet, which would favour whichever side ran first. */
async function removeJobs({ cluster }: Stage) {
  await kubectl(['delete', 'jobs', '--all', '--wait=false']);
  await until(async () => (await cluster.pods.list(NAMESPACE, { labelSelector: 'job-name' })).length === 0, 500);
  await sleep(CLEAN_UP_MS);
}
