#!/usr/bin/env node
/** `kubectl_complete-helmchart`, which kubectl runs to complete the plugin's arguments in a shell. */
import { connect } from '../kube/cluster.js';
import { currentNamespace, loadKubeConfig } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import type { Flags } from './command-line/options.js';
import { complete } from './command-line/completion.js';

const PATIENCE_MS = 3000;
/** Tells kubectl not to offer the names of files as well. */
const NO_FILES = ':4';

async function chartNames(flags: Flags): Promise<string[]> {
  const config = loadKubeConfig(flags, process.env.KUBECONFIG);
  const { charts } = connect(new Transport(config, () => undefined), { signal: AbortSignal.timeout(PATIENCE_MS) });
  return (await charts.list(flags.namespace || currentNamespace(config), {})).map(({ metadata }) => metadata.name);
}

// A shell has nowhere to show an error.
const candidates = await complete(process.argv.slice(2), chartNames).catch(() => []);
console.log([...candidates, NO_FILES].join('\n'));
