/**
 * How a runner tells the controller what it is doing: in lines of its log. They bear a random tag, which the log's
 * first line gives and which no chart gets to see. The result never comes this way.
 */

/** While it is `Working`, Helm is. `Waiting` and `Soaking` only watch, and can be ended from outside. */
export type Phase = 'Working' | 'Waiting' | 'Soaking';

export interface ProgressReport {
  phase: Phase;
  message: string;
}

const LINE = /^\[([0-9a-f]{8})\] (Working|Waiting|Soaking): (.*)/;
const MAX_LENGTH = 1000;

export function progressLine(tag: string, { phase, message }: ProgressReport): string {
  return `[${tag}] ${phase}: ${message.replace(/\s+/g, ' ').slice(0, MAX_LENGTH)}`;
}

export function progressIn(line: string): { tag: string; report: ProgressReport } | undefined {
  const [, tag, phase, message = ''] = LINE.exec(line) ?? [];
  return tag ? { tag, report: { phase: phase as Phase, message: message.slice(0, MAX_LENGTH) } } : undefined;
}
