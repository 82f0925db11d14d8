/** Formats the results of `diff -f` as text and JSON. The Markdown format shares this wording. */
import { counts, describeRisk, sizeOf } from '../../api/status/changes.js';
import type { Preview } from '../preview/plans.js';
import { paintDiff } from './plan.js';
import { indent, json, plain, type Paint } from './text.js';

type Change = NonNullable<Preview['change']>;

const MAX_RISKS = 10;
const MAX_RESTARTS = 8;

export function changes({ change, awaitsAnotherChart }: Preview): boolean {
  return !!awaitsAnotherChart || (!!change && sizeOf(change.plan) > 0);
}

/** Returns the previews that have anything to show: failures first, and then those with a risk. */
export function noteworthy(previews: Preview[]): Preview[] {
  const weight = ({ error, change }: Preview): number => (error ? 2 : Number(!!change?.risks.length));
  return previews
    .filter(({ error, change, remark, warnings }) => error || change || remark || warnings.length > 0)
    .sort((a, b) => weight(b) - weight(a));
}

export function total(previews: Preview[]): string {
  const count = (holds: (preview: Preview) => unknown): number => previews.filter(holds).length;
  const [risky, failed] = [count(({ change }) => change?.risks.length), count(({ error }) => error)];
  const risks = count(changes) > 0 ? `, ${risky || 'none'} with a risk` : '';
  return `${count(changes)} of ${previews.length} would change${risks}${failed ? `, and ${failed} could not be planned` : ''}`;
}

export function versions({ from, plan: { chartVersion, commit } }: Change): string {
  const version = chartVersion + (commit ? ` (${commit.slice(0, 12)})` : '');
  return from === undefined ? `install ${version}` : from === chartVersion ? version : `${from} → ${version}`;
}

export function some(items: string[], limit: number): string[] {
  return items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
}

/** The objects with a risk come first, and CRDs, which are long, come last. */
export function inReadingOrder({ diffs, risks }: Change): Change['diffs'] {
  const rank = ({ object }: Change['diffs'][number]): number =>
    Number(object.startsWith('CustomResourceDefinition ')) - 2 * Number(risks.some((risk) => risk.object === object));
  return diffs.toSorted((a, b) => rank(a) - rank(b));
}

/** Lists all the summaries, and then the diffs. */
export function previewText(previews: Preview[], paint: Paint): string {
  const shown = noteworthy(previews).filter(({ error }) => !error);
  const details = shown.flatMap(({ name, change }) => {
    if (!change || change.diffs.length + change.remarks.length === 0) return [];
    const unlisted = change.risks.slice(MAX_RISKS).map((risk) => `Risk: ${describeRisk(risk)}`);
    const lines = [...unlisted, ...inReadingOrder(change).map(({ text }) => text), ...change.remarks];
    return `${paint('bold', `=== ${name}`)}\n${paintDiff(plain(lines.join('\n')).split('\n'), paint)}`;
  });
  const summaries = shown.map((each) => summary(each, paint)).join('\n');
  return [summaries, `Of the HelmCharts, ${total(previews)}.`, ...details].filter(Boolean).join('\n\n');
}

function summary({ name, change, remark, warnings }: Preview, paint: Paint): string {
  const approval = change?.needsApproval ? ' It will wait for approval.' : '';
  const head = change ? `${versions(change)}: ${counts(change.plan)}.${approval}` : (remark ?? 'No change.');
  const lines = [
    ...some((change?.risks ?? []).map(describeRisk), MAX_RISKS).map((text) => paint('red', `Risk: ${plain(text)}`)),
    ...(change?.restarts.length ? [`Restarts: ${plain(some(change.restarts, MAX_RESTARTS).join(', '))}`] : []),
    ...warnings.map((text) => paint('yellow', `Warning: ${plain(text)}`)),
  ];
  return [`${paint('bold', name)}: ${plain(head)}`, ...lines.map(indent)].join('\n');
}

export function previewJson(previews: Preview[]): string {
  return json({ items: previews.map(asJson) });
}

function asJson({ name, error, remark, change, warnings }: Preview): object {
  const { plan, risks, restarts, diffs = [], remarks = [], from, needsApproval } = change ?? {};
  const diff = [...diffs.map(({ text }) => text), ...remarks].join('\n');
  return { name, error, remark, warnings, plan: plan ? { ...plan, risks, restarts, from, needsApproval, diff } : null };
}
