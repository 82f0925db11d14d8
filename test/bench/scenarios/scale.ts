/** Up to 5,000 charts in one namespace, with a Deployment each. No Helm runs: the pods' results are simulated. */
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { deployment } from '../../support/verbatim.js';
import { Controller } from '../controller.js';
import { count, figure, mebibytes, median, MIB, millis, progress, range, ratio, seconds } from '../figures.js';
import { sendJobsToSimulatedNode } from '../simulated-node.js';
import { NAMESPACE, type Stage } from '../stage.js';
import { until } from '../until.js';

const [FEW, SOME, MANY] = [50, 500, 5000];
const RESTARTS = 5;
/** Lets the writes that follow one edit finish before the next. */
const BETWEEN_EDITS_MS = 200;
/** Time for the writes that a restart should not cause. */
const AFTER_RESTART_MS = 5000;

export const title = 'Many charts, simulated';

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  await sendJobsToSimulatedNode(stage, controller);

  await install(stage, controller, 0, FEW);
  const few = { restart: await restart(controller), edit: await edit(stage, controller) };
  const some = { install: await install(stage, controller, FEW, SOME), restart: await restart(controller) };
  const many = {
    install: await install(stage, controller, SOME, MANY),
    usage: await controller.usage(),
    edit: await edit(stage, controller),
    restart: await restart(controller),
  };
  const restarts = [many.restart];
  while (restarts.length < RESTARTS) restarts.push(await restart(controller));
  const each = (field: keyof typeof many.restart) => restarts.map((one) => one[field]);

  const size = count(MANY);
  const edits = (field: keyof typeof few.edit): [number, number] => [many.edit[field], few.edit[field]];
  const installs = (field: keyof typeof some.install): [number, number] => [many.install[field], some.install[field]];
  // A restart has fixed costs, which would hide any growth.
  const perChart = (field: 'cpuMs' | 'memory'): [number, number] => [
    (many.restart[field] - few.restart[field]) / (MANY - FEW),
    (some.restart[field] - few.restart[field]) / (SOME - FEW),
  ];
  return [
    figure(`${size} charts: memory once they are installed`, many.usage.memory, mebibytes, 200 * MIB),
    figure(`${size} charts: most memory after a restart`, Math.max(...each('memory')), mebibytes, 200 * MIB),
    figure(`${size} charts: peak memory`, Math.max(many.usage.peakMemory, ...each('peakMemory')), mebibytes),
    figure(
      `Restart, until every chart has been looked at, median of ${RESTARTS}`,
      median(each('time')),
      seconds,
      10_000,
    ),
    { what: '↳ each of them', result: each('time').map(seconds).join(', ') },
    figure('Jobs, status writes and other writes that they cause', Math.max(...each('writes')), count, 0),
    ratio(`One edit to Ready, median of ${FEW}: among ${size} / ${FEW}`, edits('toReady'), millis, 1.2),
    ratio("↳ the controller's mean CPU time", edits('cpuMs'), millis),
    ratio('↳ its mean wait for the API server to take writes', edits('writingMs'), millis),
    ratio(`Time for each install: on the way to ${size} / to ${SOME}`, installs('time'), millis, 1),
    ratio("↳ the controller's CPU time", installs('cpuMs'), millis, 1),
    ratio('↳ its pauses to collect garbage', installs('collectingMs'), millis),
    ratio(`CPU time that each chart adds to a restart: ${size} / ${SOME}`, perChart('cpuMs'), millis, 1),
    ratio(
      `Memory that each chart adds: ${size} / ${SOME}`,
      perChart('memory'),
      (bytes) => `${Math.round(bytes / 1000)} kB`,
      1,
    ),
  ];
}

/** Creates the charts as fast as the API server takes them, and returns what each one cost. */
async function install(stage: Stage, controller: Controller, from: number, to: number) {
  progress(`installing charts ${from + 1} to ${to}`);
  const deployments = stage.cluster.resource('apps/v1', 'deployments');
  const creations = range(to - from).map(
    (index) => () => deployments.create(NAMESPACE, workloadOf(`chart-${from + index}`)),
  );
  await new PQueue({ concurrency: 4 }).addAll(creations);
  // Until Kubernetes has made the last ReplicaSet, which is not the controller's work.
  await until(
    async () =>
      (await deployments.get({ namespace: NAMESPACE, name: `chart-${to - 1}` }))['status'].conditions?.length > 1,
    500,
  );
  let time: number;
  const cost = await controller.costOf(async () => {
    const start = performance.now();
    const applies = range(to - from).map((index) => () => stage.apply(`chart-${from + index}`));
    const runs = await new PQueue({ concurrency: 4 }).addAll(applies);
    for (const run of runs) await stage.timeline.reach(run, 'ready');
    time = performance.now() - start;
    for (const run of runs) await stage.timeline.reach(run, 'complete');
  });
  return dividedBy(to - from, { ...cost, time });
}

/** As Helm would have made it. It has no pods. */
function workloadOf(name: string) {
  const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': NAMESPACE };
  return { ...deployment(name), metadata: { name, annotations, labels: { 'app.kubernetes.io/managed-by': 'Helm' } } };
}

async function edit(stage: Stage, controller: Controller) {
  progress('editing');
  let runs: string[];
  const round = async () => {
    runs = [];
    for (const index of range(FEW)) {
      runs.push(await stage.deploy(`chart-${index}`));
      await sleep(BETWEEN_EDITS_MS);
    }
  };
  // The first warms a controller that has just started, and lets a cluster that was busy settle.
  await round();
  const cost = await controller.costOf(round);
  return { ...dividedBy(FEW, cost), toReady: stage.median(runs, 'asked', 'ready') };
}

async function restart(controller: Controller) {
  progress('restarting');
  let time: number;
  const writes = await controller.writesDuring(async () => {
    time = await controller.restart();
    await sleep(AFTER_RESTART_MS);
  });
  return { time, writes: writes.length, ...(await controller.usage()) };
}

function dividedBy<T extends Record<string, number>>(divisor: number, totals: T) {
  return Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, total / divisor])) as T;
}
