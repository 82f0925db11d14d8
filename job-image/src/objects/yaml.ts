/**
 * YAML as Helm and the API server read it. That is neither 1.1 nor 1.2: `0400` and `on` are typed, `1:30` and dates
 * are not. They also take a quoted text or a `[...]` that goes on with too little indentation, as templates often
 * leave it. The `yaml` package loses the keys after such a value, so manifests are read with js-yaml.
 */
import { FAILSAFE_SCHEMA, loadAll, Type, type LoadOptions, type YAMLException } from 'js-yaml';

/** Above the limit on values, so that those get their own message. */
export const MAX_DEPTH = 200;

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve, construct });
}

function integer(text: string): number {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  return text.startsWith('-') ? 0 - Number(digits) : Number(digits);
}

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0[xX][\da-fA-F][\da-fA-F_]*|0[oO][0-7][0-7_]*|0[bB][01][01_]*|\d[\d_]*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d[\d_]*(?:\.[\d_]*)?)(?:[eE][-+]?\d+)?$/;

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', /^(?:~|null|Null|NULL)?$/, () => null),
    scalar('bool', new RegExp(`${TRUE.source}|${FALSE.source}`), (text) => TRUE.test(text)),
    scalar('int', INTEGER, integer),
    scalar('float', FLOAT, (text) => Number(text.replaceAll('_', ''))),
    scalar('merge', /^<<$/, (text) => text),
  ],
  explicit: [
    scalar('binary', /^/, (text) => Buffer.from(text, 'base64').toString()),
    // Any other tag is passed over.
    ...(['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
  ],
});

export function readYaml(text: string): unknown {
  try {
    // With `json`, the last of two equal keys wins.
    return loadAll(text, null, { schema: SCHEMA, json: true, maxDepth: MAX_DEPTH } as LoadOptions)[0];
  } catch (error) {
    // The whole message would quote the text, which may be a Secret's.
    const source = /^# Source: (.*)/m.exec(text)?.[1] ?? 'a manifest';
    throw new Error(`The runner cannot read ${source}: ${(error as YAMLException).reason}`, { cause: error });
  }
}
