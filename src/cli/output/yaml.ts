import { Document, visit, type Scalar } from 'yaml';

const WORD = /^[A-Za-z][\w./-]*(:\/\/[\w./:-]*\w)?$/;
const KEYWORD = /^(y|yes|n|no|on|off|true|false|null)$/i;
/** Go's parser refuses these, or takes them for line breaks, unless they are escaped. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Writes YAML that Helm and kubectl read back exactly. To them, an unquoted `on` or `0755` is not a string. */
export function toYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value === 'string') node.type = styleOf(node.value, role === 'key');
    },
  });
  return written(document);
}

export function written(document: Document): string {
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function styleOf(text: string, isKey: boolean): Scalar.Type {
  if (WORD.test(text) && !KEYWORD.test(text)) return 'PLAIN';
  const isProse = /^\S.*\n/.test(text) && !/[^\P{C}\n]|[\u2028\u2029]| $/mu.test(text);
  return isProse && !isKey ? 'BLOCK_LITERAL' : 'QUOTE_DOUBLE';
}
