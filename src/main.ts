#!/usr/bin/env node
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { readConfig, type Config } from './config.js';
import { connect } from './kube/cluster.js';
import { leaseLock } from './kube/lease.js';
import { currentNamespace, loadKubeConfig, Transport } from './kube/transport.js';
import { Controller } from './reconcile/controller.js';
import { Election } from './runtime/election.js';
import { serveHealth } from './telemetry/health.js';
import { createLogger } from './telemetry/log.js';

async function run(config: Config): Promise<void> {
  const log = createLogger(config.logLevel);
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());

  const kubeConfig = loadKubeConfig();
  const transport = new Transport(kubeConfig);
  const namespace = config.leaseNamespace || config.watchNamespace[0] || currentNamespace(kubeConfig);
  const lock = leaseLock(transport, { namespace, name: config.leaseName });
  const identity = `${hostname()}_${randomUUID().slice(0, 8)}`;
  // Jobs carry on without a leader; whichever comes next reads their results.
  const election = new Election({
    lock,
    identity,
    log,
    lead: (term) => new Controller({ cluster: connect(transport, term), config, log, signal: term.signal }),
  });

  const server = await serveHealth(config.listenPort, () => election.isReady).catch((error: unknown) => {
    throw new Error(`LISTEN_PORT (--listen-port) cannot be used: ${String(error)}`);
  });
  log.info({ identity, namespaces: config.watchNamespace, address: server.address() }, 'starting');
  await election.run(stopping.signal);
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
