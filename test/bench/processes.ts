/** The node's processes, as /proc shows them. */
import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;
const SAMPLE_MS = 5;

export interface Usage {
  /** Resident bytes, which include the pages of the program itself. */
  memory: number;
  peakMemory: number;
  cpuMs: number;
}

const read = (pid: string, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const allPids = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

function unlessEnded<T>(look: () => T) {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function usageOf(pid: string): Usage {
  const status = read(pid, 'status');
  const bytes = (field: string) => 1024 * Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(status)[1]);
  const [user, system] = read(pid, 'stat').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return { memory: bytes('VmRSS'), peakMemory: bytes('VmHWM'), cpuMs: TICK_MS * (user + system) };
}

export const pidIn = (containerId: string) =>
  allPids().find((pid) => unlessEnded(() => read(pid, 'cgroup').includes(containerId)));

/** The Helm processes and the runners that pods start during `work`. Sampling takes a core, so time nothing with it. */
export async function jobProcessesDuring(work: () => Promise<unknown>) {
  const found = { helm: new Map<string, Usage>(), runner: new Map<string, Usage>() };
  const earlier = new Set(allPids());
  const sample = (pid: string) => {
    const [program, script] = read(pid, 'cmdline').split('\0');
    if (!read(pid, 'cgroup').includes('kubepods')) return;
    if (/(^|\/)helm$/.test(program)) found.helm.set(pid, usageOf(pid));
    // Between its fork and its exec, Helm looks like the runner.
    else if (script?.includes('runner') && found.runner.size === 0) found.runner.set(pid, usageOf(pid));
    else if (found.runner.has(pid)) found.runner.set(pid, usageOf(pid));
  };
  const timer = setInterval(() => {
    for (const pid of allPids()) if (!earlier.has(pid)) unlessEnded(() => sample(pid));
  }, SAMPLE_MS);
  await work().finally(() => clearInterval(timer));
  return { helms: [...found.helm.values()], runner: [...found.runner.values()][0] };
}
