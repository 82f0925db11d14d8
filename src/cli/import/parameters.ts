/** Texts that another tool gives to Helm's `--set`, as the values that Helm makes of them. */
import type { Field } from '../input/field.js';
import type { Draft } from './draft.js';

type Value = string | number | boolean | null;

/** Both Argo CD and k3s escape the commas in a text, unless it is a list in braces. */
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
    if (/\$\{?(ARGOCD|KUBE)_/.test(text)) draft.lose(parameter.get('value'), "Argo CD's variables are not filled in");
    const isString = parameter.get('forceString').flag();
    const value = valueOfSet(text.replaceAll('$$', '$'), isString ? String : typed);
    if (isString && typeof value === 'string') setString[name] = value;
    else set[name] = forSet(value);
  }
  for (const [key, values] of Object.entries({ set, setString }))
    if (Object.keys(values).length > 0) draft.set(key, values, parameters);
}

function typed(text: string): Value {
  return /^(0|-?[1-9]\d*)$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : typedWord(text);
}
