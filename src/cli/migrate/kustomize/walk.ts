/** Visits the maps in a document, and in the inline patches that it holds at any depth. */
import type { Path } from '../../../job/validation/field.js';
import { isMap, type Content } from '../../input/objects.js';
import { manifestsIn } from '../repository/manifest.js';

/** What lies below these keys is about a chart's objects, or about a schema. */
const FOREIGN = ['postRenderers', 'values', 'openAPIV3Schema'];

export function* mapsIn(value: unknown, path: Path = []): Generator<{ map: Content; path: Path }> {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* mapsIn(item, [...path, index]);
  if (!isMap(value)) return;
  yield { map: value, path };
  for (const [key, inner] of Object.entries(value)) {
    const isText = key === 'patch' && typeof inner === 'string';
    const content = isText ? manifestsIn('', inner).map((each) => each.content) : inner;
    if (!FOREIGN.includes(key)) yield* mapsIn(content, [...path, key]);
  }
}
