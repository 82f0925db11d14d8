/** Constant edits, with real Helm, to show whether anything piles up. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Controller } from '../controller.js';
import { count, figure, mebibytes, median, progress, range, ratio } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';

const CHARTS = 20;
const MINUTES = 20;
const EDIT_MS = 1000;
const EDITS_PER_SAMPLE = 15;
/** A chart keeps three Jobs, and the oldest goes just after the next has come. */
const MOST_PER_CHART = 4;

export const title = `${MINUTES} minutes of edits to ${CHARTS} charts`;

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  const { jobs, pods, configMaps } = stage.cluster;
  const edits = (MINUTES * 60_000) / EDIT_MS;
  const samples: { memory: number; objects: number[] }[] = [];
  const runs: string[] = [];
  const ours = { labelSelector: 'helm.kubedex.com/chart-uid' };

  const start = performance.now();
  for (const edit of range(edits)) {
    await sleep(Math.max(start + edit * EDIT_MS - performance.now(), 0));
    runs.push(await stage.apply(`chart-${edit % CHARTS}`));
    if (runs.length % EDITS_PER_SAMPLE > 0) continue;
    const objects = await Promise.all(
      [jobs, pods, configMaps].map(async (kind) => (await kind.list(NAMESPACE, ours)).length),
    );
    samples.push({ memory: (await controller.usage()).memory, objects });
    progress(`${runs.length} edits, ${mebibytes(samples.at(-1).memory)}, Jobs, pods and ConfigMaps: ${objects}`);
  }
  for (const run of runs.slice(-CHARTS)) await stage.timeline.reach(run, 'ready');

  // The first quarter is left out: the heap is still finding its size.
  const quarter = samples.length / 4;
  const memory = range(4).map((index) =>
    median(samples.slice(index * quarter, (index + 1) * quarter).map((sample) => sample.memory)),
  );
  return [
    figure('Edits', runs.length, count),
    { what: 'Median memory in each quarter', result: memory.map(mebibytes).join(', ') },
    ratio('Last quarter / second', [memory[3], memory[1]], mebibytes, 1.05),
    ...['Jobs', 'pods', 'ConfigMaps'].map((kind, index) =>
      figure(
        `Most ${kind} at once`,
        Math.max(...samples.map(({ objects }) => objects[index])),
        count,
        MOST_PER_CHART * CHARTS,
      ),
    ),
  ];
}
