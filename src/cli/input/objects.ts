/** The Kubernetes objects in the input, as kubectl would read them. */
import type { YAMLException } from 'js-yaml';
import { MAX_DEPTH, readYaml } from '../../api/syntax/yaml.js';
import type { Path } from '../../job/validation/field.js';
import { Field, MAX_FIELDS_LENGTH } from './field.js';
import type { Input, Text } from './files.js';

/** Limits how far YAML aliases may expand. No object that the API server stores has this many nodes. */
const MAX_NODES = 1_000_000;
const MAX_LENGTH = 4_000_000;

export type Content = Record<string, unknown>;

export interface InputObject {
  content: Content;
  file: string;
  /** Returns the line of a field, or of its nearest parent. `inner` selects a line within the field's text. */
  lineOf: (path: Path, inner?: number) => number;
}

export interface Unreadable {
  file: string;
  line?: number;
  message: string;
}

export function objectsIn({ documents, unread }: Input): { objects: InputObject[]; unreadable: Unreadable[] } {
  const unreadable: Unreadable[] = unread.map(({ file, cause }) => ({ file, message: `cannot be read: ${cause}` }));
  const objects = documents.flatMap((document) => {
    try {
      return objectsInDocument(document);
    } catch (error) {
      const { message, cause } = error as Error;
      const { reason, mark } = (cause ?? {}) as Partial<YAMLException>;
      const line = document.line + Math.min(mark?.line ?? 0, document.text.trimEnd().split('\n').length - 1);
      unreadable.push({ file: document.file, line, message: reason ? `not YAML: ${reason}` : message });
      return [];
    }
  });
  return { objects, unreadable };
}

export function isMap(value: unknown): value is Content {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function objectsInDocument(document: Text): InputObject[] {
  if (document.text.length > MAX_LENGTH) throw new Error(`the document is over the limit of ${MAX_LENGTH} characters`);
  const whole = readYaml(document.text);
  checkExtent(whole);
  // The parser that knows lines is the slower one, and most documents never need it.
  let fields: Field[] | undefined;
  const lineIn = (index: number, path: Path, inner = 0): number => {
    if (document.text.length > MAX_FIELDS_LENGTH) return document.line;
    const root = (fields ??= Field.objectsIn(document, { isLenient: true }))[index];
    const field = root && path.reduce((parent, step) => parent.child(step), root);
    return field ? field.line + (field.isBlock ? inner : 0) : document.line;
  };
  return itemsOf(whole).flatMap((content, index) =>
    isMap(content) ? { content, file: document.file, lineOf: lineIn.bind(undefined, index) } : [],
  );
}

function itemsOf(value: unknown): unknown[] {
  return isMap(value) && Array.isArray(value.items) ? value.items.flatMap(itemsOf) : [value];
}

function checkExtent(root: unknown): void {
  let nodes = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++nodes > MAX_NODES) throw new Error(`the document has more than the limit of ${MAX_NODES} values`);
    if (depth > MAX_DEPTH) throw new Error(`the document is nested deeper than the limit of ${MAX_DEPTH} levels`);
    if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
}
