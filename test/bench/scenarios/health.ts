/** How soon a change in the cluster shows and is repaired, and what watching costs. */
import { setTimeout as sleep } from 'node:timers/promises';
import { condition, type Status } from '../../support/helm-chart.js';
import { deploymentWith, holding } from '../../support/verbatim.js';
import { Controller } from '../controller.js';
import { count, figure, mebibytes, range, seconds } from '../figures.js';
import { NAMESPACE, type Stage } from '../stage.js';
import { until } from '../until.js';

const CHARTS = 100;
const TRIES = 5;
const IDLE_SECONDS = 60;

export const title = 'Health and repair';

export async function measure(stage: Stage) {
  const { cluster } = stage;
  const controller = await Controller.find(stage);
  const deployments = cluster.resource<{ spec }>('apps/v1', 'deployments');
  const ref = (name: string) => ({ namespace: NAMESPACE, name });
  const becomes = (name: string, status: string) =>
    until(async () => condition((await cluster.charts.get(ref(name))).status as Status, 'Healthy')?.status === status);
  const slowest = async (step: (index: number) => Promise<number>) => {
    const times: number[] = [];
    for (const index of range(TRIES)) times.push(await step(index));
    return Math.max(...times);
  };
  const timed = async (work: () => Promise<unknown>) => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };

  const watched = { interval: '24h', driftPolicy: 'Correct' };
  const install = (name: string) =>
    stage.deploy(name, { ...holding(deploymentWith(name, { args: ['own'] })), ...watched });
  const runs = await Promise.all(range(CHARTS - 1).map((index) => install(`idle-${index}`)));
  runs.push(await stage.deploy('hello', { chart: 'hello', valuesContent: '', ...watched }));
  for (const run of runs) await stage.timeline.reach(run, 'complete');
  await becomes('hello', 'True');
  const jobPods = async () => (await cluster.pods.list(NAMESPACE, { labelSelector: 'job-name' })).length;
  const writes = await controller.writesDuring(() => sleep(1000 * IDLE_SECONDS));
  const [pods, { memory }] = [(await jobPods()) - CHARTS, await controller.usage()];

  const health = await slowest(async () => {
    await becomes('hello', 'True');
    const running = await cluster.pods.list(NAMESPACE, { labelSelector: '!job-name' });
    const { metadata } = running.find(
      ({ metadata }) => metadata.name.startsWith('hello-') && !metadata.deletionTimestamp,
    );
    return timed(() =>
      Promise.all([cluster.pods.delete({ ...ref(metadata.name), uid: metadata.uid }), becomes('hello', 'False')]),
    );
  });
  const repair = await slowest((index) =>
    timed(async () => {
      await deployments.merge(ref(`idle-${index}`), {
        spec: { template: { spec: { terminationGracePeriodSeconds: 9 } } },
      });
      await until(
        async () =>
          (await deployments.get(ref(`idle-${index}`))).spec.template.spec.terminationGracePeriodSeconds !== 9,
      );
    }),
  );
  const idle = `${CHARTS} charts with a workload each, idle for ${IDLE_SECONDS} s`;
  return [
    figure(`From the loss of a pod to Healthy=False, slowest of ${TRIES}`, health, seconds, 5000),
    figure(`From an edit by hand to its repair, slowest of ${TRIES}`, repair, seconds, 10_000),
    figure(`${idle}: pods besides those of the installs`, pods, count, 0),
    figure(`${idle}: writes other than the Lease`, writes.length, count, 0),
    figure(`${idle}: memory`, memory, mebibytes),
  ];
}
