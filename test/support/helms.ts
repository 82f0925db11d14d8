import { IMAGES } from './environment.js';

/** Rows for `test.each`: Helm's major version, and the `jobImage` that has it. */
export const BOTH_HELMS: [number, string | undefined][] = [
  [4, undefined],
  [3, IMAGES.jobWithHelm3],
];
