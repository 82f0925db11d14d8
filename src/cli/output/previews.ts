/** Formats the results of `diff -f` as text and JSON. The Markdown format shares this wording. */
import { ANNOTATION } from '../../api/names.js';
import { omit } from '../../api/objects.js';
import { counts, describeRisk, sizeOf } from '../../api/status/changes.js';
import type { Previews } from '../preview/diff.js';
import type { Preview } from '../preview/plans.js';
import type { Removal } from '../preview/removals.js';
import { paintDiff } from './plan.js';
import { indent, json, plain, type Paint } from './text.js';

type Change = NonNullable<Preview['change']>;

const MAX_RISKS = 10;
const MAX_RESTARTS = 8;
const MAX_IMAGES = 10;
const MAX_UNCHECKED = 10;

export function changes({ change, removal, awaitsAnotherChart }: Preview): boolean {
  return !!awaitsAnotherChart || !!removal || (!!change && (sizeOf(change.plan) > 0 || change.needsApproval));
}

export function risksOf({ change, removal }: Preview): string[] {
  return [...(removal?.data ?? []).map((data) => `It deletes ${data}.`), ...(change?.risks ?? []).map(describeRisk)];
}

/** Returns the previews that have anything to show: failures first, then those with a risk, and then removals. */
export function noteworthy(previews: Preview[]): Preview[] {
  const weight = (each: Preview): number => (each.error ? 3 : risksOf(each).length > 0 ? 2 : Number(!!each.removal));
  return previews
    .filter(
      ({ error, change, removal, remark, warnings }) => error || change || removal || remark || warnings.length > 0,
    )
    .sort((a, b) => weight(b) - weight(a));
}

export function total({ previews, unchecked }: Previews): string {
  const count = (holds: (preview: Preview) => unknown): number => previews.filter(holds).length;
  const [risky, failed] = [count((each) => risksOf(each).length), count(({ error }) => error)];
  const [renamed, removed] = [count(({ removal }) => removal?.renamedTo), count(({ removal }) => removal)];
  return [
    `${count(changes)} of ${previews.length} would change`,
    removed > renamed && `${removed - renamed} removed`,
    renamed > 0 && `${renamed} renamed`,
    count(changes) > 0 && `${risky || 'none'} with a risk`,
    failed > 0 && `and ${failed} could not be planned`,
    !!unchecked?.length &&
      `and ${unchecked.length} more in the cluster ${unchecked.length === 1 ? 'was' : 'were'} not checked`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Without a base, nobody can tell whether the change has removed a HelmChart. */
export function uncheckedRemark({ unchecked = [] }: Previews): string[] {
  const names = some(unchecked, MAX_UNCHECKED).join(', ');
  return names ? [`Not in the input: ${names}. To see what the change removes, pass --base.`] : [];
}

export function removalHeadline({ renamedTo, fate }: Removal): string {
  return `${renamedTo ? `renamed to ${renamedTo}` : 'removed'}. ${fate}`;
}

/** The app version and the images, each as one line. */
export function softwareChanges({ appVersion, images }: Change): string[] {
  const step = ({ from = '(none)', to = '(none)' }): string => `${from} → ${to}`;
  return [
    ...(appVersion ? [`App version: ${step(appVersion)}`] : []),
    ...some(
      images.map((image) => `Image ${image.name}: ${step(image)}`),
      MAX_IMAGES,
    ),
  ];
}

export function approvalAnnotation({ value }: NonNullable<Preview['approval']>): string {
  return `${ANNOTATION.approveRisks}: ${value}`;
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
export function previewText(result: Previews, paint: Paint): string {
  const shown = noteworthy(result.previews).filter(({ error }) => !error);
  const details = shown.flatMap(({ name, change, removal }) => {
    if (removal?.deleted.length)
      return `${paint('bold', `=== ${name}`)}\n${paintDiff(
        removal.deleted.map((each) => plain(`- ${each}`)),
        paint,
      )}`;
    if (!change || change.diffs.length + change.remarks.length === 0) return [];
    const unlisted = change.risks.slice(MAX_RISKS).map((risk) => `Risk: ${describeRisk(risk)}`);
    const lines = [...unlisted, ...inReadingOrder(change).map(({ text }) => text), ...change.remarks];
    return `${paint('bold', `=== ${name}`)}\n${paintDiff(plain(lines.join('\n')).split('\n'), paint)}`;
  });
  const summaries = shown.map((each) => summary(each, paint)).join('\n');
  const ending = [`Of the HelmCharts, ${total(result)}.`, ...uncheckedRemark(result)].join('\n');
  return [summaries, ending, ...details].filter(Boolean).join('\n\n');
}

function headlineOf({ change, removal, remark, approval }: Preview): string {
  if (removal) return removalHeadline(removal);
  if (!change) return remark ?? 'No change.';
  const consent = approval?.isGiven ? ' Its annotation approves it.' : ' It will wait for approval.';
  return `${versions(change)}: ${counts(change.plan)}.${approval ? consent : ''}`;
}

function summary(preview: Preview, paint: Paint): string {
  const { name, change, removal, approval, warnings } = preview;
  const head = headlineOf(preview);
  const lines = [
    ...(change ? softwareChanges(change).map(plain) : []),
    ...some(risksOf(preview), MAX_RISKS).map((text) => paint('red', `Risk: ${plain(text)}`)),
    ...(removal?.kept ?? []).map(plain),
    ...(change?.restarts.length ? [`Restarts: ${plain(some(change.restarts, MAX_RESTARTS).join(', '))}`] : []),
    ...warnings.map((text) => paint('yellow', `Warning: ${plain(text)}`)),
    ...(approval && !approval.isGiven
      ? [`To approve it in the manifest, annotate it with ${approvalAnnotation(approval)}`]
      : []),
  ];
  return [`${paint('bold', name)}: ${plain(head)}`, ...lines.map(indent)].join('\n');
}

export function previewJson({ previews, unchecked }: Previews): string {
  const items = previews.map(({ name, error, remark, change, removal, approval, warnings }) => {
    const plan = change ? planJson(change) : null;
    return { name, error, remark, warnings, plan, removal, approval };
  });
  return json({ items, unchecked });
}

/** It may be published, so it lacks what would let a reader test a guess at a secret. */
export function planJson({ plan, diffs, remarks, ...change }: Change): object {
  const { risks, restarts, from, appVersion, images, needsApproval } = change;
  const diff = [...diffs.map(({ text }) => text), ...remarks].join('\n');
  return { ...omit(plan, ['riskDigests', 'baseUid']), risks, restarts, from, appVersion, images, needsApproval, diff };
}
