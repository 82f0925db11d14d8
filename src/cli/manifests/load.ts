/** Reads the manifests that `-f` names. */
import { readInput } from '../input/files.js';
import { settingsFrom } from '../installation/settings.js';
import type { LintContext } from './lint-chart.js';
import { Manifests, NO_VARIABLES } from './manifests.js';

/** Objects that name no namespace are put in `namespace`. */
export async function readManifests(paths: string[], namespace: string): Promise<Manifests> {
  return new Manifests(await readInput(paths), namespace);
}

/** Builds a context from the manifests alone. `variablesKey` chooses the ConfigMap that holds the variables. */
export function offlineContext(manifests: Manifests, variablesKey?: string): LintContext {
  const variables = manifests.variables(variablesKey);
  if (variablesKey && !variables) throw new Error(`--variables: the input has no ConfigMap ${variablesKey}`);
  if (manifests.ours.length + manifests.unreadable.length === 0) throw new Error('the input has no HelmChart');
  return { manifests, variables: variables ?? { problem: NO_VARIABLES }, defaults: settingsFrom() };
}
