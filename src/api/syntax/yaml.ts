/**
 * YAML as Helm and the API server read it. That is neither 1.1 nor 1.2: `0400` and `on` are typed, `1:30` and dates
 * are not. They also take a quoted text or a `[...]` that goes on with too little indentation, as templates often
 * leave it. The `yaml` package loses the keys after such a value, so manifests are read with js-yaml.
 */
import { FAILSAFE_SCHEMA, loadAll, Type, type LoadOptions, type Schema, type YAMLException } from 'js-yaml';

/** Above the limit on values, so that those get their own message. */
export const MAX_DEPTH = 200;

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve, construct });
}

function integer(text: string, isExact: boolean): number | bigint {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  const isNegative = text.startsWith('-');
  if (isExact && !Number.isSafeInteger(Number(digits))) return isNegative ? -BigInt(digits) : BigInt(digits);
  return isNegative ? 0 - Number(digits) : Number(digits);
}

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0[xX][\da-fA-F][\da-fA-F_]*|0[oO][0-7][0-7_]*|0[bB][01][01_]*|\d[\d_]*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d[\d_]*(?:\.[\d_]*)?)(?:[eE][-+]?\d+)?$/;

const MERGE = scalar('merge', /^<<$/, (text) => text);
/** A tag that means nothing to Helm is passed over. */
const ANY_TAG = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));

const schemaOf = (isExact: boolean): Schema =>
  FAILSAFE_SCHEMA.extend({
    implicit: [
      scalar('null', /^(?:~|null|Null|NULL)?$/, () => null),
      scalar('bool', new RegExp(`${TRUE.source}|${FALSE.source}`), (text) => TRUE.test(text)),
      scalar('int', INTEGER, (text) => integer(text, isExact)),
      scalar('float', FLOAT, (text) => Number(text.replaceAll('_', ''))),
      MERGE,
    ],
    explicit: [scalar('binary', /^/, (text) => Buffer.from(text, 'base64').toString()), ...ANY_TAG],
  });

const [SCHEMA, EXACT_SCHEMA] = [schemaOf(false), schemaOf(true)];
const UNTYPED_SCHEMA = FAILSAFE_SCHEMA.extend({ implicit: [MERGE], explicit: ANY_TAG });

function load(text: string, schema = SCHEMA): unknown[] {
  // With `json`, the last of two equal keys wins.
  return loadAll(text, null, { schema, json: true, maxDepth: MAX_DEPTH } as LoadOptions);
}

/** Where and why a text is not YAML, if it is not. The cause quotes nothing of it, since it may be a Secret's. */
export function refusalOf(text: string): { line: number; cause: string } | undefined {
  try {
    load(text);
    return undefined;
  } catch (error) {
    const { reason, mark } = error as YAMLException;
    return { line: mark.line + 1, cause: reason.replace(/(: | ["!<]).*/s, '') };
  }
}

/** With every scalar as the text that it is written as. */
export function readUntyped(text: string): unknown {
  return load(text, UNTYPED_SCHEMA)[0];
}

export function readYaml(text: string): unknown {
  return readDocuments(text)[0];
}

/** If it `isExact`, a whole number that would lose digits is a BigInt. */
export function readDocuments(text: string, { isExact = false } = {}): unknown[] {
  try {
    return load(text, isExact ? EXACT_SCHEMA : SCHEMA);
  } catch (error) {
    // The whole message would quote the text, which may be a Secret's.
    const source = /^# Source: (.*)/m.exec(text)?.[1] ?? 'a manifest';
    throw new Error(`The runner cannot read ${source}: ${(error as YAMLException).reason}`, { cause: error });
  }
}
