/** Unified diffs as the rows of a view with two sides. It is pure. */
import { parsePatch, type StructuredPatchHunk } from 'diff';

export interface Side {
  number?: number;
  text: string;
  isChanged: boolean;
}

export type DiffRow =
  | { kind: 'Object'; object: string; action: 'Add' | 'Change' | 'Remove' }
  /** Lines that are the same on both sides are left out here. */
  | { kind: 'Gap' }
  | { kind: 'Lines'; before?: Side; after?: Side };

export function rowsOf(diffs: { object: string; text: string }[]): DiffRow[] {
  return diffs.flatMap(({ object, text }): DiffRow[] => {
    const [from, to] = text.split('\n', 2).map((line) => line.slice(4).trim());
    const action = from === '/dev/null' ? 'Add' : to === '/dev/null' ? 'Remove' : 'Change';
    const lines = hunksIn(text).flatMap((hunk, index): DiffRow[] => [
      ...(index > 0 ? [{ kind: 'Gap' } as const] : []),
      ...rowsIn(hunk),
    ]);
    return [{ kind: 'Object', object, action }, ...lines];
  });
}

type Hunk = Pick<StructuredPatchHunk, 'lines'> & Partial<Pick<StructuredPatchHunk, 'oldStart' | 'newStart'>>;

/** Hiding a secret of several lines can leave a hunk shorter than it says. Its lines then have no numbers. */
function hunksIn(text: string): Hunk[] {
  try {
    return parsePatch(text).flatMap(({ hunks }) => hunks);
  } catch {
    return text
      .split(/^@@.*\n/m)
      .slice(1)
      .map((hunk) => ({ lines: hunk.trimEnd().split('\n') }));
  }
}

/** A run of removed lines stands beside the run of added ones that follows it. */
function rowsIn({ lines, oldStart, newStart }: Hunk): DiffRow[] {
  const rows: (DiffRow & { kind: 'Lines' })[] = [];
  const next = { before: oldStart, after: newStart };
  const sideOf = (side: keyof typeof next, line: string): Side => {
    const number = next[side];
    if (number !== undefined) next[side] = number + 1;
    return { number, text: line.slice(1), isChanged: /^[+-]/.test(line) };
  };
  let unpaired = 0;
  for (const line of lines.filter((each) => !each.startsWith('\\'))) {
    const partner = rows[unpaired];
    if (line.startsWith('-')) rows.push({ kind: 'Lines', before: sideOf('before', line) });
    else if (!line.startsWith('+'))
      unpaired = rows.push({ kind: 'Lines', before: sideOf('before', line), after: sideOf('after', line) });
    else if (!partner) unpaired = rows.push({ kind: 'Lines', after: sideOf('after', line) });
    else [partner.after, unpaired] = [sideOf('after', line), unpaired + 1];
  }
  return rows;
}
