// Bundles each program into one file: a bundle starts in half the time, and the images need no node_modules.
import { build } from 'esbuild';
import { writeBytecode } from './bytecode.js';
import { writeNotices } from './notices.js';

const common = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning', metafile: true };

const forNode = {
  ...common,
  format: 'esm',
  // Node keeps the source text in memory for as long as it runs.
  minifyWhitespace: true,
  // The CommonJS libraries in the bundle call require() for Node's own modules.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
};

const forJobImage = { ...common, outdir: 'dist/runner', format: 'cjs', minify: true };

/** The page's server is a bundle of its own, which only the command `ui` loads. */
const serverApart = {
  name: 'server-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/ui\/serve\.js$/ }, () => ({ path: './ui/serve.js', external: true })),
};

const results = await Promise.all([
  build({
    ...forNode,
    entryPoints: {
      'helm-controller': 'src/main.ts',
      'kubectl-helmchart': 'src/cli/main.ts',
      'kubectl_complete-helmchart': 'src/cli/complete-main.ts',
    },
    outdir: 'dist',
    plugins: [serverApart],
    // To import this module is to read all its exports, and its WebSocket loads 10 MiB of undici.
    alias: { 'node:http': "data:text/javascript,module.exports = require('http')" },
  }),
  build({ ...forNode, entryPoints: ['src/cli/ui/serve.ts'], outdir: 'dist/ui' }),
  build({
    ...common,
    platform: 'browser',
    target: 'es2022',
    entryPoints: { app: 'src/page/main.tsx', index: 'src/page/index.html', icon: 'src/page/icon.svg' },
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist/ui',
    format: 'esm',
    jsx: 'automatic',
    minify: true,
  }),
  build({
    ...forJobImage,
    entryPoints: { runner: 'job-image/src/start.ts', s3: 'job-image/src/s3.ts' },
    outExtension: { '.js': '.cjs' },
  }),
  build({
    ...forJobImage,
    entryPoints: ['job-image/src/main.ts'],
    banner: { js: '(function (require) {' },
    footer: { js: '})' },
  }),
]);
writeBytecode('dist/runner/main.js');
writeNotices(
  results.flatMap(({ metafile }) => Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))),
);
