/** The entries of the Secrets in a manifest. All of this is pure. */
import { credentialsIn, isUserName } from '../../../src/redaction/parts.js';
import { isContainer } from './json-patch.js';
import { bodyOf, isCrd, isKind, type KubeObject, type ManifestObject } from './manifest.js';

/** The names of entries that go with a password, and are none. */
const SETTING = /^(.*[._-])?(host(name)?|port|type|provider|database|db(name)?|namespace|region)$/i;

type Entries = Record<string, unknown> | null;

export interface Secret extends KubeObject {
  data?: Entries;
  stringData?: Entries;
}

export function isSecret(object: KubeObject): boolean {
  return isKind(object, '', 'Secret');
}

/** What to hide of it. Of an entry that is a whole file, that is only what looks like a credential. */
export function secretsOf({ data, stringData }: Secret): string[] {
  const decoded = (entries: Entries | undefined, encoding: BufferEncoding): [string, string][] =>
    Object.entries(entries ?? {}).map(([name, text]) => [name, Buffer.from(String(text), encoding).toString().trim()]);
  return [...decoded(data, 'base64'), ...decoded(stringData, 'utf8')].flatMap(([name, text]) => {
    const isWorthHidingWhole = !text.includes('\n') && !isUserName(name, text) && !SETTING.test(name);
    return [...(isWorthHidingWhole ? [text] : []), ...credentialsIn(text)];
  });
}

/** The names of the Secrets that the object's pods get, as variables or as files. */
export function secretsUsedBy(object: ManifestObject): string[] {
  const namesIn = (value: unknown): unknown[] =>
    Object.entries(isContainer(value) ? value : {}).flatMap(([key, inner]) =>
      ['secretKeyRef', 'secretRef', 'secret'].includes(key) && isContainer(inner)
        ? (inner.name ?? inner.secretName)
        : namesIn(inner),
    );
  const mayUseAny = !isCrd(object) && object.yaml.includes('containers') && object.yaml.includes('secret');
  return mayUseAny
    ? (namesIn(bodyOf(object)).filter((name) => typeof name === 'string' && /^[\w.-]+$/.test(name)) as string[])
    : [];
}

/** The API server moves `stringData` into `data`, where no kind of apply knows that it has to remove a key again. */
export function droppedKeys(before: ManifestObject | undefined, after: ManifestObject): string[] {
  if (!before?.yaml.includes('stringData') || !isSecret(after)) return [];
  const { data, stringData } = bodyOf<Secret>(after);
  return Object.keys(bodyOf<Secret>(before).stringData ?? {}).filter(
    (key) => !Object.hasOwn({ ...data, ...stringData }, key),
  );
}
