#!/usr/bin/env node
import { once } from 'node:events';
import { readConfig, type Config } from './config.js';
import { connect } from './kube/cluster.js';
import { loadKubeConfig, Transport } from './kube/transport.js';
import { Controller } from './reconcile/controller.js';
import { serveHealth } from './telemetry/health.js';
import { createLogger } from './telemetry/log.js';

async function run(config: Config): Promise<void> {
  const log = createLogger(config.logLevel);
  const stopping = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  const session = new AbortController();
  const cluster = connect(new Transport(loadKubeConfig()), session.signal);
  const controller = new Controller({ cluster, config, log, signal: session.signal });
  const server = await serveHealth(config.listenPort, () => controller.isSynced).catch((error: unknown) => {
    throw new Error(`LISTEN_PORT (--listen-port) cannot be used: ${String(error)}`);
  });

  log.info({ namespaces: config.watchNamespace, address: server.address() }, 'starting');
  void controller.start();
  await stopping;
  // Jobs carry on without the controller; whichever runs next reads their results.
  await controller.stop();
  session.abort();
  log.info('stopped');
}

try {
  const invocation = readConfig(process.argv.slice(2), process.env);
  if (invocation.kind === 'Print') console.log(invocation.text);
  else await run(invocation.config);
  process.exit(0);
} catch (error) {
  console.error(`helm-controller: ${(error as Error).message}`);
  process.exit(2);
}
