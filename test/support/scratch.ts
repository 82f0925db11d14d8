import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanUp } from './cleanup.js';

/** An empty directory outside the checkout, removed after this file's tests. */
export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'helm-controller-e2e-'));
  cleanUp(() => rm(directory, { recursive: true, force: true }));
  return directory;
}
