import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from './scratch.js';

/** Writes these objects to a new file, and returns its path. */
export function fileOf(...objects: object[]) {
  const file = join(scratchDirectory(), 'manifests.yaml');
  writeFileSync(file, objects.map((each) => JSON.stringify(each)).join('\n---\n'));
  return file;
}
