/** The node's processes, as /proc shows them. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { allPids, readProc, unlessEnded } from '../support/proc.js';

const TICK_MS = 10;
const SAMPLE_MS = 5;

export interface Usage {
  /** Resident bytes, which include the pages of the program itself. */
  memory: number;
  peakMemory: number;
  cpuMs: number;
}

export function usageOf(pid: string): Usage {
  const status = readProc(pid, 'status');
  const bytes = (field: string) => 1024 * Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(status)[1]);
  return { memory: bytes('VmRSS'), peakMemory: bytes('VmHWM'), cpuMs: cpuMsOf(pid) };
}

export const pidIn = (containerId: string) =>
  allPids().find((pid) => unlessEnded(() => readProc(pid, 'cgroup').includes(containerId)));

/** The Helm processes and the runners that pods start during `work`. Sampling takes a core, so time nothing with it. */
export async function jobProcessesDuring(work: () => Promise<unknown>) {
  const found = { helm: new Map<string, Usage>(), runner: new Map<string, Usage>() };
  const earlier = new Set(allPids());
  const sample = (pid: string) => {
    const [program, ...args] = readProc(pid, 'cmdline').split('\0');
    if (!readProc(pid, 'cgroup').includes('kubepods')) return;
    if (/(^|\/)helm$/.test(program)) found.helm.set(pid, usageOf(pid));
    // Between its fork and its exec, Helm looks like the runner.
    else if (args.includes('/app/runner.cjs') && found.runner.size === 0) found.runner.set(pid, usageOf(pid));
    else if (found.runner.has(pid)) found.runner.set(pid, usageOf(pid));
  };
  const timer = setInterval(() => {
    for (const pid of allPids()) if (!earlier.has(pid)) unlessEnded(() => sample(pid));
  }, SAMPLE_MS);
  await work().finally(() => clearInterval(timer));
  return { helms: [...found.helm.values()], runner: [...found.runner.values()][0] };
}

/** The CPU time of each program that runs all through `work`, by its command line, and that of the whole machine. */
export async function cpuDuring(work: () => Promise<unknown>) {
  const earlier = new Map(allPids().map((pid) => [pid, unlessEnded(() => cpuMsOf(pid))]));
  const before = machineCpu();
  await work();
  const after = machineCpu();
  const programs = [...earlier].flatMap(
    ([pid, cpuMs]) =>
      unlessEnded(() => ({ command: readProc(pid, 'cmdline').replaceAll('\0', ' '), cpuMs: cpuMsOf(pid) - cpuMs })) ??
      [],
  );
  return { programs, busyMs: after.busyMs - before.busyMs, idleMs: after.idleMs - before.idleMs };
}

/**
 * The CPU time of all pods during `work`, less that of the pod which has this process. It comes from the cgroups,
 * which also count the processes that have ended.
 */
export async function cpuOfOtherPodsDuring(pid: string, work: () => Promise<unknown>) {
  const hierarchies = readProc(pid, 'cgroup');
  const [, controllers, container] =
    /^\d+:(.*\bcpuacct\b.*?):(.*)$/m.exec(hierarchies) ?? /^0:():(.*)$/m.exec(hierarchies);
  const cpuMsIn = (cgroup: string) => {
    const read = (file: string) => readFileSync(join('/sys/fs/cgroup', controllers, cgroup, file), 'utf8');
    return controllers
      ? Number(read('cpuacct.usage')) / 1e6
      : Number(/^usage_usec (\d+)/m.exec(read('cpu.stat'))[1]) / 1e3;
  };
  const total = () => cpuMsIn(container.replace(/(?<=\/kubepods)\/.*/, '')) - cpuMsIn(dirname(container));
  const before = total();
  await work();
  return total() - before;
}

function machineCpu() {
  const [user, nice, system, idle, ioWait, irq, softIrq] = readFileSync('/proc/stat', 'utf8').match(/\d+/g).map(Number);
  return { busyMs: TICK_MS * (user + nice + system + irq + softIrq), idleMs: TICK_MS * (idle + ioWait) };
}

function cpuMsOf(pid: string) {
  const [user, system] = readProc(pid, 'stat').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return TICK_MS * (user + system);
}
