/** One YAML document of a file or of an inline patch, with the text that it was written as. */
import { readUntyped, readYaml } from '../../../api/syntax/yaml.js';
import { Field } from '../../input/field.js';
import { isMap, type Content } from '../../input/objects.js';

const SEPARATOR = /^---(?:[ \t]+#.*|[ \t]*)(?:\n|$)/;

export interface Manifest {
  /** The path from the top of the repository. */
  file: string;
  line: number;
  /** The `---` line above the text, if there is one. */
  separator: string;
  text: string;
  /** A key with nothing after it is `undefined`, because Kustomize drops such a null where it keeps another. */
  content: unknown;
  /** Why the text is not YAML. */
  error?: string;
}

/** Splits a text so that joining each separator and text gives it back. */
export function manifestsIn(file: string, whole: string): Manifest[] {
  let next = 1;
  return whole.split(/(?<=\n)(?=---(?:\s|$))/).map((part) => {
    const separator = SEPARATOR.exec(part)?.[0] ?? '';
    const [text, line] = [part.slice(separator.length), next + Number(!!separator)];
    next += part.split('\n').length - 1;
    try {
      const content = readYaml(text) ?? undefined;
      if (text.includes('HelmRelease')) markEmptyKeys(content, readUntyped(text));
      return { file, line, separator, text, content };
    } catch (error) {
      const { reason } = ((error as Error).cause ?? {}) as { reason?: string };
      return { file, line, separator, text, content: undefined, error: reason ?? (error as Error).message };
    }
  });
}

function markEmptyKeys(content: unknown, untyped: unknown): void {
  if (!isMap(content) || !isMap(untyped)) return;
  for (const key of Object.keys(content)) {
    if (untyped[key] === null) content[key] = undefined;
    else markEmptyKeys(content[key], untyped[key]);
  }
}

/** Parses a manifest with its comments. Throws if that parser cannot read it. */
export function fieldOf(manifest: Pick<Manifest, 'file' | 'line' | 'text'>): Field {
  const [field] = Field.objectsIn(manifest);
  if (!field) throw new Error('it holds no object');
  return field;
}

/** Returns the value at a path that has dots between its keys. */
export function valueAt(content: unknown, path: string): unknown {
  return path.split('.').reduce((parent, key) => (isMap(parent) ? parent[key] : undefined), content);
}

export function textAt(content: unknown, path: string): string | undefined {
  const value = valueAt(content, path);
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

export function listAt(content: unknown, path: string): unknown[] {
  const value = valueAt(content, path);
  return Array.isArray(value) ? value : [];
}

export function mapAt(content: unknown, path: string): Content {
  const value = valueAt(content, path);
  return isMap(value) ? value : {};
}
