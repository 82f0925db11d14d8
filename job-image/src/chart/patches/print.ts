/** Writes an object as YAML that every parser reads alike, and that Helm 4 can write out again unharmed. It is pure. */
import { readDocuments, readUntyped } from '../../../../src/api/syntax/yaml.js';
import { isContainer } from '../../objects/json-patch.js';
import { objectsIn, type KubeObject, type ManifestObject } from '../../objects/manifest.js';

const PLAIN = /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w./-]*$/i;
/** Printable lines that neither begin the text nor end with white space, and at most one line break at the end. */
const LITERAL = /^[!-~](?:[ -~]*[!-~])?(?:\n+[ -~]*[!-~])*\n?$/;
/** YAML allows a key without a mark no more characters. */
const MAX_KEY_LENGTH = 1000;

/** Unlike `bodyOf`, it keeps every digit of a large number. As to Kustomize, a label or an annotation is always text. */
export function exactBodyOf({ yaml }: ManifestObject): KubeObject {
  const body = readDocuments(yaml, { isExact: true })[0] as KubeObject;
  for (const name of ['labels', 'annotations'] as const) {
    const marks: Record<string, unknown> = body.metadata[name] ?? {};
    for (const key of Object.keys(marks).filter((each) => !['string', 'object'].includes(typeof marks[each])))
      marks[key] = (readUntyped(yaml) as KubeObject).metadata[name]?.[key];
  }
  return body;
}

/** The text of `former` has the comment that says where the object is from. */
export function objectFrom(body: unknown, former?: ManifestObject): ManifestObject | undefined {
  return objectsIn((/^# Source: .*\n/m.exec(former?.yaml ?? '')?.[0] ?? '') + printed(body))[0];
}

export function printed(body: unknown): string {
  return `${linesOf(body, true).join('\n')}\n`;
}

/** Helm trims a document, so its last value is never a block of text. */
function linesOf(value: unknown, isLast: boolean): string[] {
  if (!isContainer(value)) return scalarLines(value, isLast);
  const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
  if (entries.length === 0) return [Array.isArray(value) ? '[]' : '{}'];
  return entries.flatMap(([key, inner], index) => {
    const [first = '', ...rest] = linesOf(inner, isLast && index === entries.length - 1);
    const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);
    if (Array.isArray(value)) return [`- ${first}`, ...indented(rest)];
    const name = inOneLine(key);
    const head = name.length > MAX_KEY_LENGTH ? [`? ${name}`, ':'] : [`${name}:`];
    const isBlock = isContainer(inner) && first !== '[]' && first !== '{}';
    return isBlock
      ? [...head, ...indented([first, ...rest])]
      : [...head.with(-1, `${head.at(-1)} ${first}`), ...indented(rest)];
  });
}

function scalarLines(value: unknown, isLast: boolean): string[] {
  if (typeof value !== 'string') return [String(value)];
  const isBlock = !isLast && value.includes('\n') && value.length < 100_000 && LITERAL.test(value);
  return isBlock ? [value.endsWith('\n') ? '|' : '|-', ...value.trimEnd().split('\n')] : [inOneLine(value)];
}

function inOneLine(text: string): string {
  const escape = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return PLAIN.test(text)
    ? text
    : JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}
