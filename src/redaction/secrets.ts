import { isAlias, isPair, isScalar, parseAllDocuments, visit } from 'yaml';

/** What to hide of one of a Job's secret files. */
export function secretsIn(fileName: string, text: string): string[] {
  if (/\.(yaml|json)$/.test(fileName)) return valuesIn(text);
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
      if (isAlias(node)) values.push(node.source);
      else if (isScalar(node) && !isName) values.push(...printed(node.value), node.source ?? '');
    });
  }
  return values;
}

/** Helm holds every number as a float, and prints a large one with an exponent. */
function printed(value: unknown): string[] {
  if (typeof value !== 'number') return [String(value)];
  return Math.abs(value) < 1e6 ? [String(value)] : [String(value), value.toExponential().replace(/e\+(\d)$/, 'e+0$1')];
}
