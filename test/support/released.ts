import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './command.js';
import { inCheckout } from './environment.js';

/** The numbers of the formats that users have in their clusters, oldest first. */
export const RELEASED_FORMATS = readFileSync(inCheckout('test/cluster/released-formats.txt'), 'utf8')
  .split('\n')
  .filter((line) => /^\d/.test(line))
  .map((line) => parseInt(line));

/** The first call builds the images, which takes longer than Jest allows a hook by default. */
export const RELEASED_BUILD_TIMEOUT_MS = 600_000;

/** Loads the images of a released format into the node, and gives their names and the files of its commit. */
export async function loadReleased(format: number) {
  const tree = (await run(inCheckout('test/cluster/released'), [String(format)])).trim();
  return {
    images: {
      controller: `localhost/helm-controller:format-${format}`,
      job: `localhost/helm-controller-job:format-${format}`,
    },
    tree,
    inTree: (path: string) => join(tree, path),
  };
}

export type Released = Awaited<ReturnType<typeof loadReleased>>;
