#!/usr/bin/env node
/** `kubectl helmchart`. The only file of the plugin that touches the process. */
import { connect } from '../kube/cluster.js';
import { execLogin } from '../kube/exec-login.js';
import { currentNamespace, loadKubeConfig, useProxy } from '../kube/kubeconfig.js';
import { Transport } from '../kube/transport.js';
import { errorCodeFor, parse } from './command-line/kubectl-syntax.js';
import { errorLine } from './output/errors.js';
import { beside, painter, wantsColour, type Style } from './output/text.js';

const { stdout, stderr, env } = process;

function complain(style: Style, label: string, text: string): void {
  const paint = painter(wantsColour(stderr.isTTY, env));
  stderr.write(`${beside(`${paint(style, label)} `, text, stderr.columns || Infinity)}\n`);
}

function transportFor(config: ReturnType<typeof loadKubeConfig>): Transport {
  useProxy(config, env);
  return new Transport(config, () => undefined, execLogin(config));
}

async function main(argv: string[]): Promise<number> {
  const request = parse(argv);
  if (request.kind === 'Help') {
    stdout.write(`${request.text}\n`);
    return 0;
  }
  const { command, args, flags, contexts } = request;
  const hint = 'select a context with kubectl, or pass --context or --kubeconfig';
  // Only when it is needed: a dry run works without a cluster.
  let loaded: { config: ReturnType<typeof loadKubeConfig>; transport: Transport } | undefined;
  const load = (): NonNullable<typeof loaded> => {
    if (loaded) return loaded;
    const config = loadKubeConfig({ ...flags, hint }, env.KUBECONFIG);
    return (loaded = { config, transport: transportFor(config) });
  };
  return command.run({
    args,
    flags,
    get namespace() {
      return flags.namespace || currentNamespace(load().config);
    },
    connect: (signal = new AbortController().signal) => connect(load().transport, { signal }),
    contexts,
    connectTo(context, signal) {
      const config = loadKubeConfig({ ...flags, context, hint }, env.KUBECONFIG);
      const cluster = connect(transportFor(config), { signal });
      return { cluster, namespace: flags.namespace || currentNamespace(config) };
    },
    screen: {
      paint: painter(wantsColour(stdout.isTTY, env)),
      width: stdout.columns || Infinity,
    },
    print: (text) => stdout.write(`${text}\n`),
    note: (text) => stderr.write(`${text}\n`),
    warn: (text) => complain('yellow', 'warning:', text),
  });
}

const argv = process.argv.slice(2);
const errorCode = errorCodeFor(argv);
stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen enough. A shell reports 141 for a program that SIGPIPE ended.
  if (error.code === 'EPIPE') process.exit(141);
  complain('red', 'error:', errorLine(error));
  process.exit(errorCode);
});
process.exitCode = await main(argv).catch((error: unknown) => {
  complain('red', 'error:', errorLine(error));
  return errorCode;
});
