import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** Compiles every function of the runner's bundle, for job-image/src/start.ts. */
export function writeBytecode(bundle) {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(bundle, 'utf8'));
  // The bytecode names the flags under which it was written, and V8 refuses it under any others.
  setFlagsFromString('--lazy');
  writeFileSync(bundle.replace(/js$/, `${process.arch}.cache`), script.createCachedData());
}
