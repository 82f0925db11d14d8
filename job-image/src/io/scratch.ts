import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

type Files = Iterable<[string, string | Buffer]>;

/** Folders that only this user can read, and that are removed together. */
export class Scratch {
  readonly #root = mkdtempSync(join(tmpdir(), 'runner-'));

  /** A new folder with these files. */
  folder(files: Files = []): string {
    const folder = mkdtempSync(`${this.#root}/`);
    for (const [name, content] of files) {
      // From the root, so that no name in a chart's archive can lead out of the folder.
      const path = join(folder, join('/', name));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { mode: 0o600 });
    }
    return folder;
  }

  remove(): void {
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** For files that should not wait for the run to end, such as those that hold secrets. */
export async function withScratchFolder<T>(files: Files, use: (folder: string) => Promise<T>): Promise<T> {
  const scratch = new Scratch();
  try {
    return await use(scratch.folder(files));
  } finally {
    scratch.remove();
  }
}
