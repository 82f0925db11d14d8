/** Runs the bundle of `main.ts` with the bytecode that the build has made of it, which saves a fifth of the runner's CPU time. */
import { existsSync, readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const filename = `${__dirname}/main.js`;
// There is none in an image that was built on another platform. V8 itself refuses that of another Node.
const bytecode = `${__dirname}/main.${process.arch}.cache`;
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;

const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
(script.runInThisContext() as (loader: NodeJS.Require) => void)(require);
