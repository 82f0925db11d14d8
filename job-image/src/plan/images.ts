/** Which container images an upgrade changes. It is pure. */
import { isContainer } from '../objects/json-patch.js';
import { isCrd, type KubeObject } from '../objects/manifest.js';
import type { Difference } from './difference.js';

/** An image that is only added has no `from`, and one that is only removed has no `to`. */
export interface ImageChange {
  name: string;
  /** The tags or digests. */
  from?: string;
  to?: string;
}

/** In these, a key named `image` is anyone's text. */
const HOLD_NO_IMAGES = ['Secret', 'ConfigMap'];

export function imageChangesIn(differences: Difference[], redact: (text: string) => string): ImageChange[] {
  const imagesIn = (object: KubeObject | undefined): string[] => imagesOf(object).map(redact);
  const changes = differences.flatMap(({ action, before, after }) =>
    // Of an adopted object, the side before is not known.
    action === 'Change' && !before ? [] : [{ before: imagesIn(before), after: imagesIn(after) }],
  );
  // An object that is only renamed is removed and added with the same images.
  const moved = (side: 'before' | 'after'): string[] =>
    changes.flatMap((each) =>
      each[side].filter((image) => !each[side === 'before' ? 'after' : 'before'].includes(image)),
    );
  const [lost, gained] = [moved('before'), moved('after')];
  const [from, to] = [lost.filter((each) => !gained.includes(each)), gained.filter((each) => !lost.includes(each))];
  const versionsIn = (images: string[], name: string): string | undefined =>
    [...new Set(images.map(split).flatMap((each) => (each.name === name ? each.version : [])))].join(', ') || undefined;
  const names = new Set([...from, ...to].map((image) => split(image).name));
  return [...names].sort().map((name) => ({ name, from: versionsIn(from, name), to: versionsIn(to, name) }));
}

/** Any field named `image` counts, since an operator's custom resource has no pod template. */
function imagesOf(object: KubeObject | undefined): string[] {
  const below = (value: unknown): string[] =>
    Object.entries(isContainer(value) ? value : {}).flatMap(([key, inner]) =>
      key === 'image' && typeof inner === 'string' && inner ? inner : below(inner),
    );
  return !object || isCrd(object) || HOLD_NO_IMAGES.includes(object.kind) ? [] : below({ ...object, metadata: {} });
}

function split(image: string): { name: string; version: string } {
  const [reference = '', digest] = image.split('@');
  const [, name = reference, tag] = /^(.*):([^/]*)$/.exec(reference) ?? [];
  return { name, version: [tag, digest?.slice(0, 19)].filter(Boolean).join('@') || 'latest' };
}
