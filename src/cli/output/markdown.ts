/** Formats `diff -f` as a pull request comment. All text from a chart or a manifest is set as code. */
import type { Previews } from '../preview/diff.js';
import type { Preview } from '../preview/plans.js';
import {
  approvalAnnotation,
  inReadingOrder,
  noteworthy,
  removalHeadline,
  risksOf,
  softwareChanges,
  some,
  total,
  uncheckedRemark,
  versions,
} from './previews.js';
import { plain } from './text.js';

/** GitHub allows 65,536 characters in a comment. Counting bytes errs on the safe side. */
const MAX_BYTES = 65_000;
/** These limits keep a long list or a long diff from crowding out the rest. */
const MAX_SECTION_BYTES = 8000;
const MAX_DIFF_BYTES = 12_000;
const MAX_LINE = 500;
const MAX_RESTARTS = 8;

export function previewMarkdown(result: Previews): string {
  const shown = noteworthy(result.previews);
  const listOf = (title: string, textsOf: (preview: Preview) => string[]): string[] => {
    const items = shown.flatMap((each) => textsOf(each).map((text) => `- ${code(each.name)}: ${code(text)}`));
    return items.length > 0 ? [`### ${title}`, fitted(items, MAX_SECTION_BYTES, '\n')] : [];
  };
  const head = [
    `## HelmCharts: ${total(result)}`,
    ...uncheckedRemark(result).map(code),
    ...tableOf(shown),
    ...listOf('Errors', ({ error }) => (error ? [error] : [])),
    ...listOf('Risks', risksOf),
    ...listOf('To approve, add these annotations', ({ approval }) =>
      approval && !approval.isGiven ? [approvalAnnotation(approval)] : [],
    ),
    ...listOf('Removed', ({ removal }) => (removal ? [removalHeadline(removal), ...removal.kept] : [])),
    ...listOf('Images and app versions', ({ change }) => (change ? softwareChanges(change) : [])),
    ...listOf('Warnings', ({ warnings, remark }) => [...(remark ? [remark] : []), ...warnings]),
    ...listOf('Restarts', ({ change }) =>
      change?.restarts.length ? [some(change.restarts, MAX_RESTARTS).join(', ')] : [],
    ),
  ].join('\n\n');

  // The charts take turns, so that each one's most important objects are among those that fit.
  const objects = shown.flatMap(({ name, change, removal }) => {
    if (removal?.deleted.length)
      return { turn: 0, block: folded(`${name}: Uninstall`, removal.deleted.map((each) => `- ${each}`).join('\n')) };
    const remarks = change?.remarks.length ? [{ title: 'Remarks', text: change.remarks.join('\n') }] : [];
    const diffs = (change ? inReadingOrder(change) : []).map(({ action, object, hook, text }) => ({
      title: `${action} ${object}${hook ? ' (hook)' : ''}`,
      text,
    }));
    return [...diffs, ...remarks].map(({ title, text }, turn) => ({ turn, block: folded(`${name}: ${title}`, text) }));
  });
  let room = MAX_BYTES - Buffer.byteLength(head) - 200;
  const fits = ({ block }: { block: string }): boolean => {
    const size = Buffer.byteLength(block) + 2;
    return size <= room && (room -= size) >= 0;
  };
  const kept = new Set(objects.toSorted((a, b) => a.turn - b.turn).filter(fits));
  const left = objects.length - kept.size;
  return [
    head,
    ...(objects.length > 0 ? ['### Objects'] : []),
    ...objects.filter((each) => kept.has(each)).map(({ block }) => block),
    ...(left > 0 ? [`${left} more do not fit in a comment. \`kubectl helmchart diff -f\` prints them all.`] : []),
  ].join('\n\n');
}

function tableOf(previews: Preview[]): string[] {
  const rows = previews.flatMap(({ name, change, approval }) => {
    if (!change) return [];
    const { add, change: changed, remove, restart = 0 } = change.plan;
    const risks = change.risks.length > 0 ? `**${change.risks.length}**` : 'none';
    const names = [name, versions(change)].map((text) => code(text.replaceAll('|', '¦')));
    return `| ${[...names, add, changed, remove, restart, risks, approval?.isGiven ? 'given' : change.needsApproval ? 'needed' : 'no'].join(' | ')} |`;
  });
  const head = [
    '| HelmChart | Version | Add | Change | Remove | Restart | Risks | Approval |',
    '|---|---|--:|--:|--:|--:|--:|---|',
  ];
  return rows.length > 0 ? [fitted([...head, ...rows], MAX_SECTION_BYTES, '\n')] : [];
}

function folded(title: string, text: string): string {
  // Escaping keeps the title from forming a tag, a mention or a link.
  const summary = oneLine(title).replace(/[^\w ./:()-]/gu, (sign) => `&#${sign.codePointAt(0)};`);
  const body = fitted(plain(text).trimEnd().split('\n').map(shortened), MAX_DIFF_BYTES, '');
  const fence = fenceFor(body, 3);
  return `<details><summary><code>${summary}</code></summary>\n\n${fence}diff\n${body}\n${fence}\n\n</details>`;
}

function code(text: string): string {
  const line = oneLine(text);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line || ' '}${fence}`;
}

/** Returns a fence longer than any run of backticks in the text, so that the text cannot close it. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** Keeps the first lines that fit, and then adds `gap` and a count of the rest. */
function fitted(lines: string[], maxBytes: number, gap: string): string {
  let bytes = 0;
  const kept = lines.filter((line) => (bytes += Buffer.byteLength(line) + 1) <= maxBytes);
  const left = lines.length - kept.length;
  return [...kept, ...(left > 0 ? [`${gap}... and ${left} more lines`] : [])].join('\n');
}

function oneLine(text: string): string {
  return shortened(plain(text).replace(/\s+/g, ' ').trim());
}

function shortened(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)} [...]` : line;
}
