/** A hundred installs asked for at once, the controller and bare Jobs in turn. */
import { Baseline } from '../baseline.js';
import { burst, CHARTS } from '../burst.js';
import { Controller } from '../controller.js';
import { figure, mebibytes, median, millis, progress, range, ratio, seconds } from '../figures.js';
import type { Stage } from '../stage.js';

const ROUNDS = 5;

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
  const spread = (which: 'last' | 'median') => {
    const ratios = rounds.map(({ ours, bare }) => ours[which] / bare[which]).sort();
    return { what: '↳ in each round', result: ratios.map((each) => each.toFixed(2)).join(', ') };
  };
  return [
    ratio('Last Ready / last bare Job Complete', both('last'), seconds, 1.15),
    spread('last'),
    ratio('Median Ready / median bare Job Complete', both('median'), seconds, 0.7),
    spread('median'),
    figure("The controller's CPU time for each chart", (after.cpuMs - before.cpuMs) / (ROUNDS * CHARTS), millis),
    figure("The controller's peak memory", after.peakMemory, mebibytes),
  ];
}
