/** The difference between two revisions' objects, for a person to read. */
import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';
import type { Changes } from '../../../src/api/status.js';
import { printed } from '../../../src/redaction/redactor.js';
import { holdsData, type Change } from './change.js';
import { bodyOf, nameOf, type KubeObject } from './manifest.js';

export type Difference =
  { before?: undefined; after: KubeObject } | { before: KubeObject; after?: KubeObject; destructive?: boolean };

type Redact = (text: string) => string;
type SecretData = Partial<Record<'data' | 'stringData', Record<string, unknown> | null>>;

/** The whole report has to fit a termination message. */
const MAX_LISTED = 25;

export function differencesIn({ removed, replaced, changed, added }: Change): Difference[] {
  const lost = [...removed, ...replaced.filter((hook) => !removed.some(({ id }) => id === hook.id))];
  return [
    ...lost.map((object) => ({ before: bodyOf(object), destructive: holdsData(object) })),
    ...changed.map(({ before, after }) => ({ before: bodyOf(before), after: bodyOf(after) })),
    ...added.map((object) => ({ after: bodyOf(object) })),
  ];
}

export function summarize(changes: Difference[], redact: Redact): Changes {
  const listed = changes.map((change): Changes['changes'][number] => {
    if (!change.before) return { action: 'Add', object: redact(nameOf(change.after)) };
    const object = redact(nameOf(change.before));
    return change.after
      ? { action: 'Change', object }
      : { action: 'Remove', object, destructive: change.destructive || undefined };
  });
  const count = (action: string): number => listed.filter((each) => each.action === action).length;
  const weight = ({ action, destructive }: (typeof listed)[number]): number =>
    Number(action === 'Remove') + Number(!!destructive);
  return {
    add: count('Add'),
    change: count('Change'),
    remove: count('Remove'),
    changes: listed.sort((a, b) => weight(b) - weight(a)).slice(0, MAX_LISTED),
  };
}

export function unifiedDiff({ before, after }: Difference, redact: Redact): string {
  // Each string is redacted before it is quoted or folded, which would disguise a secret.
  const print = (object?: object): string =>
    object
      ? stringify(object, (_key, value: unknown) => (typeof value === 'string' ? redact(value) : value), {
          lineWidth: 0,
          aliasDuplicateObjects: false,
        })
      : '';
  const title = (object?: KubeObject): string => (object ? nameOf(object) : '/dev/null');
  const patch = createTwoFilesPatch(
    title(before),
    title(after),
    print(masked(before)),
    print(masked(after, before)),
    undefined,
    undefined,
    { context: 3 },
  );
  return patch.slice(patch.indexOf('--- '));
}

/** A Secret without its data, but still showing which entries differ from `former`. */
function masked(object?: KubeObject & SecretData, former?: KubeObject & SecretData): object | undefined {
  if (object?.kind !== 'Secret') return object;
  const mask = (field: keyof SecretData): object | undefined => {
    const isChanged = (key: string): boolean =>
      former?.[field]?.[key] !== undefined && former[field][key] !== object[field]?.[key];
    const keys = Object.keys(object[field] ?? {});
    return keys.length > 0
      ? Object.fromEntries(keys.map((key) => [key, isChanged(key) ? '(hidden, changed)' : '(hidden)']))
      : undefined;
  };
  return { ...object, data: mask('data'), stringData: mask('stringData') };
}

/**
 * The deployed revision's values that may have come from a Secret: those whose successor does, or that have none.
 * If the secrets have `moved` to other keys, a plain successor proves nothing, and so any that changes may have.
 */
export function formerSecrets(before: unknown, after: unknown, redact: Redact, moved = false): string[] {
  if (typeof before === 'object' && before !== null) {
    return Object.entries(before).flatMap(([key, value]) =>
      formerSecrets(value, (after as Record<string, unknown> | undefined)?.[key], redact, moved),
    );
  }
  if (typeof before !== 'string' && typeof before !== 'number') return [];
  const successor = ['string', 'number', 'boolean'].includes(typeof after) ? String(after) : undefined;
  if (moved && successor !== String(before)) return printed(before);
  return successor !== undefined && redact(successor) === successor ? [] : printed(before);
}
