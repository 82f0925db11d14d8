#!/usr/bin/env node
/** The entry point of `kubectl helmchart`. */
import { createProgram, errorCodeFor, runProgram } from './command-line/program.js';
import { printError, processTerminal } from './command-line/terminal.js';
import { errorLine } from './output/errors.js';

const argv = process.argv.slice(2);
const program = createProgram(processTerminal());
const errorCode = errorCodeFor(program, argv);

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has closed the pipe. A shell reports 141 for a program that SIGPIPE has ended.
  if (error.code === 'EPIPE') process.exit(141);
  printError(errorLine(error));
  process.exit(errorCode);
});

await runProgram(program, argv).catch((error: unknown) => {
  printError(errorLine(error));
  process.exitCode = errorCode;
});
