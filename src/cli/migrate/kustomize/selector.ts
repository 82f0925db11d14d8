/** Decides whether the `target` of a patch selects an object. */
import type { Content } from '../../input/objects.js';
import { groupOf, kindOf } from '../kinds.js';
import { mapAt, textAt } from '../repository/manifest.js';

export interface Selectable {
  content: Content;
  /** A target may give a name or a namespace that the object had earlier in the build. */
  names: string[];
  namespaces: string[];
}

export function selects(target: Content, { content, names, namespaces }: Selectable): boolean {
  const version = textAt(content, 'apiVersion')?.split('/').at(-1) ?? '';
  const fits = (key: string, values: string[]): boolean => values.some((value) => matches(textAt(target, key), value));
  return (
    fits('kind', [kindOf(content)]) &&
    fits('name', names) &&
    fits('group', [groupOf(content)]) &&
    fits('version', [version]) &&
    fits('namespace', namespaces) &&
    meets(textAt(target, 'labelSelector'), mapAt(content, 'metadata.labels')) &&
    meets(textAt(target, 'annotationSelector'), mapAt(content, 'metadata.annotations'))
  );
}

/** Each part of a target is a regular expression for the whole value. */
export function matches(pattern: string | undefined, value: string): boolean {
  if (!pattern || pattern === value) return true;
  try {
    return !isLiteral(pattern) && new RegExp(`^(?:${pattern})$`).test(value);
  } catch {
    return false;
  }
}

export function isLiteral(pattern: string): boolean {
  return /^[\w-]+$/.test(pattern);
}

export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function meets(selector: string | undefined, labels: Content): boolean {
  return (selector?.match(/(?:[^,(]|\([^)]*\))+/g) ?? []).every((requirement) => {
    const [, not, key = '', operator, list = ''] =
      /^\s*(!?)\s*([^\s!=]+)\s*(==?|!=|in\b|notin\b)?\s*\(?([^)]*)/.exec(requirement) ?? [];
    if (!operator) return Object.hasOwn(labels, key) === !not;
    const isListed = Object.hasOwn(labels, key) && list.split(',').some((each) => each.trim() === String(labels[key]));
    return isListed === !['!=', 'notin'].includes(operator);
  });
}
