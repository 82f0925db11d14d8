/** Where the CPU time of a hundred installs goes. */
import { Baseline } from '../baseline.js';
import { burst, CHARTS } from '../burst.js';
import { millis, ratio, seconds, type Row } from '../figures.js';
import type { cpuDuring } from '../processes.js';
import type { Stage } from '../stage.js';

type Cpu = Awaited<ReturnType<typeof cpuDuring>>;

/** By their command lines. */
const PROGRAMS = {
  'The controller': /helm-controller\.mjs/,
  'The API server and etcd': /^[\w/.-]*(kube-apiserver|etcd) /,
  'The controller manager and the scheduler': /^[\w/.-]*kube-(controller-manager|scheduler) /,
  'The kubelet and containerd': /^[\w/.-]*(kubelet|containerd) /,
};

export const title = `CPU time for each of ${CHARTS} charts / bare Jobs`;

export async function measure(stage: Stage) {
  const baseline = await Baseline.prepare(stage);
  const ours = await burst(stage, 'ready', (index) => stage.deploy(`ours-${index}`));
  const bare = await burst(stage, 'complete', (index) => baseline.deploy(`bare-${index}`));

  const each = (what: string, time: (cpu: Cpu) => number): Row => ({
    what,
    result: [ours, bare].map(({ cpu }) => millis(time(cpu) / CHARTS)).join(' / '),
  });
  return [
    ...Object.entries(PROGRAMS).map(([what, pattern]) => each(what, (cpu) => timeOf(cpu, [pattern]))),
    each(
      'The rest: Helm, the runner, runc, its shim and the CNI',
      (cpu) => cpu.busyMs - timeOf(cpu, Object.values(PROGRAMS)),
    ),
    each('All together', (cpu) => cpu.busyMs),
    each('Idle', (cpu) => cpu.idleMs),
    ratio('Last Ready / last bare Job Complete, in this one round', [ours.last, bare.last], seconds),
  ];
}

function timeOf({ programs }: Cpu, patterns: RegExp[]) {
  const matching = programs.filter(({ command }) => patterns.some((pattern) => pattern.test(command)));
  return matching.reduce((sum, { cpuMs }) => sum + cpuMs, 0);
}
