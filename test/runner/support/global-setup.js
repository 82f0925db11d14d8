// Jest's global setup for the runner tier.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export default async function setUp() {
  // The runner leaves files that would go with its pod, so they are kept in a folder of this run's.
  const folder = mkdtempSync(join(tmpdir(), 'runner-tests-'));
  process.env.TMPDIR = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

  process.env.LOCAL_CONTROLLER_BUNDLE = join(folder, 'local-controller.cjs');
  await build({
    entryPoints: [fileURLToPath(new URL('local-controller.ts', import.meta.url))],
    outfile: process.env.LOCAL_CONTROLLER_BUNDLE,
    bundle: true,
    platform: 'node',
    // Only this module asks where it is.
    define: { 'import.meta.url': JSON.stringify(new URL('../../support/environment.ts', import.meta.url)) },
  });
}
