// Bundles each program into one file: a bundle starts in half the time, and the images need no node_modules.
import { build } from 'esbuild';
import { writeNotices } from './notices.js';

const common = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning', metafile: true };

const results = await Promise.all([
  build({
    ...common,
    entryPoints: {
      'helm-controller': 'src/main.ts',
      'kubectl-helmchart': 'src/cli/main.ts',
      'kubectl_complete-helmchart': 'src/cli/complete-main.ts',
    },
    outdir: 'dist',
    format: 'esm',
    // To import this module is to read all its exports, and its WebSocket loads 10 MiB of undici.
    alias: { 'node:http': "data:text/javascript,module.exports = require('http')" },
    // Node keeps the source text in memory for as long as it runs.
    minifyWhitespace: true,
    // The CommonJS libraries in the bundle call require() for Node's own modules.
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  }),
  build({
    ...common,
    entryPoints: { runner: 'job-image/src/main.ts', s3: 'job-image/src/s3.ts' },
    outdir: 'dist/runner',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    // Every Job pays for Node to read this.
    minify: true,
  }),
]);
writeNotices(
  results.flatMap(({ metafile }) => Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))),
);
