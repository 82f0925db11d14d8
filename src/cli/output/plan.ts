/** Formats a plan for the terminal. */
import { headline, sizeOf } from '../../api/status/changes.js';
import type { Changes, ProposedPlan } from '../../api/status/status.js';
import type { Paint, Style } from './text.js';

const MARKS = { Add: ['green', '+'], Change: ['yellow', '~'], Remove: ['red', '-'] } as const;
const DIFF_STYLES: [RegExp, Style][] = [
  [/^(---|\+\+\+) /, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

/** Lists the changed objects that the plan in status names. */
export function listChanges(plan: Changes, paint: Paint): string {
  const lines = plan.changes.map(({ action, object, destructive, holds, hook }) => {
    const [style, mark] = MARKS[action];
    const loss = destructive ? ` (DELETES DATA${holds ? `: ${holds}` : ''})` : '';
    return paint(style, `${mark} ${object}${hook ? ' (hook)' : ''}${loss}`);
  });
  const unlisted = diffCount(plan) - lines.length;
  return [
    ...lines,
    ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
    ...(plan.relabel ? [`~ ${plan.relabel} only in version labels`] : []),
    ...(plan.kept ?? []).map((object) => `= ${object} (left in place)`),
    ...(plan.restart
      ? [`Restarts: ${plan.restarts?.join(', ')}${plan.restart > (plan.restarts?.length ?? 0) ? ', and more' : ''}`]
      : []),
  ].join('\n');
}

/** How many objects have a diff of their own. */
function diffCount(plan: Changes): number {
  return sizeOf(plan) - (plan.relabel ?? 0);
}

/** Extracts the diff from a plan Job's log. Returns undefined if log rotation has removed part of it. */
export function diffIn(log: string[], plan: Changes): string[] | undefined {
  const starts = startsOfDiffs(log);
  if (starts.length < diffCount(plan)) return undefined;
  const lines = log.slice(starts[0] ?? log.length);
  return lines.slice(0, lines.findLastIndex(Boolean) + 1);
}

/** Splits the result of `diffIn` into each object's diff, and the sentences that follow them. */
export function objectDiffsIn(lines: string[]): { diffs: { object: string; text: string }[]; remarks: string[] } {
  const starts = startsOfDiffs(lines);
  const last = starts.at(-1);
  const afterLast = lines.findIndex((line, at) => last === undefined || (at > last && /^[^ +@\\-]/.test(line)));
  const end = afterLast < 0 ? lines.length : afterLast;
  const diffs = starts.map((start, index) => {
    const [from = '', to = ''] = lines.slice(start, start + 2).map((line) => line.slice(4).trim());
    return { object: to === '/dev/null' ? from : to, text: lines.slice(start, starts[index + 1] ?? end).join('\n') };
  });
  return { diffs, remarks: lines.slice(end).filter(Boolean) };
}

function startsOfDiffs(log: string[]): number[] {
  return log.flatMap((line, at) => (line.startsWith('--- ') && log[at + 1]?.startsWith('+++ ') ? [at] : []));
}

export function paintDiff(lines: string[], paint: Paint): string {
  const painted = (line: string): string => {
    const style = DIFF_STYLES.find(([pattern]) => pattern.test(line))?.[1];
    return style ? paint(style, line) : line;
  };
  return lines.map(painted).join('\n');
}

/** `where` holds the flags that select the chart's cluster and namespace. */
export function planFooter(name: string, plan: ProposedPlan, where: string[]): string {
  return `${headline(plan)}\nTo apply it: ${['kubectl helmchart approve', name, plan.id, ...where].join(' ')}`;
}
