/** The working tree against the newest released format, whose controller runs beside it in a namespace of its own. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Spec } from '../../support/helm-chart.js';
import { Namespace } from '../../support/namespace.js';
import { installReleasedController } from '../../support/released-controller.js';
import { loadReleased, RELEASED_FORMATS } from '../../support/released.js';
import { createRunnerAccount } from '../../support/runner-account.js';
import { inRounds, pairedRatio, seconds } from '../figures.js';
import { OBJECTS, serveLargeChart } from '../large-chart.js';
import { Stage } from '../stage.js';
import { KUBELET_PERIOD_MS, type Moment } from '../timeline.js';

const FORMAT = RELEASED_FORMATS.at(-1);
const INSTALLS = 10;
const UPGRADES = 5;

export const title = `The working tree / format ${FORMAT}, median of paired rounds`;

export async function measure(ours: Stage) {
  const released = await openReleased();
  const large = await serveLargeChart();
  // These also warm the machine's caches. The names differ because the chart's CRDs are named after its release.
  await ours.complete('ours', large);
  await released.complete('released', large);

  const install = (stage: Stage) => async (round: number) => {
    // Each run ends in step with the kubelet, so these pauses spread the next ones evenly over its period.
    await sleep((KUBELET_PERIOD_MS * round) / INSTALLS);
    return timeUntil('ready', stage, `one-${round}`);
  };
  const installs = await inRounds(INSTALLS, { ours: install(ours), released: install(released) });
  const upgrades = await inRounds(UPGRADES, {
    ours: () => timeUntil('deployed', ours, 'ours', large),
    released: () => timeUntil('deployed', released, 'released', large),
  });
  return [
    pairedRatio(`One install, until Ready, ${INSTALLS} rounds`, installs('ours', 'released'), seconds, 1),
    pairedRatio(
      `Upgrade of ${OBJECTS} objects with large CRDs, until deployed, ${UPGRADES} rounds`,
      upgrades('ours', 'released'),
      seconds,
      1,
    ),
  ];
}

async function openReleased() {
  const namespace = new Namespace('released');
  await namespace.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace.name } });
  await createRunnerAccount(namespace);
  await installReleasedController(namespace, await loadReleased(FORMAT), { runner: { create: false } });
  return Stage.open(namespace.name);
}

async function timeUntil(moment: Moment, stage: Stage, name: string, spec?: Spec) {
  return stage.timeline.between(await stage.complete(name, spec), 'asked', moment);
}
