import { isAlias, isPair, isScalar, parseAllDocuments, visit, type Scalar } from 'yaml';
import { decodeText } from '../text/decode.js';
import { numbersIn } from './numbers.js';
import { isUserName } from './parts.js';
import { printed } from './redactor.js';

/** What to hide of one of a Job's secret files. */
export function secretsIn(fileName: string, content: string | Buffer): string[] {
  const text = decodeText(Buffer.from(content));
  // Helm takes these for line breaks too, except in quotes.
  const readings = new Set([text, text.replace(/\r(?!\n)|[\u0085\u2028\u2029]/g, '\n')]);
  if (isUserName(fileName, text)) return [];
  if (fileName === 'registry.json') return [...valuesIn(withoutHelpers(text)), ...registryPasswordsIn(text)];
  if (/\.(yaml|json)$/.test(fileName)) return [...readings].flatMap(valuesIn);
  // One that goes to a `targetPath` is a secret in whole, and a template may take the password out of a URL.
  if (fileName.startsWith('value-')) return [text, ...secretsIn('', text)];
  // A proxy's address has to stay readable in errors, so only its password is hidden.
  const password = /^\w+:\/\/[^/:]*:([^/]*)@/.exec(text)?.[1];
  return [password ?? text];
}

/** Also of a text that is not valid YAML, since Helm's complaint about it may quote it. */
function valuesIn(text: string): string[] {
  const values: string[] = [];
  for (const document of parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false })) {
    visit(document, (key, node, path) => {
      const parent = path.at(-1);
      // An unquoted password may be read as an alias, or as a key with no value.
      const isName = key === 'key' && isPair(parent) && parent.value !== null;
      const owner = key === 'value' && isPair(parent) && isScalar(parent.key) ? String(parent.key.value) : '';
      if (isAlias(node)) values.push(node.source);
      else if (isScalar(node) && !isName && !isUserName(owner, String(node.value))) values.push(...readingsOf(node));
    });
  }
  return values;
}

/** As it is written, as our parser reads it, and as Helm's does. */
function readingsOf({ value, source = '', type, tag }: Scalar): string[] {
  const numbers = type === 'PLAIN' || tag ? numbersIn(source) : [];
  return [...new Set([...[value, ...numbers].flatMap(printed), source])];
}

/** The name of a credential helper is no secret, and an error is of little use without it. */
function withoutHelpers(config: string): string {
  return config.replace(/"credHelpers"\s*:\s*\{[^{}]*\}|"credsStore"\s*:\s*"[^"]*"/g, '"helpers": {}');
}

/** A Docker config may hold a login only as the base64 of `user:password`. */
function registryPasswordsIn(text: string): string[] {
  return [...text.matchAll(/"auth"\s*:\s*"([^"]*)"/g)].map(([, auth = '']) =>
    Buffer.from(auth, 'base64')
      .toString()
      .replace(/^[^:]*:/, ''),
  );
}
