import { build } from 'esbuild';
import { inCheckout } from '../../support/environment.js';
import { loadReleased } from '../../support/released.js';

/** The job image of a released format, and its controller as a program that runs outside the cluster. */
export async function releasedPrograms(format: number) {
  const { images, inTree } = await loadReleased(format);
  const controller = inCheckout(`node_modules/.cache/helm-controller-format-${format}.mjs`);
  await build({
    entryPoints: [inTree('src/main.ts')],
    outfile: controller,
    bundle: true,
    platform: 'node',
    format: 'esm',
    // The released tree has no modules of its own, and some of these are CommonJS.
    nodePaths: [inCheckout('node_modules')],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return { controller, jobImage: images.job };
}
