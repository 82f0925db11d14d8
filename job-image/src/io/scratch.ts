import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A new folder with these files. It goes with the pod. */
export function scratchFolder(files: Iterable<[string, string | Buffer]> = []): string {
  const folder = mkdtempSync(join(tmpdir(), 'runner-'));
  for (const [name, content] of files) {
    // From the root, so that no name in a chart's archive can lead out of the folder.
    const path = join(folder, join('/', name));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  return folder;
}
