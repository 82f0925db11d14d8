/** Runs the commands that the docs give for installing and removing the controller. */
import { readFileSync } from 'node:fs';
import { run } from './command.js';
import { inCheckout } from './environment.js';
import { patiently } from './wait.js';

/** Each block of commands between that heading and the next. */
export function commandsUnder(file: string, heading: string) {
  const [, rest] = readFileSync(inCheckout(file), 'utf8').split(`# ${heading}\n`);
  return [...rest.split(/^#+ /m)[0].matchAll(/```sh\n(.*?)```/gs)].map(([, commands]) => commands);
}

export function follow(commands: string) {
  return patiently(run('bash', ['-eo', 'pipefail', '-c', commands], { cwd: inCheckout('.') }), () => commands);
}

/** Puts back the controller that the local cluster starts with. */
export const restoreDeploy = () => run(inCheckout('test/cluster/steps/deploy'), []);
