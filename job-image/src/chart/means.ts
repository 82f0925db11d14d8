/** What it takes to fetch a chart, and what comes of that. */
import type { Spelling } from '../../../src/api/runner/helm-arguments.js';
import { LOGIN, type UpgradeRequest } from '../../../src/api/runner/request.js';
import type { Helm } from '../helm/process.js';
import type { Log } from '../io/log.js';
import type { Programs } from '../io/programs.js';
import type { Scratch } from '../io/scratch.js';
import type { ChartFiles } from './archive.js';
import type { Origin } from './origin.js';

export interface Means {
  readonly request: UpgradeRequest;
  readonly helm: Helm;
  readonly log: Log;
  readonly programs: Programs;
  readonly scratch: Scratch;
  readonly env: NodeJS.ProcessEnv;
}

export interface Chart extends Origin {
  /** Where Helm finds it. */
  path: string;
  name: string;
  /** Of the archive, or of the files if it is from Git. A chart that was local from the start cannot change, and has none. */
  digest?: string;
  files: ChartFiles;
  /** The content of those that the spec names. */
  valuesFiles: Buffer[];
}

/** The runner starts Helm itself, so nothing has to be escaped, and a variable stands for its value. */
export function spellingOf({ env }: Means): Spelling {
  return { text: String, variable: (name) => env[name] ?? '' };
}

export function loginOf({ env, request }: Means): { username?: string; password?: string } {
  return request.location.hasLogin ? { username: env[LOGIN.username], password: env[LOGIN.password] } : {};
}
