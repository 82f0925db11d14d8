/** Follows the tutorial and the recipes as they are written, in a namespace of its own. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.js';
import { kubectl, run } from '../support/command.js';
import { inCheckout } from '../support/environment.js';
import { useSandbox } from '../support/sandbox.js';
import { scratchDirectory } from '../support/scratch.js';

const { namespace } = useSandbox('manual');

const kubeconfig = join(scratchDirectory(), 'kubeconfig');
writeFileSync(kubeconfig, readFileSync(process.env.KUBECONFIG), { mode: 0o600 });
await kubectl(['config', 'set-context', '--current', `--namespace=${namespace.name}`, `--kubeconfig=${kubeconfig}`]);
const shell = (script: string, cwd: string) => run('env', [`KUBECONFIG=${kubeconfig}`, 'bash', '-ec', script], { cwd });

const blocksIn = (page: string, language: string) =>
  readFileSync(inCheckout(page), 'utf8').match(new RegExp(`(?<=^\`\`\`${language}\n).*?(?=^\`\`\`)`, 'gms'));

/** Three dots stand for any text, and an age for any other. */
function patternOf(output: string) {
  const escaped = output.trim().replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('\\.\\.\\.', '.*').replace(/ \d+s\b */g, ' \\w+ *')}$`, 's');
}

test.concurrent('each command of the tutorial prints what the tutorial shows', async () => {
  const steps = blocksIn('docs/tutorial.md', 'console').flatMap((block) => block.split(/^\$ /m).slice(1));
  expect(steps.length).toBeGreaterThan(10);
  for (const [command, ...output] of steps.map((step) => step.split('\n'))) {
    const printed = await shell(`${command} 2>&1 || true`, inCheckout('.'));
    expect([command, printed.trim()]).toEqual([command, expect.stringMatching(patternOf(output.join('\n')))]);
  }
});

test.concurrent('the recipes are valid as they are, and their commands work with a local chart', async () => {
  const targets = ['cert-manager', 'traefik', 'monitoring', 'database'];
  cleanUp(() => kubectl(['delete', 'namespace', ...targets, '--ignore-not-found', '--wait=false']));
  await shell('kubectl apply --dry-run=server --validate=strict -f examples/recipes/', inCheckout('.'));

  const copy = (await run(inCheckout('test/cluster/local-recipes'), [])).trim();
  await Promise.all(blocksIn('docs/recipes.md', 'sh').map((commands) => shell(commands, copy)));

  for (const name of ['cert-manager', 'traefik', 'monitoring'])
    expect(await run('helm', ['status', name, `--namespace=${name}`])).toContain('STATUS: deployed');
  expect(await run('helm', ['get', 'values', 'postgres', '--namespace=database'])).toContain('superuserPassword');
  expect(await namespace.helm('status', 'shop')).toContain('STATUS: deployed');
});
