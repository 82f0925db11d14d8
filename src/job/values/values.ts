/** A HelmChart's values files, lowest first. Helm merges them; the controller never does. */
import type { ConfigSpec, Spec } from '../../api/spec/spec.js';
import { MAX_FILES_BYTES } from '../container-inputs.js';
import { canonicalJson } from '../digest.js';
import { checkNesting, checkSize, InvalidInput } from '../invalid.js';
import { entryOf, find, requireEntry, secret, type Reference, type Related } from '../related.js';
import { helmPath } from './set.js';
import { renderValues } from './templates.js';

export interface ValuesFile {
  /** Where the user wrote it. */
  field: string;
  content: string | Buffer;
  isSecret?: boolean;
  /** Written by the controller from an object, and so known to be valid. */
  isJson?: boolean;
  ignoreUpdates?: boolean;
  isBase?: boolean;
  /** If the content is no values file, but one string to set at this Helm path. */
  targetPath?: string;
}

const DEFAULT_KEY = 'values.yaml';
const MAX_PLAIN_KEY = 1024;

/** Throws InvalidInput if one is missing or cannot be rendered. An empty one is left out. */
export function valuesOf(spec: Spec, related: Related): ValuesFile[] {
  const { config = {} } = related;
  const referred = (spec.valuesFrom ?? []).flatMap((from, index) =>
    valuesFrom(`spec.valuesFrom[${index}]`, from, related),
  );
  const files = [
    ...referred.filter(({ isBase }) => isBase),
    ...inline('spec', spec),
    ...json('spec.valuesTemplate', renderValues(spec, related)),
    ...referred.filter(({ isBase }) => !isBase),
    ...fromSecrets('spec', spec, related),
    ...inline('HelmChartConfig spec', config),
    ...fromSecrets('HelmChartConfig spec', config, related),
  ];
  checkSizes(files);
  return files.filter(({ content, targetPath }) => content.length > 0 || targetPath);
}

function valuesFrom(field: string, from: NonNullable<Spec['valuesFrom']>[number], related: Related): ValuesFile[] {
  const { key = DEFAULT_KEY, optional, base, targetPath } = from;
  if (base && targetPath)
    throw new InvalidInput('InvalidSpec', `${field}.base`, 'cannot go with targetPath, which is set above all else');
  const place = targetPath ? { targetPath: helmPath(`${field}.targetPath`, targetPath) } : { isBase: base };
  if (optional && entryOf(find(related, from)?.data, key) === undefined) return [];
  return [{ ...referenced(field, related, from, key), ...place }];
}

function inline(owner: string, { valuesContent = '', values = {} }: ConfigSpec): ValuesFile[] {
  return [{ field: `${owner}.valuesContent`, content: valuesContent }, ...json(`${owner}.values`, values)];
}

function fromSecrets(owner: string, { valuesSecrets = [] }: ConfigSpec, related: Related): ValuesFile[] {
  return valuesSecrets.flatMap(({ name, keys = [], ignoreUpdates }, index) =>
    (keys.length > 0 ? keys : [DEFAULT_KEY]).map((key) => ({
      ...referenced(`${owner}.valuesSecrets[${index}]`, related, secret({ name }), key, ignoreUpdates),
      ignoreUpdates,
    })),
  );
}

function referenced(field: string, related: Related, from: Reference, key: string, isOptional = false): ValuesFile {
  const content = isOptional
    ? (entryOf(find(related, from)?.data, key) ?? '')
    : requireEntry(field, related, from, key);
  return { field: `${field} (${from.kind} ${from.name}, ${key})`, content, isSecret: from.kind === 'Secret' };
}

function json(field: string, values: Record<string, unknown>): ValuesFile[] {
  if (Object.keys(values).length === 0) return [];
  checkNesting(field, values);
  return [{ field, content: asYaml(canonicalJson(values)), isJson: true }];
}

/** Helm reads JSON as YAML, which refuses some characters, takes others for line breaks, and needs a long key marked. */
function asYaml(json: string): string {
  const escape = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json
    .replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escape)
    .replace(/"[^"\\]*(?:\\.[^"\\]*)*":?/g, (text) =>
      text.endsWith(':') && text.length > MAX_PLAIN_KEY ? `? ${text}` : text,
    );
}

/** Before anything reads them: one large entry may be named a thousand times. */
function checkSizes(files: ValuesFile[]): void {
  for (const { field, content } of files) checkSize(field, Buffer.byteLength(content), MAX_FILES_BYTES);
  const bytes = files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  // Half from ConfigMaps and the spec, and half from Secrets.
  checkSize('all values together', bytes, 2 * MAX_FILES_BYTES);
}
