import { execFile } from 'node:child_process';

interface RunOptions {
  input?: string;
  cwd?: string;
}

/** Resolves to the command's output, or rejects with an error that quotes its stderr. */
export function run(command: string, args: string[], { input, cwd }: RunOptions = {}) {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(command, args, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) => {
      // The error leaves out the arguments, which could otherwise satisfy an assertion about the message.
      if (error) reject(new Error(`${command} failed (${error.code ?? error.signal}): ${stderr}`));
      else resolve(stdout);
    });
    // A command that exits without reading its input is reported above.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

export const kubectl = (args: string[], options?: RunOptions) => run('kubectl', args, options);
