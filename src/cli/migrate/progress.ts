/** Says how far a long run has come. */

const QUIET_MS = 2000;

export type Progress = (task: string, done: number, total: number) => void;

/** Prints at most one line every two seconds, so a short run prints none. */
export function progressTo(note: (text: string) => void, now = Date.now): Progress {
  let last = now();
  return (task, done, total) => {
    if (now() - last < QUIET_MS) return;
    last = now();
    note(`${task}: ${done} of ${total}`);
  };
}
