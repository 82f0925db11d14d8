/** A HelmChart's values files, lowest first. Helm merges them; the controller never does. */
import type { ConfigSpec, Spec } from '../../api/spec/spec.js';
import { MAX_FILES_BYTES } from '../container-inputs.js';
import { canonicalJson } from '../digest.js';
import { entryOf, find, requireEntry, secret, type Reference, type Related } from '../related.js';
import { CONFIG_SPEC, SPEC, spelled, type Field } from '../validation/field.js';
import { checkNesting, checkSize, InvalidInput } from '../validation/invalid.js';
import { helmPath } from './set.js';
import { renderValues } from './templates.js';

export interface ValuesFile {
  /** Where the user wrote it. */
  field: Field;
  content: string | Buffer;
  /** Set if it is from a Secret. Only those who may read that know its UID. */
  secretUid?: string;
  /** Written by the controller from an object, and so known to be valid. */
  isJson?: boolean;
  ignoreUpdates?: boolean;
  isBase?: boolean;
  /** If the content is no values file, but one string to set at this Helm path. */
  targetPath?: string;
}

type Layer = () => ValuesFile[];

const DEFAULT_KEY = 'values.yaml';
const MAX_PLAIN_KEY = 1024;

/** Throws InvalidInput if one is missing or cannot be rendered. An empty one is left out. */
export function valuesOf(spec: Spec, related: Related): ValuesFile[] {
  const files = valuesLayers(spec, related).flatMap((layer) => layer());
  const bytes = files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  // Half from ConfigMaps and the spec, and half from Secrets. One large entry may be named a thousand times.
  checkSize(SPEC.called('all values together'), bytes, 2 * MAX_FILES_BYTES);
  return files;
}

/** Each gives the files of one field or one reference, or throws InvalidInput. */
export function valuesLayers(spec: Spec, related: Related): Layer[] {
  const { config = {} } = related;
  const referred = (isBase: boolean): Layer[] =>
    (spec.valuesFrom ?? []).flatMap((from, index) =>
      !!from.base === isBase ? () => valuesFrom(SPEC.at('valuesFrom', index), from, related) : [],
    );
  const layers = [
    ...referred(true),
    ...inline(SPEC, spec),
    () => json(SPEC.at('valuesTemplate'), renderValues(spec, related)),
    ...referred(false),
    ...fromSecrets(SPEC, spec, related),
    ...inline(CONFIG_SPEC, config),
    ...fromSecrets(CONFIG_SPEC, config, related),
  ];
  return layers.map((layer) => () => {
    const files = layer();
    for (const { field, content } of files) checkSize(field, Buffer.byteLength(content), MAX_FILES_BYTES);
    return files.filter(({ content, targetPath }) => content.length > 0 || targetPath);
  });
}

function valuesFrom(field: Field, from: NonNullable<Spec['valuesFrom']>[number], related: Related): ValuesFile[] {
  const { key = DEFAULT_KEY, optional, base, targetPath } = from;
  if (base && targetPath)
    throw new InvalidInput('InvalidSpec', field.at('base'), 'cannot go with targetPath, which is set above all else');
  const place = targetPath ? { targetPath: helmPath(field.at('targetPath'), targetPath) } : { isBase: base };
  if (optional && entryOf(find(related, from)?.data, key) === undefined) return [];
  return [{ ...referenced(field, related, from, key), ...place }];
}

function inline(owner: Field, { valuesContent = '', values = {} }: ConfigSpec): Layer[] {
  return [() => [{ field: owner.at('valuesContent'), content: valuesContent }], () => json(owner.at('values'), values)];
}

function fromSecrets(owner: Field, { valuesSecrets = [] }: ConfigSpec, related: Related): Layer[] {
  return valuesSecrets.flatMap(({ name, keys = [], ignoreUpdates }, index) =>
    (keys.length > 0 ? keys : [DEFAULT_KEY]).map((key) => () => [
      { ...referenced(owner.at('valuesSecrets', index), related, secret({ name }), key, ignoreUpdates), ignoreUpdates },
    ]),
  );
}

function referenced(field: Field, related: Related, from: Reference, key: string, isOptional = false): ValuesFile {
  const content = isOptional
    ? (entryOf(find(related, from)?.data, key) ?? '')
    : requireEntry(field, related, from, key);
  const named = field.called(`${spelled(field.path)} (${from.kind} ${from.name}, ${key})`);
  return { field: named, content, secretUid: from.kind === 'Secret' ? (find(related, from)?.uid ?? '') : undefined };
}

function json(field: Field, values: Record<string, unknown>): ValuesFile[] {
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
