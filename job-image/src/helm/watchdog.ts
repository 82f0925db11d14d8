/** Helm's timeout bounds each hook and each wait, but not the run. So a run is bounded by how long it may stand still. */

const LOOKS = 4;

export class Stalled extends Error {}

/** Between two writes to its record, Helm may wait for a hook, for the workloads and for a hook to be deleted. */
export function patienceSeconds(timeoutSeconds: number): number {
  return 3 * timeoutSeconds + 120;
}

/** Calls `stop` once `progress` has given the same answer for this long. Returns the timer that looks. */
export function watchProgress(
  seconds: number,
  progress: () => Promise<string>,
  stop: (why: Stalled) => void,
): NodeJS.Timeout {
  let last: string | undefined;
  let stillLooks = 0;
  const look = async (): Promise<void> => {
    const now = await progress().catch(() => last);
    stillLooks = now === last ? stillLooks + 1 : 0;
    last = now;
    if (stillLooks === LOOKS) stop(new Stalled(`Helm made no progress for ${seconds} seconds`));
  };
  return setInterval(() => void look(), (1000 * seconds) / LOOKS).unref();
}
