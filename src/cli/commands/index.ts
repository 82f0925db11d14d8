import type { Command } from '../command-line/options.js';
import { approve } from './approve.js';
import { diff } from './diff.js';
import { doctor } from './doctor.js';
import { enable } from './enable.js';
import { hold, resume } from './hold.js';
import { importRelease } from './import.js';
import { lint } from './lint.js';
import { logs } from './logs.js';
import { rollback } from './rollback.js';
import { run } from './run.js';
import { status } from './status.js';
import { template } from './template.js';
import { wait } from './wait.js';

/** In the order of the help. */
export const COMMANDS: Command[] = [
  status,
  wait,
  logs,
  diff,
  approve,
  run,
  rollback,
  hold,
  resume,
  lint,
  template,
  importRelease,
  enable,
  doctor,
];
