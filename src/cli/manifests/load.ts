/** What the commands that take `-f` begin with. */
import type { Invocation } from '../command-line/options.js';
import { readInput } from '../input/files.js';
import { Manifests, NO_VARIABLES } from './manifests.js';
import type { Setting } from './lint-chart.js';
import { settingsFrom } from '../installation/settings.js';

export async function readManifests(invocation: Invocation): Promise<Manifests> {
  const { filename } = invocation.flags;
  if (!filename) throw new Error('pass the manifests with -f PATH, or -f - for stdin');
  return new Manifests(await readInput(filename), namespaceOf(invocation));
}

/** With nothing from a cluster. */
export async function readSetting(invocation: Invocation): Promise<Setting> {
  const manifests = await readManifests(invocation);
  const chosen = invocation.flags.variables;
  const variables = manifests.variables(chosen);
  if (chosen && !variables) throw new Error(`--variables: the input has no ConfigMap ${chosen}`);
  if (manifests.ours.length + manifests.unreadable.length === 0) throw new Error('the input has no HelmChart');
  return { manifests, variables: variables ?? { problem: NO_VARIABLES }, defaults: settingsFrom() };
}

function namespaceOf(invocation: Invocation): string {
  try {
    return invocation.namespace;
  } catch {
    // There is no kubeconfig, which only `diff` needs.
    return 'default';
  }
}
