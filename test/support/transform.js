// Jest's transform for TypeScript. It only strips the types, in a small part of the time that loading the compiler takes.
import { transformSync } from 'esbuild';

export default {
  process(source, sourcefile) {
    const options = { loader: 'ts', format: 'esm', target: 'es2023', sourcemap: 'external', sourcefile };
    return transformSync(source, { ...options, supported: { 'import-attributes': true } });
  },
};
