/** One chart at a time on an idle cluster, the controller and a bare Job in turn. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Baseline } from '../baseline.js';
import { figure, millis, progress, range, ratio, seconds } from '../figures.js';
import type { Stage } from '../stage.js';
import { KUBELET_PERIOD_MS, type Moment } from '../timeline.js';

const SAMPLES = 20;

export const title = `One chart, median of ${SAMPLES}`;

export async function measure(stage: Stage) {
  const baseline = await Baseline.prepare(stage);
  const installs = await sample(stage, baseline);
  const upgrades = await sample(stage, baseline);

  const toReady = ({ ours, bare }: typeof installs): [number, number] => [
    stage.median(ours, 'asked', 'ready'),
    stage.median(bare, 'asked', 'complete'),
  ];
  const share = (what: string, from: Moment, to: Moment) => [
    figure(`${what}, install`, stage.median(installs.ours, from, to), millis, 50),
    figure(`${what}, upgrade`, stage.median(upgrades.ours, from, to), millis, 50),
  ];
  const onTheWay = (what: string, moment: Moment) => {
    const time = (side: 'ours' | 'bare') => stage.median([...installs[side], ...upgrades[side]], 'asked', moment);
    return ratio(`${what} / the same in a bare Job`, [time('ours'), time('bare')], seconds);
  };
  return [
    ratio('Install: Ready / bare Job Complete', toReady(installs), seconds, 0.5),
    ratio('Upgrade: Ready / bare Job Complete', toReady(upgrades), seconds, 0.5),
    ...share('Change seen to Job created', 'seen', 'job'),
    ...share('Exit seen to status written', 'exit', 'ready'),
    onTheWay('Release deployed', 'deployed'),
    onTheWay('Exit seen', 'exit'),
  ];
}

async function sample(stage: Stage, baseline: Baseline) {
  const runs = { ours: [] as string[], bare: [] as string[] };
  for (const index of range(SAMPLES)) {
    progress(`sample ${index + 1} of ${SAMPLES}`);
    // Each run ends in step with the kubelet, so these pauses spread the next ones evenly over its period.
    const pause = (KUBELET_PERIOD_MS * index) / SAMPLES;
    await sleep(pause);
    runs.ours.push(await stage.complete(`ours-${index}`));
    await sleep(pause);
    runs.bare.push(await baseline.deploy(`bare-${index}`));
  }
  return runs;
}
