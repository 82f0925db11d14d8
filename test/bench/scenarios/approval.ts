/** What an approval adds to the Job that upgrades. The chart is large, so that a second rendering would show. */
import { Controller } from '../controller.js';
import { inRounds, pairedRatio, seconds } from '../figures.js';
import { OBJECTS, serveLargeChart } from '../large-chart.js';
import { NAMESPACE, type Stage } from '../stage.js';
import { planOf } from '../timeline.js';
import { until } from '../until.js';

const ROUNDS = 5;
const NAME = 'reviewed';

export const title = `CPU time of the Job that upgrades ${OBJECTS} objects, median of ${ROUNDS} paired rounds`;

export async function measure(stage: Stage) {
  const controller = await Controller.find(stage);
  const spec = await serveLargeChart();
  await stage.complete(NAME, spec);

  const upgrade = (approval: 'Automatic' | 'Risky') =>
    controller.cpuOfJobsDuring(() => stage.complete(NAME, { ...spec, approval }));
  const pairs = await inRounds(ROUNDS, {
    ordinary: () => upgrade('Automatic'),
    risky: () => upgrade('Risky'),
    async approved() {
      const run = await stage.apply(NAME, { ...spec, approval: 'Manual' });
      await stage.timeline.reach(planOf(run), 'complete');
      return controller.cpuOfJobsDuring(() => approve(stage, run));
    },
  });
  return [
    pairedRatio('An approved upgrade / an ordinary one', pairs('approved', 'ordinary'), seconds, 1.1),
    pairedRatio('An upgrade under `Risky` / an ordinary one', pairs('risky', 'ordinary'), seconds, 1.1),
  ];
}

async function approve({ cluster: { charts }, timeline }: Stage, run: string) {
  const chart = { namespace: NAMESPACE, name: NAME };
  const id = await until(async () => {
    const { status } = await charts.get(chart);
    return status.status === 'AwaitingApproval' && status.plan.id;
  });
  await charts.merge(chart, { metadata: { annotations: { 'helm.kubedex.com/approve': id } } });
  await timeline.reach(run, 'ready');
  await timeline.reach(run, 'complete');
}
