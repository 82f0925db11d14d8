/** The difference between two revisions' objects, for a person to read. */
import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';
import { isContainer } from '../objects/json-patch.js';
import type { KubeObject } from '../objects/manifest.js';
import { subjectOf, type Difference } from './difference.js';

type Redact = (text: string) => string;
type SecretData = Partial<Record<'data' | 'stringData', Record<string, unknown> | null>>;

export function unifiedDiff(difference: Difference, redact: Redact): string {
  const { action, before, after, fields = [], hook } = difference;
  // Sorted, since a post-renderer may have put the keys of one side in another order.
  const print = (object: unknown): string => (object ? stringify(object, { lineWidth: 0, sortMapEntries: true }) : '');
  // Each string is redacted before it is quoted or folded, which would disguise a secret.
  const [old, next] = [masked(before), masked(after, before)].map(withoutEmptyAnnotations);
  const texts = [print(redacted(old, undefined, redact)), print(redacted(next, old, redact))];
  // These were edited in the cluster, where a value may be anyone's secret.
  const edits = (side: string): string => fields.map((field) => `${field}: (as ${side})\n`).join('');
  const [from, to] = [texts[0] + edits('in the cluster'), texts[1] + edits('the chart sets it')];

  const name = subjectOf(difference) + (hook ? ' (hook)' : '');
  const title = (absentIf: string): string => (action === absentIf ? '/dev/null' : name);
  const patch = createTwoFilesPatch(title('Add'), title('Remove'), from, to, undefined, undefined, { context: 3 });
  return patch.slice(patch.indexOf('--- '));
}

/** They are the same as none to the API server, and Helm 4 drops them around any post-renderer. */
function withoutEmptyAnnotations(object: KubeObject | undefined): KubeObject | undefined {
  if (!object || Object.keys(object.metadata.annotations ?? {}).length > 0) return object;
  return { ...object, metadata: { ...object.metadata, annotations: undefined } };
}

/** The object with no secret in it. */
export function withoutSecrets(object: KubeObject, redact: Redact): object {
  return redacted(masked(object), undefined, redact) as object;
}

/** With every string redacted, and a mark where that would hide that it differs from `former`. */
function redacted(value: unknown, former: unknown, redact: Redact): unknown {
  if (typeof value === 'string') return typeof former === 'string' ? marked(value, former, redact) : redact(value);
  if (!isContainer(value)) return value;
  const formerOf = (key: string, inner: unknown): unknown => {
    const name = Array.isArray(value) && isContainer(inner) && inner.name;
    if (name && Array.isArray(former)) return former.find((each) => isContainer(each) && each.name === name);
    return isContainer(former) ? former[key] : undefined;
  };
  const entries = Object.entries(value).map(([key, inner]) => [key, redacted(inner, formerOf(key, inner), redact)]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function marked(text: string, former: string, redact: Redact): string {
  const [shown, formerShown] = [redact(text), redact(former)];
  if (text === former) return shown;
  const [lines, shownLines] = [text.split('\n'), shown.split('\n')];
  // A secret that has several lines is redacted to one.
  if (lines.length !== shownLines.length) return shown === formerShown ? `${shown} (changed)` : shown;
  const [had, showed] = [new Set(former.split('\n')), new Set(formerShown.split('\n'))];
  return shownLines
    .map((line, at) => (showed.has(line) && !had.has(lines[at] ?? '') ? `${line} (changed)` : line))
    .join('\n');
}

/** A Secret without its data, but still showing which entries differ from `former`. */
function masked(
  object?: KubeObject & SecretData,
  former?: KubeObject & SecretData,
): (KubeObject & SecretData) | undefined {
  if (object?.kind !== 'Secret') return object;
  const mask = (field: keyof SecretData): Record<string, string> | undefined => {
    const isChanged = (key: string): boolean =>
      former?.[field]?.[key] !== undefined && former[field][key] !== object[field]?.[key];
    const keys = Object.keys(object[field] ?? {});
    return keys.length > 0
      ? Object.fromEntries(keys.map((key) => [key, isChanged(key) ? '(hidden, changed)' : '(hidden)']))
      : undefined;
  };
  return { ...object, data: mask('data'), stringData: mask('stringData') };
}
