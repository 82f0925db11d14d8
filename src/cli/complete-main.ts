#!/usr/bin/env node
/** The entry point of `kubectl_complete-helmchart`, which kubectl runs to complete the plugin's arguments in a shell. */
import { connect } from '../kube/cluster.js';
import { currentNamespace } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import { complete } from './command-line/completion.js';
import { createProgram } from './command-line/program.js';
import { processTerminal } from './command-line/terminal.js';
import { kubeConfigFor, type ConnectionOptions } from './connection.js';

const TIMEOUT_MS = 3000;
/** This directive tells kubectl not to offer the names of files as well. */
const NO_FILES = ':4';

/** It does not use `openConnection`, which would let a login plugin prompt in the middle of a completion. */
async function chartNames(options: ConnectionOptions): Promise<string[]> {
  const config = kubeConfigFor(options);
  const { charts } = connect(new Transport(config, () => undefined), { signal: AbortSignal.timeout(TIMEOUT_MS) });
  return (await charts.list(options.namespace || currentNamespace(config), {})).map(({ metadata }) => metadata.name);
}

// A shell has nowhere to show an error.
const candidates = await complete(createProgram(processTerminal()), process.argv.slice(2), chartNames).catch(() => []);
console.log([...candidates, NO_FILES].join('\n'));
