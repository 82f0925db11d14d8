/** The objects of a rendered manifest. */
import { GROUP } from '../../../src/api/names.js';
import { WORKLOAD_KINDS } from '../../../src/api/runner/request.js';
import { readYaml } from '../../../src/api/syntax/yaml.js';
import type { Metadata } from '../io/api.js';

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

/** Only an object's head is parsed, since a CRD's body can be most of a manifest. `bodyOf` reads the rest. */
export interface ManifestObject extends KubeObject {
  yaml: string;
}

type Document = (Partial<KubeObject> & { items?: Document[] }) | null;

const SEPARATOR = /^---[ \t]*/m;
/** A key at the margin, with the lines under it. */
const HEAD_ENTRY = /^(?:apiVersion|kind|metadata|items):[^\n]*\n?(?:[ \t#\r][^\n]*\n?|\n)*/gm;

export function objectsIn(manifest: string): ManifestObject[] {
  return documentsOf(manifest).flatMap(objectsInDocument);
}

export function documentsOf(manifest: string): string[] {
  return manifest.split(SEPARATOR);
}

export function bodyOf<T extends KubeObject>({ yaml }: ManifestObject): T {
  return readYaml(yaml) as T;
}

export const CRD = 'CustomResourceDefinition';

export function groupOf({ apiVersion }: KubeObject): string {
  return apiVersion.replace(/\/?[^/]*$/, '');
}

export function isKind(object: KubeObject | undefined, group: string, kind: string): boolean {
  return object?.kind === kind && groupOf(object) === group;
}

export const isCrd = (object: KubeObject | undefined): boolean => isKind(object, 'apiextensions.k8s.io', CRD);
export const isNamespace = (object: KubeObject): boolean => isKind(object, '', 'Namespace');
export const isClaim = (object: KubeObject): boolean => isKind(object, '', 'PersistentVolumeClaim');
export const isHelmChart = (object: KubeObject): boolean => isKind(object, GROUP, 'HelmChart');

/** By the name of its group alone, so a few custom resources pass for built in. */
export function isBuiltIn(object: KubeObject): boolean {
  return /^[^.]*$|\.k8s\.io$/.test(groupOf(object));
}

export function isWorkload(object: KubeObject): boolean {
  return groupOf(object) === 'apps' && WORKLOAD_KINDS.some((kind) => kind === object.kind);
}

export function nameOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`;
}

export function namesOf(objects: KubeObject[]): string {
  return objects.map(nameOf).join(', ');
}

/** The manifest with the text that `edit` gives for each object. Documents that it does not change stay as they are. */
export function edited(manifest: string, edit: (object: ManifestObject) => string): string {
  const documents = documentsOf(manifest).flatMap((document) => {
    const objects = objectsInDocument(document);
    const texts = objects.map(edit);
    return texts.every((text, index) => text === objects[index]?.yaml) ? document : texts;
  });
  return manifestOf(documents);
}

export function manifestOf(documents: string[]): string {
  const withBreaks = (text: string): string =>
    `${text.startsWith('\n') ? '' : '\n'}${text}${text.endsWith('\n') ? '' : '\n'}`;
  return documents.flatMap((text) => (text.trim() ? `---${withBreaks(text)}` : [])).join('');
}

function objectsInDocument(yaml: string): ManifestObject[] {
  return flatten(headOf(yaml) ?? (readYaml(yaml) as Document), yaml);
}

/** Undefined unless the document is in the usual block style, and its head stands on its own. */
function headOf(yaml: string): Document | undefined {
  const entries = yaml.match(HEAD_ENTRY) ?? [];
  const keys = entries.map((entry) => entry.slice(0, entry.indexOf(':'))).sort();
  if (keys.join() !== 'apiVersion,kind,metadata') return undefined;
  try {
    return readYaml(entries.join('')) as Document;
  } catch {
    // It has an alias of something in the body, or a value that goes on at the margin.
    return undefined;
  }
}

function flatten(document: Document, yaml: string): ManifestObject[] {
  const { apiVersion, kind, metadata, items } = document ?? {};
  if (Array.isArray(items)) return items.flatMap((item) => flatten(item, JSON.stringify(item)));
  return apiVersion && kind && metadata?.name ? [{ apiVersion, kind, metadata, yaml }] : [];
}
