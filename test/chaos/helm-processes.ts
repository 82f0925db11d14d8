import { allPids, readProc, unlessEnded } from '../support/proc.js';

const SAMPLE_MS = 200;

/**
 * Samples the machine's Helm processes that upgrade a release in this namespace. The API cannot tell whether two
 * overlap, because a pod that is deleted by force is gone from it while its processes still run.
 */
export function watchHelmProcesses(namespace: string) {
  const seen = new Set<string>();
  const overlaps = new Set<string>();
  const timer = setInterval(() => {
    const byRelease = new Map<string, string>();
    for (const pid of allPids()) {
      const args = unlessEnded(() => helmArgs(pid)) ?? [];
      if (args[1] !== 'upgrade' || !args.includes(`--namespace=${namespace}`)) continue;
      const release = args[args.indexOf('--install') + 1];
      if (byRelease.has(release)) overlaps.add(`${release}: processes ${byRelease.get(release)} and ${pid}`);
      byRelease.set(release, pid);
      seen.add(pid);
    }
  }, SAMPLE_MS);
  timer.unref();
  return { seen, overlaps };
}

function helmArgs(pid: string) {
  return readProc(pid, 'comm') === 'helm\n' ? readProc(pid, 'cmdline').split('\0') : [];
}
