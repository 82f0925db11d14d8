import { approveCommand } from './approve.js';
import { diffCommand } from './diff.js';
import { doctorCommand } from './doctor.js';
import { enableCommand } from './enable.js';
import { historyCommand } from './history.js';
import { holdCommand, resumeCommand } from './hold.js';
import { importCommand } from './import.js';
import { lintCommand } from './lint.js';
import { logsCommand } from './logs.js';
import { outdatedCommand } from './outdated.js';
import { rollbackCommand } from './rollback.js';
import { runCommand } from './run.js';
import { statusCommand } from './status.js';
import { templateCommand } from './template.js';
import { uiCommand } from './ui.js';
import { waitCommand } from './wait.js';

/** The help lists the commands in this order. */
export const COMMANDS = [
  statusCommand,
  waitCommand,
  logsCommand,
  historyCommand,
  diffCommand,
  approveCommand,
  runCommand,
  rollbackCommand,
  holdCommand,
  resumeCommand,
  uiCommand,
  outdatedCommand,
  lintCommand,
  templateCommand,
  importCommand,
  enableCommand,
  doctorCommand,
];
