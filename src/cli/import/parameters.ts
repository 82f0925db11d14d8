/** Converts the strings that another tool passes to Helm's `--set` to the values that Helm would parse. */
import type { Field } from '../input/field.js';
import type { Draft } from './draft.js';

type Value = string | number | boolean | null;

/** `{a,b}` is a list. Outside braces, a comma is part of the value. */
export function valueOfSet(text: string, read: (item: string) => Value): Value | Value[] {
  const unescaped = (part: string): string => part.replace(/\\(.)/gs, '$1');
  if (!/^\{.*\}$/s.test(text)) return read(unescaped(text));
  return text
    .slice(1, -1)
    .split(/(?<!\\),/)
    .map((item) => read(unescaped(item)));
}

export function typedWord(text: string): Value {
  const word = text.toLowerCase();
  return word === 'null' ? null : word === 'true' || word === 'false' ? word === 'true' : text;
}

/** A null is written as text, which `kubectl apply` does not drop. */
export function forSet(value: Value | Value[]): Value | Value[] {
  return value === null ? 'null' : value;
}

export function portParameters(draft: Draft, parameters: Field): void {
  const set: Record<string, unknown> = {};
  const setString: Record<string, unknown> = {};
  for (const parameter of parameters.items()) {
    const [name = '', text = ''] = [parameter.get('name').text(), parameter.get('value').text()];
    const isString = parameter.get('forceString').flag();
    const value = valueOfSet(expanded(draft, parameter.get('value'), text), isString ? String : typed);
    if (isString && typeof value === 'string') setString[name] = value;
    else set[name] = forSet(value);
  }
  for (const [key, values] of Object.entries({ set, setString }))
    if (Object.keys(values).length > 0) draft.set(key, values, parameters);
}

/** Drops unknown variables as Argo CD does. Argo CD's own variables stay as written, and are reported as a loss. */
function expanded(draft: Draft, field: Field, text: string): string {
  return text.replace(/\$(\{[^}]*\}|[*#$@!?\d-]|\w+)/g, (variable, name: string) => {
    if (name === '$') return '$';
    const isKnown = /^\{?(ARGOCD|KUBE)_/.test(name);
    if (isKnown) draft.lose(field, "Argo CD's variables are not filled in");
    else
      draft.warn(
        `Argo CD reads a "$" in ${field.path} as the start of a variable, and drops that. So does this.`,
        field,
      );
    return isKnown ? variable : '';
  });
}

function typed(text: string): Value {
  return /^(0|-?[1-9]\d*)$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : typedWord(text);
}
