/** The entries of the Secrets in a manifest. All of this is pure. */
import type { SecretFile } from '../io/pod-output.js';
import { bodyOf, isKind, type KubeObject, type ManifestObject } from './manifest.js';

type Entries = Record<string, unknown> | null;

export interface Secret extends KubeObject {
  data?: Entries;
  stringData?: Entries;
}

export function isSecret(object: KubeObject): boolean {
  return isKind(object, '', 'Secret');
}

export function secretFilesIn(objects: ManifestObject[]): SecretFile[] {
  const filesOf = (entries: Entries | undefined, encoding: BufferEncoding): SecretFile[] =>
    Object.entries(entries ?? {}).map(([name, text]) => [name, Buffer.from(String(text), encoding)]);
  return objects
    .filter(isSecret)
    .map((object) => bodyOf<Secret>(object))
    .flatMap(({ data, stringData }) => [...filesOf(data, 'base64'), ...filesOf(stringData, 'utf8')]);
}

/** The API server moves `stringData` into `data`, where no kind of apply knows that it has to remove a key again. */
export function droppedKeys(before: ManifestObject | undefined, after: ManifestObject): string[] {
  if (!before?.yaml.includes('stringData') || !isSecret(after)) return [];
  const { data, stringData } = bodyOf<Secret>(after);
  return Object.keys(bodyOf<Secret>(before).stringData ?? {}).filter(
    (key) => !Object.hasOwn({ ...data, ...stringData }, key),
  );
}
