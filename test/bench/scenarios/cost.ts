/** All the CPU time that the machine spends on a chart, against a bare Job. */
import { Baseline } from '../baseline.js';
import { burst } from '../burst.js';
import { inRounds, millis, pairedRatio } from '../figures.js';
import type { Stage } from '../stage.js';

const ROUNDS = 5;
/** Enough to keep the cores busy, so that what the cluster spends while idle counts for little. */
const CHARTS = 15;

export const title = `${CHARTS} installs at once, median of ${ROUNDS} paired rounds`;

export async function measure(stage: Stage) {
  const baseline = await Baseline.prepare(stage);
  const costOf = async (deploy: (index: number) => Promise<string>) =>
    (await burst(stage, 'complete', deploy, CHARTS)).cpu.busyMs / CHARTS;
  const pairs = await inRounds(ROUNDS, {
    ours: (round) => costOf((index) => stage.deploy(`ours-${round}-${index}`)),
    bare: (round) => costOf((index) => baseline.deploy(`bare-${round}-${index}`)),
  });
  return [pairedRatio('CPU time for a chart / for a bare Job', pairs('ours', 'bare'), millis, 1.35)];
}
