import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

type Files = Iterable<[string, string | Buffer]>;

/** For files that hold secrets, and so should not wait for the pod to go. */
export async function withScratchFolder<T>(files: Files, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = scratchFolder(files);
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A new folder with these files. It goes with the pod. */
export function scratchFolder(files: Files = []): string {
  const folder = mkdtempSync(join(tmpdir(), 'runner-'));
  for (const [name, content] of files) {
    // From the root, so that no name in a chart's archive can lead out of the folder.
    const path = join(folder, join('/', name));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o600 });
  }
  return folder;
}
