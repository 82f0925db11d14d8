/** Many installs asked for at once. */
import { setTimeout as sleep } from 'node:timers/promises';
import { kubectl } from '../support/command.js';
import { median, range } from './figures.js';
import { cpuDuring } from './processes.js';
import { NAMESPACE, type Stage } from './stage.js';
import type { Moment } from './timeline.js';
import { until } from './until.js';

export const CHARTS = 100;
/** The kubelet goes on removing containers after their pods are gone, and nothing says when it is done. */
const CLEAN_UP_MS = 8000;

export async function burst(stage: Stage, end: Moment, deploy: (index: number) => Promise<string>, charts = CHARTS) {
  await removeJobs(stage);
  let runs: string[];
  const cpu = await cpuDuring(async () => {
    runs = await Promise.all(range(charts).map(deploy));
    await Promise.all(runs.map((run) => stage.timeline.reach(run, 'complete')));
  });
  const times = runs.map((run) => stage.timeline.between(run, 'asked', end));
  return { last: Math.max(...times), median: median(times), cpu };
}

/** Finished pods slow the kubelet, which would favour whichever side ran first. */
async function removeJobs({ cluster }: Stage) {
  await kubectl(['delete', 'jobs', '--all', '--wait=false', `--namespace=${NAMESPACE}`]);
  await until(async () => (await cluster.pods.list(NAMESPACE, { labelSelector: 'job-name' })).length === 0, 500);
  await sleep(CLEAN_UP_MS);
}
