/** What Kustomize would misread, or take for an instruction, is kept from it. It gets a word for each instead. */
import { randomUUID } from 'node:crypto';
import { isContainer } from '../../objects/json-patch.js';

/** It drops these annotations, or for one of them the whole object. Its YAML library types the other keys. */
const SPECIAL_KEY = /^(internal\.)?config\.(kubernetes|k8s)\.io\/|^(<<|true|false)$/;
/** That library cannot read back a text of several lines that begins with white space, once it has written it. */
const SPECIAL_TEXT = /^(?=\s)[^\n]*\n/;

type Change = (text: string, isKey: boolean) => string;

export class StandIns {
  readonly #texts = new Map<string, string>();

  put<T>(value: T): T {
    return mapTexts(value, (text, isKey) => {
      if (!(isKey ? SPECIAL_KEY : SPECIAL_TEXT).test(text)) return text;
      const word = `text-${randomUUID()}`;
      this.#texts.set(word, text);
      return word;
    });
  }

  takeBack<T>(value: T): T {
    return this.#texts.size > 0 ? mapTexts(value, (text) => this.#texts.get(text) ?? text) : value;
  }
}

function mapTexts<T>(value: T, change: Change): T {
  if (typeof value === 'string') return change(value, false) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change)) as T;
  if (!isContainer(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [change(key, true), mapTexts(inner, change)]);
  return Object.fromEntries(entries) as T;
}
