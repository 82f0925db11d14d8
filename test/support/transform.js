// Jest's transform for TypeScript. It only strips the types, in a small part of the time that loading the compiler takes.
import { transformSync } from 'esbuild';

const LATE_IMPORT = /\bimport\(("[^"]+")\)/g;

/** Jest refuses an `import()` between two tests, when a runner may well be at work. So those are loaded at the start. */
function withImportsUpFront(code) {
  const imports = [];
  const rest = code.replace(LATE_IMPORT, (_, specifier) => {
    const name = `lateImport${imports.length}`;
    imports.push(`import * as ${name} from ${specifier};`);
    return `Promise.resolve(${name})`;
  });
  // At the end, so that the source map still fits.
  return rest + imports.join('\n');
}

export default {
  process(source, sourcefile, { transformerConfig }) {
    const options = { loader: 'ts', format: 'esm', target: 'es2023', sourcemap: 'external', sourcefile };
    const { code, map } = transformSync(source, { ...options, supported: { 'import-attributes': true } });
    return { code: transformerConfig?.importsUpFront ? withImportsUpFront(code) : code, map };
  },
};
